#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Brings a function into the form that the other phases need: one `ret` and otherwise only `br`; reducible loops in
/// loop-simplify and LCSSA form; aggregates used only by extractvalue.
void prepare(llvm::Function& function);

} // namespace kiln
