#include "simd/cache_gathers.h"
#include "simd/costs.h"
#include "simd/item_copy.h"
#include "simd/vectorize.h"
#include "simd/widen.h"

#include <llvm/ADT/SCCIterator.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr double assumedTrips = 16;
/// The share of the lanes that still work in an average iteration of a divergent loop.
constexpr double divergentLoopOccupancy = 0.4;
/// Taking an address out of a vector, the access, and putting the value in.
constexpr double costPerScatteredLane = 3;
/// Moving one field of a row that was loaded whole.
constexpr double costPerTransposedLane = 1.5;
/// A whole operation in a loop over the active lanes.
constexpr double costPerReplicatedLane = 8;
/// More code than this has enough independent work of its own, and takes long to compile at four registers.
constexpr double maxCostOfSmallKernel = 150;
/// An iteration with this much work keeps the processor busy.
constexpr double maxCostOfIteration = 160;
/// Private memory of all lanes beyond this no longer fits the second-level cache.
constexpr uint64_t maxScratchBytes = 256 * 1024;

/// Whether `loop` is, or is in, the copy that keeps its checks and runs only where an item is about to fail.
bool isCold(const Loop* loop) {
    return loop && (findOptionMDForLoop(loop, "kiln.loop.checked") || isCold(loop->getParentLoop()));
}

class CostModel {
public:
    CostModel(const BlockOrder& order, const SimdTarget& target)
        : order_(order), shapes_(order), strides_(shapes_), target_(target), lanes_(target.registerBits / 32) {
        for (BasicBlock* block : order.blocks())
            for (const AccessGroup& group : findAccessGroups(*block, strides_))
                for (const AccessGroup::Member& member : group.members)
                    sharers_[member.access] = group.members.size();
    }

    /// Whether one register's worth of lanes costs less per item than scalar code.
    bool vectorsPay() {
        double scalar = 0;
        double vector = 0;
        for (BasicBlock* block : order_.blocks()) {
            if (isCold(order_.loops()[block]))
                continue;
            double trips = 1;
            double occupancy = 1;
            for (const Loop* loop = order_.loops()[block]; loop; loop = loop->getParentLoop()) {
                trips *= assumedTrips;
                occupancy = shapes_.isDivergent(loop) ? divergentLoopOccupancy : occupancy;
            }
            if (isCacheMiss(*block))
                trips /= assumedTrips;
            for (Instruction& instruction : *block) {
                // Scalar code handles neighbouring fields in one small vector.
                scalar += trips * operationCost(instruction) / sharers_.lookup_or(&instruction, 1);
                vector += trips * vectorCost(instruction) / (lanes_ * occupancy);
            }
        }
        return vector <= scalar;
    }

    /// How many registers each 32-bit value should take. Several hide the latency of a loop's dependent operations
    /// and share its scalar work, as long as what the loop carries stays in registers.
    unsigned registersPerValue(unsigned rank) {
        if (costOf(order_.blocks()) > maxCostOfSmallKernel)
            return 2;
        if (order_.loops().empty())
            return any_of(instructions(order_.function()), accessesBytes) ? 4 : 2;
        // A row is short, and what is left of it runs in narrow vectors.
        unsigned registers = rank == 1 ? 8 : 4;
        for (const Loop* loop : order_.loops().getLoopsInPreorder()) {
            if (!loop->isInnermost() || isCold(loop))
                continue;
            while (registers > 2 && (registers * registersCarriedBy(*loop) >= target_.registerCount ||
                                     registers * costOf(loop->blocks()) > maxCostOfIteration))
                registers /= 2;
        }
        return registers;
    }

private:
    static bool accessesBytes(const Instruction& instruction) {
        return isa<LoadInst, StoreInst>(instruction) && accessSize(instruction) == 1;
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
            if (!likely || likely->doubtful)
                return lanes_ * (costPerScatteredLane / sharers + (sharers > 1 ? costPerTransposedLane : 0));
            return std::clamp<double>(AbsoluteValue(likely->stride) / 4.0, 1, lanes_ * costPerScatteredLane / 2);
        }
        if (!shapes_.isVarying(&instruction))
            return cost;
        if (const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction); atomic && isCombinable(*atomic, shapes_))
            return cost + lanes_;
        const unsigned bits = instruction.getType()->getScalarSizeInBits();
        if (instruction.isAtomic() || bits > 64 || (instruction.isIntDivRem() && bits > 32))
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
    if (mayWait(item))
        return 1;
    if (requested != 0)
        return requested;

    const SimdTarget target(machine, item);
    const unsigned lanes = target.registerBits / 32;
    ItemCopy copy(item, rank, Lanes::All);
    const uint64_t scratchBytes = copy.prepareFor(lanes);
    const BlockOrder order(copy.function());
    CostModel model(order, target);
    if (!model.vectorsPay())
        return 1;
    unsigned registers = model.registersPerValue(rank);
    while (registers > 1 && registers * scratchBytes > maxScratchBytes)
        registers /= 2;
    return std::min(maxVectorWidth, registers * lanes);
}

} // namespace kiln
