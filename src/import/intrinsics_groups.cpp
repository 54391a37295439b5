#include "import/intrinsics.h"
#include "import/objects.h"
#include "ir/group.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln::import {
namespace {

constexpr uint64_t indexEnd = INT32_MAX;

Value* inRange(CallInst* call, uint64_t first, uint64_t end) {
    call->addRetAttr(Attribute::NoUndef);
    call->addRangeRetAttr(ConstantRange(APInt(32, first), APInt(32, end)));
    return call;
}

Value* localIndex(IRBuilder<>& ir, const GroupShape& group, unsigned axis) {
    if (group.size.at(axis) == 1)
        return ir.getInt32(0);
    return inRange(GroupCall::create(ir, GroupOperation::LocalIndex, axis), 0, group.size.at(axis));
}

Value* alongAxis(const IntrinsicCall& call, const GroupShape& group, unsigned axis) {
    IRBuilder<>& ir = call.emit.ir;
    const uint64_t mostGroups = indexEnd / group.size.at(axis);
    if (call.is("GroupSize"))
        return ir.getInt32(group.size.at(axis));
    if (call.is("LocalIndex"))
        return localIndex(ir, group, axis);
    if (call.is("GroupIndex"))
        return inRange(GroupCall::create(ir, GroupOperation::GroupIndex, axis), 0, mostGroups);
    if (call.is("GroupCount"))
        return inRange(GroupCall::create(ir, GroupOperation::GroupCount, axis), 1, mostGroups + 1);
    return inRange(Marker{Marker::GlobalIndex, static_cast<int32_t>(axis)}.create(ir, ir.getInt32Ty()), 0, indexEnd);
}

Expansion expandShared(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    const auto marker = [&](Marker::Kind kind, Type* result) {
        return Marker{kind, static_cast<int32_t>(call.argument().size)}.create(emit.ir, result, call.value(0));
    };
    if (call.is("NewShared"))
        return Operand::number(marker(Marker::NewShared, emit.ir.getInt32Ty()));
    if (call.is("SharedLength"))
        return Operand::number(inRange(marker(Marker::SharedLength, emit.ir.getInt32Ty()), 0, indexEnd + 1));
    Value* data = marker(Marker::SharedData, emit.ir.getPtrTy());
    if (call.is("SharedStart"))
        return call.returning(data);
    emit.checkIndex(call.value(1), inRange(marker(Marker::SharedLength, emit.ir.getInt32Ty()), 0, indexEnd + 1));
    return call.returning(elementAt(emit, data, call.value(1), call.argument()));
}

/// Where a subgroup is one item, it has nobody to exchange values with.
Expansion expandSubgroup(const IntrinsicCall& call, const GroupShape& group) {
    IRBuilder<>& ir = call.emit.ir;
    const bool isAlone = group.subgroupSize == 1;
    if (call.is("SubgroupSize"))
        return Operand::number(ir.getInt32(group.subgroupSize));
    if (call.is("Shuffle"))
        return Operand::number(isAlone ? call.value(0)
                                       : GroupCall::create(ir, GroupOperation::Shuffle, 0,
                                                           {ir.CreateFreeze(call.value(0)), call.value(1)}));
    if (call.is("Ballot")) {
        Value* vote = ir.CreateIsNotNull(call.value(0));
        return Operand::number(isAlone ? ir.CreateZExt(vote, ir.getInt32Ty())
                                       : GroupCall::create(ir, GroupOperation::Ballot, 0, vote));
    }
    if (!call.is("SubgroupBarrier"))
        return std::nullopt;
    if (!isAlone)
        GroupCall::create(ir, GroupOperation::SubgroupBarrier);
    return Operand{};
}

} // namespace

Expansion expandGroup(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    const GroupShape& group = emit.unit.group();
    if (!group)
        return emit.refuse(Reason::NoGroup, emit.method.handle, call.method.result);
    if (call.is("Barrier")) {
        GroupCall::create(emit.ir, GroupOperation::Barrier);
        return Operand{};
    }
    if (call.is("FlatLocalIndex"))
        return Operand::number(
            group.itemCount() == group.size[0]
                ? localIndex(emit.ir, group, 0)
                : inRange(GroupCall::create(emit.ir, GroupOperation::FlatLocalIndex), 0, group.itemCount()));
    if (call.method.name.ends_with("Index") || call.is("GroupSize") || call.is("GroupCount"))
        return Operand::number(alongAxis(call, group, cast<ConstantInt>(call.value(0))->getZExtValue()));
    return call.method.arguments.empty() ? expandSubgroup(call, group) : expandShared(call);
}

} // namespace kiln::import
