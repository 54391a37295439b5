#include "ir/pass_runner.h"

#include "support/llvm_errors.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

using namespace llvm;

namespace kiln {

PassRunner::PassRunner(Module& module, Dump& dump, TargetMachine* target)
    : module_(module), dump_(dump), builder_(target) {
    // Kernels link with no C library, so passes must not invent calls such as memset.
    functions_.registerPass([&] {
        TargetLibraryInfoImpl library(module.getTargetTriple());
        library.disableAllFunctions();
        return TargetLibraryAnalysis(library);
    });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(components_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
}

void PassRunner::run(StringRef step, StringRef pipeline) {
    ModulePassManager passes;
    throwIfFailed(builder_.parsePassPipeline(passes, pipeline));
    passes.run(module_, modules_);
    finish(step);
}

bool PassRunner::run(StringRef step, Function& function, FunctionPass pass) {
    if (!pass(function, functions_))
        return false;
    changed(step);
    return true;
}

void PassRunner::runOnAll(StringRef step, FunctionPass pass) {
    bool any = false;
    for (Function& function : module_)
        any |= !function.empty() && pass(function, functions_);
    if (any)
        changed(step);
}

void PassRunner::changed(StringRef step) {
    loops_.clear();
    functions_.clear();
    components_.clear();
    modules_.clear();
    finish(step);
    verify(module_, step);
}

void PassRunner::finish(StringRef step) {
    dump_.afterPass(step, module_);
}

} // namespace kiln
