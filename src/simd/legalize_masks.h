#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace kiln {

/// On a processor without mask registers, keeps masks as wide as the comparisons that make them.
///
///   %live = phi <8 x i1> ...   =>   %live = phi <8 x i32> ...;  ... icmp slt %live, 0
///
/// The code generator sees one block at a time, and would pack a mask into bytes at the end of each and unpack it in
/// the next. InstCombine undoes this pass, so it runs last.
bool legalizeMasks(llvm::Function& function, const llvm::TargetMachine& target);

} // namespace kiln
