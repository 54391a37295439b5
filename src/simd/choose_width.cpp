#include "ir/intrinsics.h"
#include "simd/cache_gathers.h"
#include "simd/costs.h"
#include "simd/item_copy.h"
#include "simd/row_loops.h"
#include "simd/tables.h"
#include "simd/vectorize.h"
#include "simd/widen.h"

#include <llvm/ADT/SCCIterator.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr double assumedTrips = 16;
/// The share of the lanes that still work in an average iteration of a divergent loop.
constexpr double divergentLoopOccupancy = 0.4;
/// The same where each item has a count of its own. Lengths of rows and degrees of nodes tend to be skewed.
constexpr double unevenRowOccupancy = 0.25;
/// An estimate can be wrong by this factor.
constexpr double trustedGain = 4;
/// Taking an address out of a vector, the access, and putting the value in.
constexpr double costPerScatteredLane = 3;
/// Moving one field of a row that was loaded whole.
constexpr double costPerTransposedLane = 1.5;
/// With its share of the selections between permutations.
constexpr double costPerPermutation = 3;
/// What scalar code could do in the time of a load, if it had anything else to do.
constexpr double costOfWaitingForLoad = 8;
/// A whole operation in a loop over the active lanes.
constexpr double costPerReplicatedLane = 8;
/// More code than this has enough independent work of its own, and takes long to compile at four registers.
constexpr double maxCostOfSmallKernel = 150;
/// An iteration with this much work keeps the processor busy.
constexpr double maxCostOfIteration = 160;
/// More branches and checks than this run out of mask registers.
constexpr size_t maxMasksOfIteration = 3;
/// Private memory of all lanes beyond this no longer fits the second-level cache.
constexpr uint64_t maxScratchBytes = 256 * 1024;

class CostModel {
public:
    CostModel(const BlockOrder& order, const SimdTarget& target)
        : order_(order), shapes_(order), strides_(shapes_), target_(target), lanes_(target.registerBits / 32) {
        for (BasicBlock* block : order.blocks())
            for (const AccessGroup& group : findAccessGroups(*block, strides_))
                for (const AccessGroup::Member& member : group.members)
                    sharers_[member.access] = group.members.size();
    }

    /// How many times less an item costs in one register's worth of lanes than in scalar code.
    double gainOfVectors() {
        double scalar = 0;
        double vector = 0;
        for (BasicBlock* block : order_.blocks()) {
            if (isCold(order_.loops()[block]))
                continue;
            double trips = 1;
            double occupancy = 1;
            for (const Loop* loop = order_.loops()[block]; loop; loop = loop->getParentLoop()) {
                trips *= assumedTrips;
                occupancy = shapes_.isDivergent(loop) ? std::min(occupancy, occupancyOf(*loop)) : occupancy;
            }
            if (isCacheMiss(*block))
                trips /= assumedTrips;
            for (Instruction& instruction : *block) {
                // Scalar code handles neighbouring fields in one small vector.
                scalar += trips * operationCost(instruction) / sharers_.lookup_or(&instruction, 1);
                scalar += trips * (chasesPointers(instruction) ? costOfWaitingForLoad : 0);
                vector += trips * vectorCost(instruction) / (lanes_ * occupancy);
            }
        }
        return vector == 0 ? trustedGain : scalar / vector;
    }

    /// How many registers each 32-bit value should take. Several hide the latency of a loop's dependent operations
    /// and share its scalar work, as long as what the loop carries stays in registers.
    unsigned registersPerValue(unsigned rank) {
        // Such a loop is unrolled already, and has an address for each lane.
        if (any_of(instructions(order_.function()), walksAlongRow))
            return std::max(1U, 16 / lanes_);
        const bool isRoomy = target_.hasMaskRegisters;
        if (costOf(order_.blocks()) > maxCostOfSmallKernel * (isRoomy ? 2 : 1))
            return 2;
        if (order_.loops().empty())
            return (isRoomy ? !accessesLargeStructs() : any_of(instructions(order_.function()), accessesBytes)) ? 4 : 2;
        // A row is short, and what is left of it runs in narrow vectors.
        unsigned registers = rank == 1 ? 8 : 4;
        for (const Loop* loop : order_.loops().getLoopsInPreorder()) {
            if (!loop->isInnermost() || isCold(loop))
                continue;
            if (masksMadeBy(*loop) > maxMasksOfIteration)
                return 2;
            while (registers > 2 && (registers * registersCarriedBy(*loop) >= target_.registerCount ||
                                     registers * costOf(loop->blocks()) > maxCostOfIteration * (isRoomy ? 2 : 1)))
                registers /= 2;
        }
        return registers;
    }

    /// Whether more than 64 items pay: only in one loop that is a chain of dependent arithmetic.
    bool isOneChain() const {
        const auto loops = order_.loops().getLoopsInPreorder();
        return loops.size() == 1 && !shapes_.isDivergent(loops[0]) && loops[0]->getNumBlocks() == 1 &&
               none_of(*loops[0]->getHeader(),
                       [](const Instruction& step) { return step.mayReadOrWriteMemory() || operationCost(step) > 1; });
    }

private:
    static bool accessesBytes(const Instruction& instruction) {
        return isa<LoadInst, StoreInst>(instruction) && accessSize(instruction) == 1;
    }

