#include "simd/row_loops.h"

#include "ir/intrinsics.h"
#include "simd/access_groups.h"
#include "simd/analyses.h"
#include "simd/costs.h"
#include "simd/item_copy.h"
#include "simd/prepare.h"
#include "simd/widen.h"

#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

constexpr StringLiteral rowTag = "kiln.row";
constexpr unsigned unrolledIterations = 4;
constexpr size_t maxUnrolledInstructions = 48;
/// Items that are no further apart share their cache lines, and wide loads serve them.
constexpr uint64_t maxDenseStride = 64;

/// What an iteration of `loop` adds to `value`.
std::optional<int64_t> stepOf(Value* value, const Loop& loop) {
    if (loop.isLoopInvariant(value))
        return 0;
    if (auto* phi = dyn_cast<PHINode>(value)) {
        const APInt* step = nullptr;
        const auto advanced =
            m_CombineOr(m_Add(m_Specific(phi), m_APInt(step)), m_PtrAdd(m_Specific(phi), m_APInt(step)));
        if (phi->getParent() == loop.getHeader() && match(phi->getIncomingValueForBlock(loop.getLoopLatch()), advanced))
            return step->trySExtValue();
        return std::nullopt;
    }
    if (isa<ZExtInst, SExtInst>(value))
        return stepOf(cast<Instruction>(value)->getOperand(0), loop);
    if (!isa<BinaryOperator, GetElementPtrInst>(value))
        return std::nullopt;
    return exactStride(*cast<Instruction>(value), [&](Value* operand) { return stepOf(operand, loop); });
}

/// The accesses of an innermost loop that go to the next element in each iteration, and far apart in each lane.
SmallVector<Instruction*> findRowAccesses(const Loop& loop, LikelyStrides& strides, uint64_t leastStride) {
    SmallVector<Instruction*> accesses;
    if (!loop.isInnermost() || isCold(&loop) || instructionCountOf(loop) > 4 * maxUnrolledInstructions)
        return accesses;
    for (BasicBlock* block : loop.blocks()) {
        for (Instruction& access : *block) {
            Value* pointer = getLoadStorePointerOperand(&access);
            if (!pointer || !isVectorAccess(access) || isa<AllocaInst>(getUnderlyingObject(pointer)))
                continue;
            const auto likely = strides.of(pointer);
            const bool isFar = !likely || likely->doubtful ||
                               AbsoluteValue(likely->stride) > std::max<uint64_t>(leastStride, accessSize(access));
            if (isFar && stepOf(pointer, loop) == accessSize(access))
                accesses.push_back(&access);
        }
    }
    return accesses;
}

bool hasRowLoop(Function& item, unsigned rank, RowLengths lengths) {
    ItemCopy copy(item, rank, Lanes::All);
    prepare(copy.function());
    const BlockOrder order(copy.function());
    const Shapes shapes(order);
    LikelyStrides strides(shapes);
    return any_of(order.loops().getLoopsInPreorder(), [&](const Loop* loop) {
        return (lengths == RowLengths::Any || !shapes.isDivergent(loop)) &&
               !findRowAccesses(*loop, strides, maxDenseStride).empty();
    });
}

/// Lets LLVM's vectoriser call the vector form that lowerMath knows.
void offerVectorForm(MathCall& call, unsigned lanes) {
    const Function* vector = declareVectorMath(call, lanes);
    const std::string variant = formatv("_ZGV_LLVM_N{0}{1}_{2}({3})", lanes, std::string(call.arg_size(), 'v'),
                                        calleeName(&call), vector->getName());
    VFABI::setVectorVariantNames(&call, {variant});
}

/// Returns whether all loops that matter have become vector loops.
bool runLoopVectorizer(Function& function, TargetMachine& machine) {
    const SimdTarget target(machine, function);
    for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<MathCall>(&instruction))
            offerVectorForm(*call, target.lanesOf(call->getType()));
    Analyses analyses(&machine);
    const auto innermostLoops = [&] {
        return filter_to_vector(analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder(),
                                [](const Loop* loop) { return loop->isInnermost() && !isCold(loop); });
    };
    // A hint that asked for vectors would also permit LLVM to reorder floating-point sums.
    const LoopVectorizeOptions options(/*InterleaveOnlyWhenForced=*/true, /*VectorizeOnlyWhenForced=*/false);
    analyses.invalidate(function, LoopVectorizePass(options).run(function, analyses));
    return all_of(innermostLoops(),
                  [](const Loop* loop) { return getBooleanLoopAttribute(loop, "llvm.loop.isvectorized"); });
}

} // namespace

bool vectorizeRowLoops(Function& item, unsigned rank, RowLengths lengths, TargetMachine& target) {
    const auto synchronises = [](const Instruction& access) { return access.isAtomic() || access.isVolatile(); };
    if (LoopInfo(DominatorTree(item)).empty() || any_of(instructions(item), synchronises) ||
        !hasRowLoop(item, rank, lengths))
        return false;
    ValueToValueMapTy copies;
    Function* trial = CloneFunction(&item, copies);
    const bool succeeded = runLoopVectorizer(*trial, target);
    if (succeeded) {
        const auto linkage = item.getLinkage();
        item.deleteBody();
        item.setLinkage(linkage);
        item.splice(item.end(), trial);
        for (auto [from, to] : zip(trial->args(), item.args()))
            from.replaceAllUsesWith(&to);
    }
    trial->eraseFromParent();
    return succeeded;
}

void unrollRowLoops(Function& function) {
    const BlockOrder order(function);
    if (order.loops().empty())
        return;
    const Shapes shapes(order);
    LikelyStrides strides(shapes);
    bool any = false;
    for (Loop* loop : order.loops().getLoopsInPreorder()) {
        // A branch or a check between two accesses would keep them apart.
        if (shapes.isDivergent(loop) || loop->getNumBlocks() > 1 || any_of(*loop->getHeader(), IsaPred<CheckCall>) ||
            instructionCountOf(*loop) > maxUnrolledInstructions)
            continue;
        const SmallVector<Instruction*> accesses = findRowAccesses(*loop, strides, 0);
        if (accesses.empty())
            continue;
        for (Instruction* access : accesses)
            access->setMetadata(rowTag, MDNode::get(function.getContext(), {}));
        loop->setLoopID(nullptr);
        addStringMetadataToLoop(loop, "llvm.loop.unroll.count", unrolledIterations);
        any = true;
    }
    if (!any)
        return;
    Analyses analyses;
    LoopUnrollPass(LoopUnrollOptions(2, /*OnlyWhenForced=*/true)).run(function, analyses);
    prepare(function);
}

bool walksAlongRow(const Instruction& access) {
    return access.getMetadata(rowTag);
}

} // namespace kiln
