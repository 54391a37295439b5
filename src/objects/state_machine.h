#pragma once

#include "objects/call_graph.h"
#include "objects/call_stack.h"
#include "objects/flatten_calls.h"

namespace kiln::objects {

/// Makes a function that does what `entry` does, and calls none of the mutually recursive `members`.
llvm::Function& mergeRecursive(llvm::Function& entry, llvm::ArrayRef<llvm::Function*> members, const CallStack& stack,
                               Frames frames);

/// Moves the code of all functions that the item reaches into it. None may be recursive.
void mergeShared(llvm::Function& item);

/// Turns the allocas that are only loaded and stored as a whole into values.
void promoteVariables(llvm::Function& function);

} // namespace kiln::objects
