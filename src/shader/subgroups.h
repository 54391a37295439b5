#pragma once

#include "ir/item.h"
#include "shader/target.h"

namespace kiln::shader {

/// Lowers the operations of subgroups that have one lane, or that lie within the hardware's. The others stay, for
/// runInRounds.
///
/// What the hardware gives for a lane that has failed is undefined, so the other lanes first see that all are there,
/// and else leave through a check of FaultExits::noSite.
bool lowerSubgroups(llvm::Function& entry, const Signature& signature, const Target& target);

} // namespace kiln::shader