    /// Whether `instruction` is a load whose address comes from what it loaded in the iteration before.
    bool chasesPointers(Instruction& instruction) const {
        const Loop* loop = order_.loops()[instruction.getParent()];
        if (!isa<LoadInst>(instruction) || !loop || !shapes_.isVarying(&instruction))
            return false;
        constexpr size_t maxSources = 32;
        SmallSetVector<Value*, maxSources> sources;
        sources.insert(getLoadStorePointerOperand(&instruction));
        for (size_t next = 0; next < std::min(sources.size(), maxSources); next++)
            if (auto* source = dyn_cast<Instruction>(sources[next]); source && loop->contains(source))
                sources.insert_range(source->operand_values());
        return sources.contains(&instruction);
    }

    /// Four registers of each field would spill, and take so many lines at once that the prefetcher loses track.
    bool accessesLargeStructs() const {
        return any_of(instructions(order_.function()), [&](Instruction& access) {
            Value* pointer = getLoadStorePointerOperand(&access);
            return pointer && AbsoluteValue(shapes_.of(pointer).stride.value_or(0)) >= rowBytes;
        });
    }

    double costOf(auto&& blocks) {
        double cost = 0;
        for (BasicBlock* block : blocks)
            if (!isCold(order_.loops()[block]) && !isCacheMiss(*block))
                for (Instruction& instruction : *block)
                    cost += vectorCost(instruction);
        return cost;
    }

    double registersOf(const Value& value) const {
        if (!shapes_.isVarying(&value) || value.getType()->isStructTy())
            return 1;
        return std::max(1.0, static_cast<double>(lanes_) / target_.lanesOf(value.getType()));
    }

    /// Of a divergent loop.
    double occupancyOf(const Loop& loop) const {
        const auto* test = dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator());
        const auto* compare = test && test->isConditional() ? dyn_cast<ICmpInst>(test->getCondition()) : nullptr;
        const auto isOwnBound = [&](Value* side) { return loop.isLoopInvariant(side) && shapes_.isVarying(side); };
        const bool countsToOwnBound = compare && loop.getExitingBlock() && any_of(compare->operands(), isOwnBound);
        return countsToOwnBound ? unevenRowOccupancy : divergentLoopOccupancy;
    }

    size_t masksMadeBy(const Loop& loop) const {
        size_t masks = 0;
        for (const BasicBlock* block : loop.blocks())
            masks += count_if(*block, [&](const Instruction& step) {
                return isa<BranchInst, CheckCall>(step) && shapes_.isVarying(step.getOperand(0));
            });
        return masks;
    }

    double registersCarriedBy(const Loop& loop) const {
        double registers = shapes_.isDivergent(&loop) ? 2 : 0;
        for (const PHINode& phi : loop.getHeader()->phis())
            registers += shapes_.isVarying(&phi) ? registersOf(phi) : 0;
        return registers;
    }

    double vectorCost(Instruction& instruction) {
        const double cost = operationCost(instruction);
        if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
            const auto likely = isVectorAccess(instruction) ? strides_.of(pointer) : std::nullopt;
            const size_t sharers = sharers_.lookup_or(&instruction, 1);
            if (const unsigned permutations = likely ? 0 : permutationsFor(instruction, sharers, target_))
                return costPerPermutation * permutations;
            if (!likely || likely->doubtful)
                return lanes_ * (costPerScatteredLane / sharers + (sharers > 1 ? costPerTransposedLane : 0));
            return std::clamp<double>(AbsoluteValue(likely->stride) / 4.0, 1, lanes_ * costPerScatteredLane / 2);
        }
        if (!shapes_.isVarying(&instruction))
            return cost;
        if (const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction); atomic && isCombinable(*atomic, shapes_))
            return cost + lanes_;
        const unsigned bits = instruction.getType()->getScalarSizeInBits();
        if (instruction.isAtomic() || bits > 64 ||
            (instruction.isIntDivRem() && bits > 32 && !target_.hasInt64Conversions))
            return lanes_ * (cost + costPerReplicatedLane);
        return cost * registersOf(instruction);
    }

    const BlockOrder& order_;
    Shapes shapes_;
    LikelyStrides strides_;
    const SimdTarget& target_;
    unsigned lanes_;
    /// The size of the group that an access is in.
    DenseMap<Instruction*, size_t> sharers_;
};

} // namespace

bool mayWait(Function& item) {
    const auto observesOthers = [](const Instruction& instruction) {
        return isa<FenceInst>(instruction) ||
               ((instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty());
    };
    for (auto cycle = scc_begin(&item); !cycle.isAtEnd(); ++cycle)
        if (cycle.hasCycle() && any_of(*cycle, [&](BasicBlock* block) { return any_of(*block, observesOthers); }))
            return true;
    return false;
}

unsigned chooseWidth(Function& item, unsigned rank, const TargetMachine& machine, unsigned requested) {
    return chooseWidths(item, rank, machine, requested).best;
}

WidthChoice chooseWidths(Function& item, unsigned rank, const TargetMachine& machine, unsigned requested) {
    if (mayWait(item))
        return {.best = 1};
    if (requested != 0)
        return {.best = requested};

    const SimdTarget target(machine, item);
    const unsigned lanes = target.registerBits / 32;
    ItemCopy copy(item, rank, Lanes::All);
    const uint64_t scratchBytes = copy.prepareFor(lanes);
    const BlockOrder order(copy.function());
    CostModel model(order, target);
    unsigned registers = model.registersPerValue(rank);
    while (registers > 1 && registers * scratchBytes > maxScratchBytes)
        registers /= 2;
    const unsigned width = std::min(model.isOneChain() ? maxVectorWidth : maxVectorWidth / 2, registers * lanes);
    const double gain = model.gainOfVectors();
    if (gain >= 1)
        return {.best = width, .rival = gain < trustedGain ? 1U : 0U};
    return {.best = 1, .rival = gain > 1 / trustedGain ? width : 0};
}

} // namespace kiln
