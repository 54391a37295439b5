#include "backends/cuda/codegen/compile.h"

#include "backends/cuda/codegen/atomics.h"
#include "backends/cuda/codegen/early_loads.h"
#include "backends/cuda/codegen/entry.h"
#include "backends/cuda/codegen/fault_exits.h"
#include "backends/cuda/codegen/inline_ptx.h"
#include "backends/cuda/codegen/math.h"
#include "backends/cuda/codegen/widen.h"
#include "gpu/clamps.h"
#include "gpu/launch_guard.h"
#include "gpu/region_stores.h"
#include "gpu/step_pointers.h"
#include "gpu/thread_plan.h"
#include "gpu/unroll.h"
#include "gpu/unroll_array_loops.h"
#include "ir/resident_groups.h"
#include "ir/source_lines.h"
#include "passes/optimize.h"
#include "support/error.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

std::unique_ptr<TargetMachine> makeTarget(unsigned architecture) {
    static std::once_flag registered;
    std::call_once(registered, [] {
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
    });
    Triple triple("nvptx64-nvidia-cuda");
    std::string error;
    const Target* target = TargetRegistry::lookupTarget(triple, error);
    if (!target)
        throw InternalError(error);
    TargetOptions options;
    options.AllowFPOpFusion = FPOpFusion::Strict;
    return std::unique_ptr<TargetMachine>(
        target->createTargetMachine(triple, "sm_" + std::to_string(architecture), "+ptx70", options, std::nullopt));
}

/// While it lives, keeps the back end's strength reduction off a large function. That pass compares each sum with
/// all those before it, in time and memory, and longest where a chain of products leads to them.
class LargeFunctionGate final : public OptPassGate {
public:
    explicit LargeFunctionGate(const Function& function)
        : context_(function.getContext()), usual_(context_.getOptPassGate()) {
        constexpr unsigned mostInstructions = 6000;
        constexpr int mostProducts = 250;
        auto isProduct = [](const Instruction& step) { return step.getOpcode() == Instruction::Mul; };
        if (function.getInstructionCount() > mostInstructions ||
            count_if(instructions(function), isProduct) > mostProducts)
            context_.setOptPassGate(*this);
    }
    ~LargeFunctionGate() override { context_.setOptPassGate(usual_); }

    bool isEnabled() const override { return true; }
    bool shouldRunPass(StringRef pass, StringRef /*function*/) const override { return pass != "slsr"; }

private:
    LLVMContext& context_;
    OptPassGate& usual_;
};

/// Makes one version of the kernel from a module that holds the optimised item.
class Version {
public:
    Version(Module& module, TargetMachine& target, Dump& dump)
        : module_(module), target_(target), dump_(dump), passes_(module, dump, &target) {}

    std::vector<LaunchTest::Step> removeLaunchChecks(const Signature& signature) {
        auto steps = kiln::removeLaunchChecks(itemFunction(module_), signature);
        passes_.changed("launch-guard");
        if (!steps.empty())
            optimizeItem(passes_);
        return steps;
    }

    void optimize(const Signature& signature, const Options& options, unsigned architecture) {
        hoistChecks(passes_);
        dump_.optimized(itemFunction(module_));
        passes_.run("sink", "function(simplifycfg<sink-common-insts>)");
        passes_.run("atomics", itemFunction(module_), [](Function& item, auto&) { return lowerAtomics(item); });
        if (!signature.group)
            plan_ = planThreads(itemFunction(module_), signature);
        entry_ = &buildEntry(module_, signature, plan_.itemsPerThread);
        lowerInlinePtx(module_);
        if (auto* groups = mdconst::extract_or_null<ConstantInt>(module_.getModuleFlag(residentGroupsFlag)))
            entry_->addFnAttr("nvvm.minctasm", std::to_string(groups->getZExtValue()));
        linkMath(module_, options.fastMath, architecture);
        passes_.changed("entry");
        passes_.run("inline", "function(simplifycfg),always-inline,globaldce,"
                              "function(sroa,infer-address-spaces,early-cse<memssa>,correlated-propagation,"
                              "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),loop-simplify,lcssa)");
        if (passes_.run("gather-exits", *entry_, gatherExits))
            passes_.run("join-exits", "function(instcombine<no-verify-fixpoint>,simplifycfg<bonus-inst-threshold=16>,"
                                      "loop-simplify,lcssa)");
        if (passes_.run("step-pointers", *entry_, stepPointers))
            passes_.run("tidy", "function(adce,lcssa)");
        if (passes_.run("unroll", *entry_, unrollLoops))
            passes_.run("tidy", "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)");
    }

    std::vector<uint32_t> widenAccesses() { return cuda::widenAccesses(*entry_, passes_); }

    Code emit(StringRef name, unsigned rank) {
        passes_.run("early-loads", *entry_, [](Function& entry, auto&) { return loadEarly(entry); });
        passes_.run("conversions", *entry_, [](Function& entry, auto&) { return lowerSaturatingConversions(entry); });
        passes_.run("fault-exits", *entry_, [&](Function& entry, auto&) { return lowerChecks(entry, rank); });

        attachLineTables(module_);
        SmallString<0> ptx;
        raw_svector_ostream stream(ptx);
        stream << "// Items per thread: " << plan_.itemsPerThread << "\n";
        legacy::PassManager backEnd;
        if (target_.addPassesToEmitFile(backEnd, stream, nullptr, CodeGenFileType::AssemblyFile))
            throw InternalError("LLVM cannot emit PTX");
        const LargeFunctionGate gate(*entry_);
        backEnd.run(module_);
        dump_.file(name.str() + ".ptx", ptx);
        return {ptx.str().str(), plan_};
    }

private:
    Module& module_;
    TargetMachine& target_;
    Dump& dump_;
    PassRunner passes_;
    Function* entry_ = nullptr;
    ThreadPlan plan_;
};

} // namespace

CompiledKernel compileKernel(Module& module, const Signature& signature, const Options& options, unsigned architecture,
                             Dump& dump) {
    std::unique_ptr<TargetMachine> target = makeTarget(architecture);
    module.setTargetTriple(target->getTargetTriple());
    module.setDataLayout(target->createDataLayout());
    foldArchitecture(module, architecture);
    {
        PassRunner passes(module, dump, target.get());
        optimizeItem(passes);
        if (unrollArrayLoops(passes))
            optimizeItem(passes);
        passes.run("clamps", itemFunction(module), formClamps);
    }

    CompiledKernel kernel;
    kernel.stores = describeStores(itemFunction(module), signature);

    std::unique_ptr<Module> copy = CloneModule(module);
    Version tuned(*copy, *target, dump);
    kernel.tunedIf.steps = tuned.removeLaunchChecks(signature);
    tuned.optimize(signature, options, architecture);
    kernel.tunedIf.alignedSlots = tuned.widenAccesses();
    if (kernel.tunedIf.steps.empty() && kernel.tunedIf.alignedSlots.empty()) {
        kernel.general = tuned.emit("general", signature.rank);
        return kernel;
    }
    kernel.tuned = tuned.emit("tuned", signature.rank);

    Version general(module, *target, dump);
    general.optimize(signature, options, architecture);
    kernel.general = general.emit("general", signature.rank);
    return kernel;
}

} // namespace kiln::cuda
