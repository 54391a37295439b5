#include "import/flow.h"

#include "support/error.h"

using namespace llvm;

namespace kiln::import {
namespace {

/// Of two operands that meet, the one of higher rank can hold both.
unsigned rankOf(const Operand& operand) {
    if (operand.kind != Operand::Number)
        return operand.kind == Operand::Boxed ? 0 : 100;
    return operand.value->getType()->getPrimitiveSizeInBits();
}

bool canMeet(const Operand& operand, const Operand& join) {
    const Type* type = operand.value->getType();
    return type->isFloatingPointTy() == join.value->getType()->isFloatingPointTy() &&
           (operand.kind == Operand::Struct) == (join.kind == Operand::Struct) &&
           !(join.kind == Operand::Reference && type->isIntegerTy(32));
}

} // namespace

Flow::Flow(Values& values, const il::Code& code, const std::vector<clr::Clause>& clauses, Widenings& widenings)
    : values_(values), predecessors_(code.size() + 1), inLoop_(code.size()), widenings_(widenings) {
    predecessors_[0] = 1;
    for (const clr::Clause& clause : clauses)
        for (uint32_t offset : {clause.handlerBegin, clause.filterBegin})
            predecessors_[il::indexAt(code, offset)] += offset != 0;
    for (const il::Instruction& instruction : code)
        for (uint32_t target : instruction.targets)
            predecessors_[target]++;
    for (uint32_t i = 0; i < code.size(); i++)
        if (code[i].fallsThrough() && (predecessors_[i + 1] || !code[i].targets.empty()))
            predecessors_[i + 1]++;

    auto loopStart = static_cast<uint32_t>(code.size());
    for (auto i = static_cast<uint32_t>(code.size()); i-- > 0;) {
        for (uint32_t target : code[i].targets)
            loopStart = std::min(loopStart, target);
        inLoop_[i] = loopStart <= i;
    }
}

BasicBlock* Flow::edgeTo(uint32_t index, const Stack& stack) {
    Block& block = blocks_[index];
    if (!block.head) {
        block.head = values_.newBlock();
        unread_.insert(index);
    }
    if (stack.empty())
        return block.head;

    Edge edge{values_.newBlock(), stack};
    BranchInst::Create(block.head, edge.from)->setDebugLoc(values_.ir.getCurrentDebugLocation());
    if (block.joined) {
        connect(edge, *block.joined);
        widen(index, stack);
    } else {
        block.early.push_back(edge);
    }
    return edge.from;
}

void Flow::widen(uint32_t index, const Stack& late) {
    for (auto [depth, operand, join] : enumerate(late, blocks_[index].joined.value())) {
        const bool isWider = rankOf(operand) > rankOf(join);
        const bool isOtherType = join.kind != Operand::Struct && join.type && join.type != operand.type;
        if (!isWider && (!isOtherType || isa<Constant>(operand.value)))
            continue;
        const Operand& widest = isWider ? operand : join;
        widenings_[{index, depth}] = widest.value->getType();
        hasWidened_ = true;
    }
}

std::optional<uint32_t> Flow::next(Stack& stack) {
    if (unread_.empty())
        return std::nullopt;
    uint32_t index = unread_.extract(unread_.begin()).value();
    Block& block = blocks_[index];
    values_.ir.SetInsertPoint(block.head);

    // With one way in, constants on the stack stay constants.
    if (block.early.size() == 1 && (predecessors_[index] == 1 || !inLoop_[index])) {
        stack = block.early[0].stack;
        block.joined.emplace();
        return index;
    }
    stack.clear();
    for (size_t depth = 0; !block.early.empty() && depth < block.early[0].stack.size(); depth++)
        stack.push_back(joinAt(index, depth));
    for (const Edge& edge : block.early)
        connect(edge, stack);
    block.joined = stack;
    return index;
}

Operand Flow::joinAt(uint32_t index, size_t depth) {
    const Block& block = blocks_[index];
    Operand widest = block.early[0].stack[depth];
    SmallPtrSet<const clr::Type*, 2> types;
    for (const Edge& edge : block.early) {
        const Operand& operand = edge.stack.at(depth);
        if (rankOf(operand) > rankOf(widest))
            widest = operand;
        if (!isa<Constant>(operand.value))
            types.insert(operand.type);
    }
    if (widest.kind == Operand::Struct)
        return {Operand::Struct, values_.temporary(widest.type->size), widest.type};
    if (widest.kind == Operand::Boxed)
        widest = Operand::reference(values_.ir.getInt64(0), nullptr);
    if (auto widened = widenings_.find({index, depth}); widened != widenings_.end()) {
        Type* type = widened->second;
        const Operand late{type->isPointerTy() ? Operand::Pointer : Operand::Number, PoisonValue::get(type)};
        widest = rankOf(late) > rankOf(widest) ? late : widest;
        types.clear();
    }
    Operand joined{widest.kind, values_.ir.CreatePHI(widest.value->getType(), 2),
                   types.size() == 1 ? *types.begin() : nullptr};
    // As in `a?.GetType() == b`.
    auto hasClassId = [&](const Edge& edge) { return edge.stack[depth].classId != nullptr; };
    auto isNull = [&](const Edge& edge) { return isa<Constant>(edge.stack[depth].value); };
    if (any_of(block.early, hasClassId) &&
        all_of(block.early, [&](const Edge& edge) { return hasClassId(edge) || isNull(edge); }))
        joined.classId = values_.ir.CreatePHI(values_.ir.getInt32Ty(), 2);
    return joined;
}

void Flow::connect(const Edge& edge, const Stack& joined) {
    if (edge.stack.size() != joined.size())
        throw InternalError("the evaluation stacks differ where two paths of the IL meet");
    IRBuilder<>& ir = values_.ir;
    IRBuilderBase::InsertPointGuard restore(ir);
    ir.SetInsertPoint(edge.from->getTerminator());
    for (auto [operand, join] : zip(edge.stack, joined)) {
        Type* type = join.value->getType();
        if (!canMeet(operand, join))
            throw InternalError("the evaluation stacks hold different kinds of value where two paths of the IL meet");
        auto converted = [&] {
            if (join.kind == Operand::Reference)
                return values_.asReference(operand);
            if (join.kind == Operand::Pointer)
                return values_.asPointer(operand);
            return type->isIntegerTy() ? ir.CreateSExtOrTrunc(values_.asNumber(operand), type)
                                       : ir.CreateFPCast(operand.value, type);
        };
        if (join.classId && !operand.classId && !isa<Constant>(operand.value))
            throw InternalError("a Type is carried round a loop on the evaluation stack");
        if (join.classId)
            cast<PHINode>(join.classId)->addIncoming(operand.classId ? operand.classId : ir.getInt32(0), edge.from);
        if (join.kind != Operand::Struct)
            cast<PHINode>(join.value)->addIncoming(converted(), edge.from);
        else if (join.value != operand.value)
            values_.copy(join.value, operand.value, *join.type);
    }
}

} // namespace kiln::import
