#include "backends/cpu/perf.h"

#include "support/llvm_errors.h"

#include <llvm/ExecutionEngine/Orc/Debugging/DebugInfoSupport.h>
#include <llvm/ExecutionEngine/Orc/Debugging/PerfSupportPlugin.h>
#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderPerf.h>

using namespace llvm;
using namespace llvm::orc;

namespace kiln {
namespace {

shared::CWrapperFunctionBuffer doNothing(const char* /*arguments*/, size_t /*size*/) {
    return shared::WrapperFunctionBuffer().release();
}

bool openDumpFile(ExecutorProcessControl& process) {
    Error problem = Error::success();
    throwIfFailed(process.callSPSWrapper<shared::SPSError()>(
        ExecutorAddr::fromPtr(&llvm_orc_registerJITLoaderPerfStart), problem));
    if (!problem)
        return true;
    errs() << "Kiln: perf will not see kernels: " << StringRef(toString(std::move(problem))).trim() << '\n';
    return false;
}

} // namespace

void describeToPerf(ObjectLinkingLayer& layer) {
    ExecutorProcessControl& process = layer.getExecutionSession().getExecutorProcessControl();
    // The process has one file, which the plugin of each object would open and close again.
    static const bool isOpen = openDumpFile(process);
    if (!isOpen)
        return;
    const ExecutorAddr nothing = ExecutorAddr::fromPtr(&doNothing);
    layer.addPlugin(std::make_shared<DebugInfoPreservationPlugin>());
    layer.addPlugin(std::make_shared<PerfSupportPlugin>(process, nothing, nothing,
                                                        ExecutorAddr::fromPtr(&llvm_orc_registerJITLoaderPerfImpl),
                                                        /*EmitDebugInfo=*/true, /*EmitUnwindInfo=*/false));
}

} // namespace kiln
