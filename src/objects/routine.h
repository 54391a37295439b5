#pragma once

#include "objects/call_graph.h"

#include <llvm/ADT/MapVector.h>

namespace kiln::objects {

/// A function, cut at its calls into pieces that a state machine can run in any order.
struct Routine {
    /// A call, which is the last instruction before the branch to `resume`.
    struct Call {
        llvm::CallInst* call;
        /// Null for a tail call.
        llvm::BasicBlock* resume;
        /// The values, other than the result, that are needed after the call.
        std::vector<llvm::Value*> live;
    };

    llvm::Function* function;
    llvm::BasicBlock* entry;
    std::vector<Call> calls;
    std::vector<llvm::ReturnInst*> returns;
    std::vector<llvm::AllocaInst*> allocas;
    /// The instructions that give the same value in every activation, each after its operands.
    std::vector<llvm::Instruction*> invariants;
    /// The loops that hold a call: each header, with the blocks that branch back to it.
    llvm::MapVector<llvm::BasicBlock*, llvm::SmallVector<llvm::BasicBlock*>> loops;
};

/// Cuts a function at its calls of `members`. The arguments in `fixed` are the same in every activation.
Routine cutAtCalls(llvm::Function& function, llvm::ArrayRef<llvm::Function*> members,
                   llvm::ArrayRef<llvm::Argument*> fixed, bool findsTailCalls);

} // namespace kiln::objects
