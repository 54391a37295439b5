#pragma once

#include "ir/intrinsics.h"

namespace kiln {

/// The way out of a function whose check has failed: it fills the kiln_fault and returns false.
class FaultExit {
public:
    FaultExit(llvm::Function& function, unsigned rank, llvm::Value* fault)
        : function_(function), rank_(rank), fault_(fault) {}

    /// Branches to a new cold block if `failed`, moves the builder there, and returns where the other side goes on.
    static llvm::Instruction* beginFailure(llvm::IRBuilderBase& builder, llvm::Value* failed);

    /// Ends that block with the fault of `check` in lane `lane`; `valueOf` gives a value of that lane.
    void report(llvm::IRBuilderBase& builder, const CheckCall& check, llvm::Value* lane,
                llvm::function_ref<llvm::Value*(llvm::Value*)> valueOf);

private:
    void createExit();

    llvm::Function& function_;
    unsigned rank_;
    llvm::Value* fault_;
    llvm::PHINode* site_ = nullptr;
    llvm::PHINode* lane_ = nullptr;
};

} // namespace kiln
