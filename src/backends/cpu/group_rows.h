#pragma once

#include "backends/cpu/cpu_code.h"
#include "ir/pass_runner.h"

/// The CPU's code for a launch with groups. To its row functions a whole group is one item, and the number of groups
/// along each axis follows the slots.
namespace kiln {

/// Replaces the item function by the functions of cpu_code.h.
CodeTraits addGroupRows(PassRunner& passes, const Signature& signature, const llvm::TargetMachine& target,
                        unsigned requestedWidth);

/// Lowers what is left of groups after LLVM's passes.
void finishGroupRows(PassRunner& passes, const llvm::TargetMachine& target, CodeTraits& traits);

/// The launch that those functions take. It refers to `arguments`.
kiln_launch launchOfGroups(const kiln_launch& launch, const Signature& signature,
                           llvm::SmallVectorImpl<uint64_t>& arguments);

} // namespace kiln
