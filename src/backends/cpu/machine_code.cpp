#include "backends/cpu/machine_code.h"

#include "ir/source_lines.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <mutex>

using namespace llvm;

namespace kiln {
namespace {

std::string emit(Module& module, TargetMachine& target, CodeGenFileType type) {
    SmallString<0> bytes;
    raw_svector_ostream stream(bytes);
    legacy::PassManager passes;
    if (target.addPassesToEmitFile(passes, stream, nullptr, type))
        throw InternalError("LLVM cannot generate code for this processor");
    passes.run(module);
    return std::string(bytes);
}

} // namespace

Processor processorNamed(StringRef name) {
    // LLVM would warn on standard error of a name that it does not know, and gives up on one without a 64-bit mode.
    const std::unique_ptr<TargetMachine> host = createTargetMachine(Processor::host());
    const Triple& triple = host->getTargetTriple();
    std::vector<std::string> features;
    if (host->getMCSubtargetInfo()->isCPUStringValid(name)) {
        const std::unique_ptr<MCSubtargetInfo> named(host->getTarget().createMCSubtargetInfo(triple, name, ""));
        for (const SubtargetFeatureKV& feature : named->getEnabledProcessorFeatures())
            features.push_back(std::string("+") + feature.Key);
    }
    if (features.empty() || (triple.isX86() && !is_contained(features, "+64bit")))
        throw ArgumentError(formatv("There is no {0} processor called '{1}'.", triple.getArchName(), name));
    return {name.str(), join(features, ",")};
}

std::unique_ptr<TargetMachine> createTargetMachine(const Processor& processor) {
    static std::once_flag registered;
    std::call_once(registered, [] {
        InitializeNativeTarget();
        InitializeNativeTargetAsmPrinter();
    });
    const Triple triple(processor.triple.empty() ? sys::getProcessTriple() : processor.triple);
    std::string problem;
    const Target* target = TargetRegistry::lookupTarget(triple, problem);
    if (!target)
        throw InternalError(problem);
    // LLVM avoids AMD's gathers. From Zen 3 on they are as fast as single loads, and much quicker to compile.
    unsigned zen = 0;
    const bool gathers = processor.name.starts_with("znver") && to_integer(processor.name.substr(5), zen) && zen >= 3;
    const std::string features = (gathers ? "+fast-gather," : "") + processor.features;
    TargetOptions options;
    options.AllowFPOpFusion = FPOpFusion::Strict;
    return std::unique_ptr<TargetMachine>(target->createTargetMachine(
        triple, processor.name, features, options, Reloc::PIC_, CodeModel::Small, CodeGenOptLevel::Default));
}

void retarget(Module& module, const TargetMachine& target) {
    module.setTargetTriple(target.getTargetTriple());
    module.setDataLayout(target.createDataLayout());
    for (Function& function : module) {
        if (function.isDeclaration())
            continue;
        // LLVM would keep to half of each AVX-512 register on Intel's processors.
        function.addFnAttr("prefer-vector-width", "512");
        // A large frame must not step over the guard page of the thread's stack.
        function.addFnAttr("probe-stack", "inline-asm");
    }
}

std::string emitObject(Module& module, TargetMachine& target, Dump& dump) {
    attachLineTables(module);
    if (dump.enabled())
        dump.file("code.s", emit(*CloneModule(module), target, CodeGenFileType::AssemblyFile));
    return emit(module, target, CodeGenFileType::ObjectFile);
}

} // namespace kiln
