#pragma once

#include "backends/cpu/compile.h"
#include "backends/cpu/cpu_program.h"
#include "support/llvm_errors.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

namespace kiln {

/// Compiles the text of an item's module.
inline CpuCode compileText(const std::string& text, unsigned rank, const Options& options,
                           const Processor& processor = Processor::host()) {
    const auto context = makeContext();
    llvm::SMDiagnostic problem;
    const auto module = llvm::parseAssemblyString(text, problem, *context);
    if (!module)
        throw InternalError(problem.getMessage().str());
    Signature signature;
    signature.rank = rank;
    Dump dump;
    return compileForCpu(*module, signature, options, processor, dump);
}

inline uint64_t slot(const void* address) {
    return reinterpret_cast<uint64_t>(address);
}

/// Runs the code on more threads than a small machine has cores, and returns its fault.
inline std::optional<Fault> runCode(const CpuCode& code, std::array<int64_t, 3> extent, std::vector<uint64_t> slots) {
    ThreadPool pool(5);
    Fault fault = {};
    Launch launch = {};
    llvm::copy(extent, launch.extent);
    launch.arguments = slots.data();
    return loadCpuProgram(CpuCode::parse(code.serialize()), {}, pool)->run(launch, fault) ? std::nullopt
                                                                                          : std::optional(fault);
}

} // namespace kiln
