#pragma once

#include "objects/object_model.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace kiln::objects {

/// Answers what is asked of objects whose making is in sight, and drops the checks that cannot fail.
///
///   %x = phi [new.7(), %a], [null, %b]; %c = class(%x)    =>    %c = phi [7, %a], [0, %b]
///
/// A Field forgets the sources of its object that have no such field, and so cannot be the one.
bool foldMarkers(llvm::Function& function, const ObjectModel& model);

/// The class of a New, or of a Literal that has one.
std::optional<int32_t> exactClassOf(const llvm::Value& object);

/// A measure of the array that a New makes.
llvm::Value* measureOfNew(llvm::IRBuilder<>& ir, llvm::CallInst& array, int32_t measure);

} // namespace kiln::objects
