#include "backends/cpu/group_widths.h"

#include "simd/simd_target.h"

using namespace llvm;

namespace kiln {

bool isForWholeGroup(const BarrierRegion& region, Function& function) {
    const size_t firstAddress = function.arg_size() - region.exits.size() - region.variables.size();
    const auto isOwnEffect = [&](const Instruction& instruction) {
        const auto* store = dyn_cast<StoreInst>(&instruction);
        const auto* address = store ? dyn_cast<Argument>(store->getPointerOperand()) : nullptr;
        return instruction.mayHaveSideEffects() && (!address || address->getArgNo() < firstAddress);
    };
    return all_of(seq(BarrierRegion::rank), [&](unsigned axis) { return function.getArg(axis)->use_empty(); }) &&
           none_of(instructions(function), isOwnEffect);
}

unsigned rowsWorthStacking(const Function& region, const TargetMachine& target, unsigned width) {
    constexpr unsigned registers = 8;
    return std::max(1U, registers / divideCeil(width, SimdTarget(target, region).registerBits / 32));
}

} // namespace kiln
