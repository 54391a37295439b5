#include "gpu/unroll_array_loops.h"

#include "ir/item.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kiln {
namespace {

/// Enough for the loop that zeroes the largest array word by word.
constexpr unsigned mostTrips = 256;
constexpr uint64_t mostUnrolledInstructions = 3000;
/// A larger array would not stay in registers anyway.
constexpr uint64_t mostPrivateBytes = 1024;

bool isFastMemory(const Value& object, const DataLayout& layout) {
    if (const auto* shared = dyn_cast<GlobalVariable>(&object))
        return !shared->isConstant();
    const auto* local = dyn_cast<AllocaInst>(&object);
    return local && local->getAllocationSize(layout).value_or(TypeSize::getFixed(UINT32_MAX)) <= mostPrivateBytes;
}

class Marker {
public:
    explicit Marker(ScalarEvolution& evolution) : evolution_(evolution) {}

    /// Marks the loops of a nest from the inside, and gives the size that it will have.
    uint64_t mark(Loop& loop, const LoopInfo& loops) {
        uint64_t size = 0;
        bool isFlat = true;
        for (Loop* inner : loop.getSubLoops()) {
            size += mark(*inner, loops);
            isFlat &= marked_.contains(inner);
        }
        for (BasicBlock* block : loop.blocks())
            if (loops.getLoopFor(block) == &loop)
                size += count_if(*block, [](Instruction& it) { return !isa<PHINode, CastInst>(it); });

        const unsigned trips = evolution_.getSmallConstantTripCount(&loop);
        if (!isFlat || trips == 0 || trips > mostTrips || trips * size > mostUnrolledInstructions ||
            !stepsThroughArray(loop))
            return size;
        addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
        marked_.insert(&loop);
        return trips * size;
    }

    bool markedAny() const { return !marked_.empty(); }

private:
    static bool stepsThroughArray(const Loop& loop) {
        return any_of(loop.blocks(), [&](BasicBlock* block) {
            return any_of(*block, [&](Instruction& access) {
                const Value* pointer = getLoadStorePointerOperand(&access);
                return pointer && !loop.isLoopInvariant(pointer) &&
                       isFastMemory(*getUnderlyingObject(pointer, 0), block->getDataLayout());
            });
        });
    }

    ScalarEvolution& evolution_;
    SmallPtrSet<Loop*, 8> marked_;
};

bool markLoops(Function& item, FunctionAnalysisManager& analyses) {
    const LoopInfo& loops = analyses.getResult<LoopAnalysis>(item);
    Marker marker(analyses.getResult<ScalarEvolutionAnalysis>(item));
    for (Loop* loop : loops)
        marker.mark(*loop, loops);
    return marker.markedAny();
}

} // namespace

bool unrollArrayLoops(PassRunner& passes) {
    bool found = false;
    // Once the inner loops are gone and their arrays with them, an outer one may be small enough.
    constexpr unsigned mostRounds = 3;
    for (unsigned round = 0; round < mostRounds; round++) {
        if (!passes.run("mark-array-loops", itemFunction(passes.module()), markLoops))
            break;
        passes.run("unroll-array-loops", "function(loop(loop-unroll-full),instsimplify,sroa,early-cse,"
                                         "instcombine<no-verify-fixpoint>,simplifycfg)");
        found = true;
    }
    return found;
}

} // namespace kiln
