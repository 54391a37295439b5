#include "backends/cpu/perf.h"

#include "support/llvm_errors.h"

#include <llvm/ExecutionEngine/Orc/Debugging/DebugInfoSupport.h>
#include <llvm/ExecutionEngine/Orc/Debugging/PerfSupportPlugin.h>
#include <llvm/ExecutionEngine/Orc/Shared/PerfSharedStructs.h>
#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderPerf.h>

using namespace llvm;
using namespace llvm::orc;

namespace kiln {
namespace {

using WriteRecords = shared::WrapperFunction<shared::SPSError(shared::SPSPerfJITRecordBatch)>;

shared::CWrapperFunctionBuffer doNothing(const char* /*arguments*/, size_t /*size*/) {
    return shared::WrapperFunctionBuffer().release();
}

/// perf gives a table of lines to the function that follows it in the file, and names each function's image by its
/// index. LLVM would write all of an object's tables first, and count each object's functions from zero.
Error writeEachFunction(const PerfJITRecordBatch& object) {
    static std::atomic<uint64_t> nextIndex = 0;
    auto write = [](const char* arguments, size_t size) {
        return shared::WrapperFunctionBuffer(llvm_orc_registerJITLoaderPerfImpl(arguments, size));
    };
    for (const PerfJITCodeLoadRecord& code : object.CodeLoadRecords) {
        PerfJITRecordBatch function = {};
        function.CodeLoadRecords.emplace_back(code).CodeIndex = nextIndex++;
        copy_if(object.DebugInfoRecords, std::back_inserter(function.DebugInfoRecords),
                [&](const PerfJITDebugInfoRecord& lines) { return lines.CodeAddr == code.CodeAddr; });
        Error result = Error::success();
        Error call = WriteRecords::call(write, result, function);
        if (Error problem = joinErrors(std::move(call), std::move(result)))
            return problem;
    }
    return Error::success();
}

shared::CWrapperFunctionBuffer writeObject(const char* arguments, size_t size) {
    return WriteRecords::handle(arguments, size, writeEachFunction).release();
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
    layer.addPlugin(std::make_shared<PerfSupportPlugin>(process, nothing, nothing, ExecutorAddr::fromPtr(&writeObject),
                                                        /*EmitDebugInfo=*/true, /*EmitUnwindInfo=*/false));
}

} // namespace kiln
