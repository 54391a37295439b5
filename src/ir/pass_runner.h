#pragma once

#include "support/dump.h"

#include <llvm/Passes/PassBuilder.h>

namespace kiln {

/// Runs LLVM's passes and Kiln's own over one module, dumping the IR after each step.
class PassRunner {
public:
    /// Without a `target`, passes assume nothing of the machine.
    PassRunner(llvm::Module& module, Dump& dump, llvm::TargetMachine* target = nullptr);

    /// Runs a pipeline in the syntax of `opt -passes`.
    void run(llvm::StringRef step, llvm::StringRef pipeline);

    using FunctionPass = llvm::function_ref<bool(llvm::Function&, llvm::FunctionAnalysisManager&)>;

    /// Runs a pass that returns whether it changed the function, and returns that.
    bool run(llvm::StringRef step, llvm::Function& function, FunctionPass pass);

    /// Runs it on each function that the module defines.
    void runOnAll(llvm::StringRef step, FunctionPass pass);

    /// Tells the runner that the module was changed behind its back.
    void changed(llvm::StringRef step);

    llvm::Module& module() { return module_; }
    llvm::FunctionAnalysisManager& analyses() { return functions_; }

private:
    void finish(llvm::StringRef step);

    llvm::Module& module_;
    Dump& dump_;
    llvm::PassBuilder builder_;
    llvm::LoopAnalysisManager loops_;
    llvm::FunctionAnalysisManager functions_;
    llvm::CGSCCAnalysisManager components_;
    llvm::ModuleAnalysisManager modules_;
};

} // namespace kiln
