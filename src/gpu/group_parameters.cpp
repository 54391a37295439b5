#include "gpu/group_parameters.h"

#include "ir/group.h"
#include "ir/positions.h"

using namespace llvm;

namespace kiln {
namespace {

/// Moves the body and the slots to a function that has `indices` i32 in front of them.
Function& withIndices(Function& item, unsigned indices, unsigned slots) {
    LLVMContext& context = item.getContext();
    SmallVector<Type*> types(indices, Type::getInt32Ty(context));
    append_range(types, item.getFunctionType()->params().take_back(slots));
    Function& moved = *Function::Create(FunctionType::get(item.getReturnType(), types, false), item.getLinkage(), "",
                                        item.getParent());
    moved.takeName(&item);
    moved.addFnAttrs(AttrBuilder(context, item.getAttributes().getFnAttrs()));
    moved.splice(moved.begin(), &item);
    for (unsigned index = 0; index < indices; index++) {
        moved.addParamAttr(index, Attribute::NoUndef);
        moved.addParamAttr(index, Attribute::get(context, Attribute::Range,
                                                 ConstantRange(APInt(32, 0), APInt::getSignedMinValue(32))));
    }
    for (auto [slot, copy] :
         zip_equal(drop_begin(item.args(), item.arg_size() - slots), drop_begin(moved.args(), indices))) {
        moved.addParamAttrs(copy.getArgNo(), AttrBuilder(context, slot.getAttributes()));
        slot.replaceAllUsesWith(&copy);
    }
    return moved;
}

} // namespace

Function& makeGroupParameters(Function& item, const Signature& signature) {
    const unsigned rank = signature.rank;
    Function& result = withIndices(item, 2 * rank + 1, signature.slotCount);
    IRBuilder<> builder(item.getContext());
    builder.SetInsertPointPastAllocas(&result);
    Value* flat = result.getArg(rank);
    SmallVector<Value*, 3> groups, locals, counts;
    for (unsigned axis = 0; axis < rank; axis++) {
        groups.push_back(result.getArg(axis));
        locals.push_back(emitLocalIndex(builder, flat, signature.group, axis));
        counts.push_back(result.getArg(rank + 1 + axis));
        item.getArg(axis)->replaceAllUsesWith(
            emitGlobalIndex(builder, groups.back(), locals.back(), signature.group.size.at(axis)));
    }
    replacePositionCalls(result, groups, flat, locals, counts);
    item.eraseFromParent();
    return result;
}

Function& removeGroupParameters(Function& item, const Signature& signature) {
    const unsigned rank = signature.rank;
    Function& result = withIndices(item, rank, signature.slotCount);
    IRBuilder<> builder(item.getContext());
    builder.SetInsertPointPastAllocas(&result);
    auto replace = [&](unsigned parameter, GroupOperation operation, unsigned axis, uint32_t end) {
        GroupCall* call = GroupCall::create(builder, operation, axis);
        call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, end)));
        item.getArg(parameter)->replaceAllUsesWith(call);
    };
    replace(rank, GroupOperation::FlatLocalIndex, 0, signature.group.itemCount());
    for (unsigned axis = 0; axis < rank; axis++) {
        replace(axis, GroupOperation::GroupIndex, axis, 1U << 31);
        replace(rank + 1 + axis, GroupOperation::GroupCount, axis, 1U << 31);
    }
    item.eraseFromParent();
    return result;
}

} // namespace kiln
