#include "backends/cpu/compile.h"

#include "backends/cpu/entry_points.h"
#include "backends/cpu/group_rows.h"
#include "backends/cpu/lower_math.h"
#include "backends/cpu/machine_code.h"
#include "backends/cpu/prefetch.h"
#include "backends/cpu/repeatable.h"
#include "backends/cpu/stack_rows.h"
#include "backends/cpu/stream_stores.h"
#include "ir/intrinsics.h"
#include "passes/interior.h"
#include "passes/optimize.h"
#include "simd/defer_atomics.h"
#include "simd/legalize_masks.h"
#include "simd/row_loops.h"
#include "simd/simd_target.h"
#include "simd/split_vectors.h"
#include "support/llvm_errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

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

/// A math call looks small to the unroller, but becomes dozens of instructions for each register.
void keepMathLoopsRolled(Function& item) {
    const LoopInfo loops{DominatorTree(item)};
    for (Loop* loop : loops.getLoopsInPreorder())
        if (any_of(loop->blocks(), [](const BasicBlock* block) { return any_of(*block, IsaPred<MathCall>); }))
            addStringMetadataToLoop(loop, "llvm.loop.unroll.disable", 1);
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

std::string bitcodeOf(const Module& module) {
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);
    return bitcode;
}

/// Adds the guard, and returns the copy of the item that it stands for.
Function& addInterior(PassRunner& passes, Function& item, unsigned rank) {
    const Interior interior = splitInterior(item, rank, Edges::Excluded);
    addGuardFunction(*interior.guard, rank);
    passes.changed("interior");
    passes.run("tidy", "function(instsimplify,simplifycfg)");
    hoistChecks(passes, GuardScope::Gang);
    // Without their checks, more loops are small enough.
    passes.run("unroll", "function(loop(loop-unroll-full),simplifycfg,loop-mssa(licm))");
    return *interior.item;
}

/// Replaces `scalar` by a row function, and makes room in `traits` for the scratch memory that it needs.
Row addRow(StringRef name, Function& scalar, const Signature& signature, unsigned width, Lanes active,
           const TargetMachine& target, CodeTraits& traits, bool isLarge = false) {
    const VectorFunction gang = vectorize(scalar, signature.rank, target, width, active);
    // Inlined, all its constants would leave the row's loop only to be spilled, at a cost to the register allocator
    // of their number times that of the blocks.
    if (isLarge && !canDeferAtomics(scalar))
        gang.function->addFnAttr(Attribute::NoInline);
    Row row = addRowFunction(name, *gang.function, scalar, signature, width, active);
    uint64_t scratchBytes = gang.scratchBytes;
    if (Function& function = *row.function; canDeferAtomics(scalar))
        scratchBytes = deferAtomics(function, function.getArg(function.arg_size() - 1), scratchBytes);
    traits.scratchBytes = std::max(traits.scratchBytes, scratchBytes);
    scalar.eraseFromParent();
    return row;
}

/// Replaces an item that has no interior by the general row function.
CodeTraits addOnlyRow(Function& item, const Signature& signature, unsigned requestedWidth, unsigned lanes,
                      const TargetMachine& target) {
    const unsigned width = std::min(chooseWidth(item, signature.rank, target, requestedWidth), lanes);
    CodeTraits traits = {.gangSize = width,
                         .picosecondsPerItem = estimatePicoseconds(item, width),
                         .hasInterior = 0,
                         .generalSize = width};
    addRow(generalRowName, item, signature, width, Lanes::Counted, target, traits, /*isLarge=*/true);
    return traits;
}

/// Replaces the scalar functions by the row functions of cpu_code.h.
CodeTraits addRows(Function& general, Function& interior, const Signature& signature, unsigned requestedWidth,
                   unsigned lanes, TargetMachine& target) {
    constexpr unsigned stackedRows = 4;
    WidthChoice choice = chooseWidths(interior, signature.rank, target, requestedWidth);
    const RowLengths lengths = choice.best == 1 ? RowLengths::Any : RowLengths::Equal;
    const bool alongRows = requestedWidth == 0 && vectorizeRowLoops(interior, signature.rank, lengths, target);
    if (alongRows) {
        vectorizeRowLoops(general, signature.rank, lengths, target);
        choice = {.best = 1, .rival = choice.best == 1 ? choice.rival : choice.best};
    }
    CodeTraits traits = {.gangSize = choice.best, .rivalWidth = static_cast<uint8_t>(choice.rival)};
    // Edges and tails need only one register's worth of items.
    traits.generalSize = chooseWidth(general, signature.rank, target, std::min(traits.gangSize, lanes));
    traits.repeatable = !signature.usesHostPointers && isRepeatable(interior);
    traits.picosecondsPerItem = estimatePicoseconds(interior, traits.generalSize);

    if (Function* stacked = signature.rank > 1 && !alongRows ? stackRows(interior, stackedRows) : nullptr) {
        // The rows hide latency now, and need the registers.
        if (requestedWidth == 0 && SimdTarget(target, interior).registerCount < 32)
            traits.gangSize = std::max(traits.generalSize, traits.gangSize / 2);
        traits.stackedRows = stackedRows;
        addRow(stackedRowName, *stacked, signature, traits.gangSize, Lanes::All, target, traits);
    }
    const Row row = addRow(interiorRowName, interior, signature, traits.gangSize, Lanes::All, target, traits);
    if (traits.gangSize == 1)
        prefetchIndirectLoads(row);
    else
        streamStores(row, traits);
    addRow(generalRowName, general, signature, traits.generalSize, Lanes::Counted, target, traits);
    return traits;
}

} // namespace

