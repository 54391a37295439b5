#pragma once

#include <llvm/Passes/PassBuilder.h>

namespace kiln {

/// What one of LLVM's passes needs to run on a single function.
struct Analyses : llvm::FunctionAnalysisManager {
    explicit Analyses(llvm::TargetMachine* target = nullptr) : builder(target) {
        builder.registerFunctionAnalyses(*this);
        registerPass([&] { return llvm::ModuleAnalysisManagerFunctionProxy(modules); });
        registerPass([&] { return llvm::LoopAnalysisManagerFunctionProxy(loops); });
    }
    Analyses(const Analyses&) = delete;
    Analyses& operator=(const Analyses&) = delete;
    ~Analyses() { clear(); }

    llvm::PassBuilder builder;
    llvm::ModuleAnalysisManager modules;
    llvm::LoopAnalysisManager loops;
};

} // namespace kiln
