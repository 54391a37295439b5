#include "gpu/atomic_order.h"
#include "gpu/clamps.h"
#include "gpu/launch_guard.h"
#include "gpu/step_pointers.h"
#include "gpu/unroll_array_loops.h"
#include "ir/group.h"
#include "ir/limit_error.h"
#include "passes/expand_block_operations.h"
#include "passes/make_reducible.h"
#include "passes/optimize.h"
#include "shader/barriers.h"
#include "shader/dialect.h"
#include "shader/entry.h"
#include "shader/expand_integers.h"
#include "shader/floats.h"
#include "shader/legalize_integers.h"
#include "shader/lower_memory.h"
#include "shader/printer.h"
#include "shader/structure.h"
#include "shader/subgroups.h"
#include "shader/tiles.h"

using namespace llvm;

namespace kiln::shader {
namespace {

const std::string combine = "instcombine<no-verify-fixpoint>";

Visibility visibilityFor(Function& item) {
    if (orderIsObservable(item))
        return Visibility::Ordered;
    const bool waits = any_of(findGroupCalls(item), [](GroupCall* call) { return call->getType()->isVoidTy(); });
    return waits ? Visibility::Barriers : Visibility::Atomics;
}

void fitPrivateMemory(ThreadPlan& plan, ArrayRef<Array> arrays, const GroupShape& group, const Target& target) {
    uint64_t bytes = 1;
    for (const Array& array : arrays)
        bytes += array.isShared ? 0 : array.bytes;
    const uint64_t fitting = target.groupPrivateBytes / bytes;
    if (fitting < std::max(group.itemCount(), 1U))
        throw LimitError(Limit::Stack,
                         formatv("Each item has {0} bytes of stack, and the items of a group may have {1} together.\n"
                                 "  Lower KernelOptions.StackLimit, or launch smaller groups.",
                                 bytes - 1, target.groupPrivateBytes));
    // A CPU's driver runs a group as one loop, and pays for each that it starts.
    const bool isOnCpu = target.groupPrivateBytes != UINT64_MAX;
    plan.maxBlockThreads = std::min<uint64_t>(isOnCpu ? 4096 : plan.maxBlockThreads, llvm::bit_floor(fitting));
}

/// Drivers' compilers take minutes and gigabytes for flow as tangled as that of a recursive iterator.
void refuseIfTooLarge(Function& item) {
    constexpr size_t maxMerges = 5000;
    if (const size_t merges = count_if(instructions(item), IsaPred<PHINode>); merges > maxMerges)
        throw LimitError(Limit::Branches,
                         formatv("The kernel's branches merge {0} values, and a shader may merge {1}.\n"
                                 "  Split the work into several launches, or write recursion through iterators and "
                                 "virtual calls as a loop.",
                                 merges, maxMerges));
}

/// Leaves only what the printer knows. No pass from here on may form intrinsics or odd integers again.
void legalize(PassRunner& passes, const Flushing& flushing) {
    passes.run("switches", "function(lower-switch)");
    passes.runOnAll("expand-floats", [&](Function& function, auto&) { return expandFloats(function, flushing); });
    passes.runOnAll("expand-integers", [](Function& function, auto&) { return expandIntegers(function); });
    passes.runOnAll("legalize-integers", [](Function& function, auto&) { return legalizeIntegers(function); });
    passes.run("tidy", "function(early-cse,adce)");
    passes.runOnAll("make-reducible", makeReducible);
    passes.runOnAll("empty-blocks", [](Function& function, auto&) { return removeEmptyBlocks(function); });
    passes.runOnAll("one-trip", [](Function& function, auto&) { return runInOneTrip(function); });
    passes.run("loops", "function(loop-simplify)");
}

/// Makes one version of the kernel from a module that holds the optimised item.
Shader makeShader(PassRunner& passes, Dump& dump, const Signature& signature, const Options& options,
                  const Target& target, std::string& constants) {
    Shader shader;
    hoistChecks(passes);
    Function& item = itemFunction(passes.module());
    dump.optimized(item);
    shader.plan = planThreads(item, signature);
    shader.plan.itemsPerThread = 1;
    const Visibility visibility = visibilityFor(item);

    Function& entry = buildEntry(passes.module(), signature, target.groupPrivateBytes != UINT64_MAX);
    passes.changed("entry");
    passes.run("inline", "function(simplifycfg),always-inline,globaldce,function(sroa,early-cse<memssa>,"
                         "correlated-propagation," +
                             combine + ",simplifycfg,loop-mssa(licm))");
    // OpenCL's compilers are LLVM, which does this with the signed indices that it gets.
    if (target.dialect == Dialect::Glsl) {
        if (target.arraysAreBelow4GiB)
            passes.run("narrow-offsets", entry, [&](Function&, auto&) { return narrowOffsets(entry, signature); });
        passes.run("loops", "function(adce,loop-simplify,lcssa)");
        passes.run("step-pointers", entry, stepPointers);
        passes.run("tidy", "function(adce,instsimplify,simplifycfg)");
    }
    passes.run("tile-elements", entry,
               [&](Function&, auto&) { return lowerTileElements(entry, signature.group, target); });
    placeConstants(entry, constants);
    if (linkMath(entry, target, options.fastMath)) {
        passes.changed("link-math");
        passes.run("inline-math", "always-inline,globaldce,function(" + combine + ",simplifycfg)");
    }
    // Inlining and the library bring hints, such as lifetimes.
    passes.runOnAll("expand-block-operations", expandBlockOperations);
    if (signature.group) {
        passes.run("end-waits", entry, [&](Function&, auto&) { return endWaits(entry); });
        passes.run("subgroups", entry, [&](Function&, auto&) { return lowerSubgroups(entry, signature, target); });
        passes.run("loops", "function(loop-simplify)");
    }
    passes.run("fault-exits", entry,
               [&](Function&, auto&) { return lowerChecksAndBarriers(entry, signature, target.dialect); });

    Printed printed{.arrays = lowerMemory(entry, signature.group, target, visibility), .group = signature.group};
    passes.changed("lower-memory");
    fitPrivateMemory(shader.plan, printed.arrays, signature.group, target);
    passes.run("tidy", "function(adce,early-cse," + combine + ")");
    const Flushing flushing(target, options.fastMath);
    if (linkGradualArithmetic(entry, target, flushing))
        passes.changed("link-gradual-arithmetic");
    printed.passed = packArguments(entry, target, shader);
    passes.changed("pack-arguments");
    legalize(passes, flushing);

    printed.callees = printCallees(entry, target);
    printed.body = printBody(entry, target);
    shader.source = target.dialect == Dialect::Glsl ? writeGlsl(printed, target) : writeOpenCl(printed, target);
    return shader;
}

} // namespace

CompiledKernel compileKernel(Module& module, const Signature& signature, const Options& options, const Target& target,
                             Dump& dump) {
    const std::string extension = target.dialect == Dialect::Glsl ? ".comp" : ".cl";
    PassRunner passes(module, dump);
    passes.run("offer-matrices", itemFunction(module),
               [&](Function& item, auto&) { return offerMatrices(item, signature.group, target); });
    optimizeItem(passes);
    refuseIfTooLarge(itemFunction(module));
    if (unrollArrayLoops(passes))
        optimizeItem(passes);
    passes.run("clamps", itemFunction(module), formClamps);

    CompiledKernel kernel;
    kernel.stores = describeStores(itemFunction(module), signature);

    const std::unique_ptr<Module> copy = CloneModule(module);
    kernel.tunedIf.steps = removeLaunchChecks(itemFunction(*copy), signature);
    if (!kernel.tunedIf.steps.empty()) {
        PassRunner tuning(*copy, dump);
        tuning.changed("launch-guard");
        optimizeItem(tuning);
        kernel.tuned = makeShader(tuning, dump, signature, options, target, kernel.constants);
        dump.file("tuned" + extension, kernel.tuned.source);
    }
    kernel.general = makeShader(passes, dump, signature, options, target, kernel.constants);
    dump.file("general" + extension, kernel.general.source);
    return kernel;
}

} // namespace kiln::shader