CpuCode compileForCpu(Module& module, const Signature& signature, const Options& options, const Processor& processor,
                      Dump& dump) {
    const std::unique_ptr<TargetMachine> target = createTargetMachine(processor);
    const unsigned rank = signature.rank;
    Function& item = itemFunction(module);
    describeParameters(item, rank);
    keepMathLoopsRolled(item);
    retarget(module, *target);
    PassRunner passes(module, dump, target.get());

    optimizeItem(passes);
    CpuCode code;
    // Every further version of such an item would take long to compile, and change only a little of it.
    constexpr unsigned mostVersionedInstructions = 4000;
    const bool isLarge = item.getInstructionCount() > mostVersionedInstructions;
    if (!isLarge)
        code.usefulSlots = findUsefulSlots(item, signature);
    code.source = isLarge ? "" : bitcodeOf(module);
    code.options = options;

    // The SLP vectoriser can take minutes over the phis of a large item, such as one with recursion.
    constexpr unsigned mostPackedBlocks = 24, mostPackedInstructions = 2000;
    bool isSmall = false;
    if (signature.group) {
        dump.optimized(item);
        code.traits = addGroupRows(passes, signature, *target, options.vectorWidth);
    } else if (isLarge) {
        hoistChecks(passes, GuardScope::Gang);
        dump.optimized(item);
        code.traits = addOnlyRow(item, signature, options.vectorWidth, processor.vectorBits() / 32, *target);
    } else {
        Function& interior = addInterior(passes, item, rank);
        isSmall = item.size() <= mostPackedBlocks && item.getInstructionCount() <= mostPackedInstructions;
        dump.optimized(interior);
        code.traits = addRows(item, interior, signature, options.vectorWidth, processor.vectorBits() / 32, *target);
    }
    if (code.usefulSlots.empty() && code.traits.rivalWidth == 0)
        code.source.clear();
    dump.widened(signature.group ? code.traits.generalSize : code.traits.gangSize);
    retarget(module, *target);
    passes.changed("vectorize");

    passes.run("optimize",
               "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,aggressive-instcombine,simplifycfg,"
               "loop-mssa(licm),loop(indvars),instcombine<no-verify-fixpoint>,adce,simplifycfg)");
    // An item that runs alone can still put the components of its Vector3s and matrices in lanes.
    if (code.traits.gangSize == 1 && isSmall)
        passes.run("components", "function(slp-vectorizer,instcombine<no-verify-fixpoint>)");
    if (signature.group)
        finishGroupRows(passes, *target, code.traits);
    lowerMath(module, processor, options.fastMath);
    retarget(module, *target);
    for (Function& function : module)
        if (!function.isDeclaration()) {
            legalizeMasks(function, *target);
            splitVectors(function, *target);
        }
    passes.changed("lower");
    code.object = emitObject(module, *target, dump);
    return code;
}

CpuCode compileRival(const CpuCode& code, const Signature& signature, const Processor& processor) {
    const auto context = makeContext();
    const auto module = valueOrThrow(parseBitcodeFile({code.source, "kernel"}, *context));
    Options options = code.options;
    options.vectorWidth = code.traits.rivalWidth;
    Dump dump("rival-" + utohexstr(xxh3_64bits(code.source)));
    return compileForCpu(*module, signature, options, processor, dump);
}

CpuCode recompileFor(const SlotConstants& constants, const CpuCode& code, const Signature& signature,
                     const Processor& processor) {
    const auto context = makeContext();
    const auto module = valueOrThrow(parseBitcodeFile({code.source, "kernel"}, *context));
    specialize(itemFunction(*module), signature.rank, code.usefulSlots, constants);
    Dump dump("specialized-" + utohexstr(xxh3_64bits(bitcodeOf(*module))));
    return compileForCpu(*module, signature, code.options, processor, dump);
}

} // namespace kiln
