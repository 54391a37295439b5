#pragma once

#include <llvm/IR/Instructions.h>

namespace kiln::shader {

/// Lets a phi share its variable with the phis that it takes values from, wherever their lives do not overlap.
///
///   if (c) { a = 1; } else { a = 2; }  b = a;   =>   if (c) { a = 1; } else { a = 2; }
///
/// A state machine passes most of its values unchanged through most joins, and drivers take minutes over the copies.
/// Gives the phi that names the variable, for each that shares another's. A folded instruction reads its operands where
/// it is used.
llvm::DenseMap<const llvm::Value*, const llvm::Value*>
sharePhiVariables(llvm::Function& function, const llvm::DenseSet<const llvm::Value*>& folded);

} // namespace kiln::shader
