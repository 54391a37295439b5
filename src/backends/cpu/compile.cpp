#include "backends/cpu/compile.h"

#include "backends/cpu/entry_points.h"
#include "backends/cpu/lower_math.h"
#include "backends/cpu/machine_code.h"
#include "ir/intrinsics.h"
#include "passes/interior.h"
#include "passes/optimize.h"
#include "simd/legalize_masks.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kiln {
namespace {

/// Tells LLVM that all parameters are defined, and that no index is negative.
void describeParameters(Function& item, unsigned rank) {
    for (Argument& parameter : item.args())
        parameter.addAttr(Attribute::NoUndef);
    for (unsigned axis = 0; axis < rank; axis++) {
        const unsigned bits = item.getArg(axis)->getType()->getIntegerBitWidth();
        const ConstantRange range(APInt::getZero(bits), APInt::getSignedMinValue(bits));
        item.addParamAttr(axis, Attribute::get(item.getContext(), Attribute::Range, range));
    }
}

/// Good to a factor of a few, which is enough to tell whether a launch is worth waking threads for.
uint32_t estimatePicoseconds(const Function& item, unsigned lanes) {
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(item, backEdges);
    if (!backEdges.empty())
        return 0;
    constexpr uint64_t perInstruction = 200, perDivision = 3000, perMathCall = 10000, perAtomic = 5000;
    uint64_t shared = 0, perLane = 0;
    for (const Instruction& instruction : instructions(item)) {
        if (instruction.isAtomic())
            perLane += perAtomic;
        else if (isa<MathCall>(instruction))
            shared += perMathCall;
        else
            shared += instruction.isIntDivRem() || instruction.isFPDivRem() ? perDivision : perInstruction;
    }
    return std::clamp<uint64_t>(perLane + shared / lanes, 1, UINT32_MAX);
}

} // namespace

CpuCode compileForCpu(Module& module, const Signature& signature, const Options& options, const Processor& processor,
                      Dump& dump) {
    const std::unique_ptr<TargetMachine> target = createTargetMachine(processor);
    const unsigned rank = signature.rank;
    Function& item = itemFunction(module);
    describeParameters(item, rank);
    retarget(module, *target);
    PassRunner passes(module, dump, target.get());

    optimizeItem(passes);
    const Interior interior = splitInterior(item, rank, Edges::Excluded);
    addGuardFunction(*interior.guard, rank);
    passes.changed("interior");
    passes.run("tidy", "function(instsimplify,simplifycfg)");
    hoistChecks(passes, GuardScope::Gang);

    // The general code runs edges and tails, for which one register's worth of items is enough.
    const unsigned gangSize = chooseWidth(*interior.item, rank, *target, options.vectorWidth);
    const unsigned nativeSize = std::min(gangSize, processor.vectorBits() / 32);
    CodeTraits traits = {.gangSize = gangSize, .picosecondsPerItem = estimatePicoseconds(*interior.item, nativeSize)};
    auto addRow = [&](StringRef name, Function& scalar, unsigned width, Lanes lanes) {
        const VectorFunction gang = vectorize(scalar, rank, *target, width, lanes);
        traits.scratchBytes = std::max(traits.scratchBytes, gang.scratchBytes);
        addRowFunction(name, *gang.function, scalar, rank, width, lanes);
        scalar.eraseFromParent();
    };
    addRow(interiorRowName, *interior.item, gangSize, Lanes::All);
    addRow(generalRowName, item, nativeSize, Lanes::Counted);
    retarget(module, *target);
    passes.changed("vectorize");

    passes.run("optimize", "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
                           "loop-mssa(licm),loop(indvars),instcombine<no-verify-fixpoint>,adce,simplifycfg)");
    lowerMath(module, processor, options.fastMath);
    retarget(module, *target);
    for (Function& function : module)
        if (!function.isDeclaration())
            legalizeMasks(function, *target);
    passes.changed("lower");
    return {traits, emitObject(module, *target, dump)};
}

} // namespace kiln
