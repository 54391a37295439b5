#include "simd/shapes.h"

#include "simd/lane_calls.h"
#include "simd/widen_subgroups.h"

using namespace llvm;

namespace kiln {

// Optimistic: a value starts with the shape that the loop's first iteration gives it, and can only become varying.
Shapes::Shapes(const BlockOrder& order, ArrayRef<const Value*> varying) : order_(order), divergence_(order) {
    for (const Value* value : varying)
        set(value, Shape::varying());
    set(order.function().getArg(0), {1});
    for (bool changed = true; changed;) {
        changed = false;
        for (BasicBlock* block : order.blocks())
            for (Instruction& instruction : *block)
                changed |= update(instruction);
    }
}

bool Shapes::update(Instruction& instruction) {
    if (const auto* branch = dyn_cast<BranchInst>(&instruction))
        return branch->isConditional() && !isUniform(branch->getCondition()) &&
               divergence_.addBranch(instruction.getParent());
    if (instruction.getType()->isVoidTy() || isVarying(&instruction))
        return false;
    const Shape shape = compute(instruction);
    const auto [known, added] = shapes_.try_emplace(&instruction, shape);
    if (!added && known->second == shape)
        return false;
    if (!added)
        known->second = Shape::varying();
    return true;
}

Shape Shapes::compute(const Instruction& instruction) const {
    if (const auto* phi = dyn_cast<PHINode>(&instruction))
        return computePhi(*phi);
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
        return isUniform(load->getPointerOperand()) ? Shape::uniform() : Shape::varying();
    if (isQuery(&instruction, LaneQuery::Lane))
        return {1};
    if (isQuery(&instruction, LaneQuery::All))
        return Shape::uniform();
    if (const auto* exchange = dyn_cast<GroupCall>(&instruction); exchange && givesAllTheSame(*exchange, *this))
        return Shape::uniform();
    if (instruction.mayHaveSideEffects() || isQuery(&instruction, LaneQuery::Below))
        return Shape::varying();
    return {exactStride(instruction, [&](Value* operand) { return of(operand).stride; })};
}

Shape Shapes::computePhi(const PHINode& phi) const {
    const auto values =
        make_filter_range(phi.operand_values(), [](const Value* value) { return !isa<PoisonValue>(value); });
    if (divergence_.isJoin(phi.getParent()) && !all_equal(values))
        return Shape::varying();
    std::optional<Shape> common;
    for (const Value* incoming : values) {
        if (isa<Instruction>(incoming) && !shapes_.contains(incoming))
            continue;
        if (leftDivergentLoop(incoming, phi.getParent()) || (common && *common != of(incoming)))
            return Shape::varying();
        common = of(incoming);
    }
    return common.value_or(Shape::uniform());
}

/// Temporal divergence: each lane keeps the value of the iteration in which it left.
bool Shapes::leftDivergentLoop(const Value* value, const BasicBlock* user) const {
    const auto* definition = dyn_cast<Instruction>(value);
    const Loop* loop = definition ? order_.loops()[definition->getParent()] : nullptr;
    for (; loop && !loop->contains(user); loop = loop->getParentLoop())
        if (isDivergent(loop))
            return true;
    return false;
}

void Shapes::print(raw_ostream& out) const {
    for (const Loop* loop : order_.loops().getLoopsInPreorder())
        out << "; loop " << loop->getName() << (isDivergent(loop) ? ": divergent\n" : ": uniform\n");
    for (const Instruction& instruction : instructions(order_.function())) {
        if (!instruction.hasName())
            continue;
        const Shape shape = of(&instruction);
        out << "; %" << instruction.getName() << ": ";
        if (shape.isUniform() || shape.isVarying())
            out << (shape.isUniform() ? "uniform\n" : "varying\n");
        else
            out << "stride " << *shape.stride << "\n";
    }
}

} // namespace kiln
