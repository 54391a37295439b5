#include "backends/cpu/group_item.h"

#include "ir/group.h"

using namespace llvm;

namespace kiln {

void boundParameter(Argument& parameter, uint64_t first, uint64_t end) {
    parameter.addAttr(Attribute::NoUndef);
    parameter.addAttr(
        Attribute::get(parameter.getContext(), Attribute::Range, ConstantRange(APInt(32, first), APInt(32, end))));
}

std::array<Value*, 3> localIndices(IRBuilderBase& builder, Value* flat, const GroupShape& group) {
    std::array<Value*, 3> indices = {};
    uint32_t left = group.itemCount();
    for (auto [index, size] : zip_equal(indices, group.size)) {
        left /= size;
        Value* divisor = ConstantInt::get(flat->getType(), size);
        index = left == 1 ? flat : builder.CreateURem(flat, divisor);
        flat = left == 1 ? Constant::getNullValue(flat->getType()) : builder.CreateUDiv(flat, divisor);
    }
    return indices;
}

GroupItem makeGroupItem(Function& item, const Signature& signature) {
    const unsigned rank = signature.rank;
    const GroupShape& group = signature.group;
    IRBuilder<> builder(&*item.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    SmallVector<Type*> types(rank + 1, builder.getInt32Ty());
    append_range(types, item.getFunctionType()->params());
    types.append(rank, builder.getInt32Ty());
    Function* function = Function::Create(FunctionType::get(builder.getVoidTy(), types, false), item.getLinkage(),
                                          "kiln.group.item", item.getParent());
    function->addFnAttrs(AttrBuilder(item.getContext(), item.getAttributes().getFnAttrs()));
    function->splice(function->begin(), &item);

    const GroupItem result = {function, rank};
    const auto count = [&](unsigned axis) { return function->getArg(types.size() - rank + axis); };
    for (auto [slot, parameter] : zip(drop_begin(item.args(), rank), drop_begin(function->args(), 2 * rank + 1))) {
        AttrBuilder facts(item.getContext(), slot.getAttributes());
        parameter.addAttrs(facts);
        slot.replaceAllUsesWith(&parameter);
    }
    boundParameter(*result.flat(), 0, group.itemCount());
    for (unsigned axis = 0; axis < rank; axis++) {
        const uint32_t size = group.size.at(axis);
        boundParameter(*function->getArg(axis), 0, INT32_MAX / size);
        boundParameter(*result.local(axis), 0, size);
        boundParameter(*count(axis), 1, uint64_t{INT32_MAX} / size + 1);
        Value* first = builder.CreateMul(function->getArg(axis), builder.getInt32(size), "", true, true);
        item.getArg(axis)->replaceAllUsesWith(builder.CreateAdd(first, result.local(axis), "", true, true));
    }
    item.eraseFromParent();

    for (GroupCall* call : findGroupCalls(*function)) {
        switch (call->operation()) {
        case GroupOperation::LocalIndex: call->replaceAllUsesWith(result.local(call->axis())); break;
        case GroupOperation::FlatLocalIndex: call->replaceAllUsesWith(result.flat()); break;
        case GroupOperation::GroupIndex: call->replaceAllUsesWith(function->getArg(call->axis())); break;
        case GroupOperation::GroupCount: call->replaceAllUsesWith(count(call->axis())); break;
        default: continue;
        }
        call->eraseFromParent();
    }
    return result;
}

Function& guardWholeBox(Function& guard, unsigned first, ArrayRef<uint32_t> extent) {
    ValueToValueMapTy bounds;
    for (const auto [axis, size] : enumerate(extent)) {
        Argument *least = guard.getArg(2 * (first + axis)), *most = std::next(least);
        bounds[least] = ConstantInt::get(least->getType(), 0);
        bounds[most] = ConstantInt::get(most->getType(), size - 1);
    }
    Function* whole = CloneFunction(&guard, bounds);
    guard.eraseFromParent();
    return *whole;
}

std::optional<bool> constantAnswer(const Function& guard) {
    const auto* answer = dyn_cast<ConstantInt>(cast<ReturnInst>(guard.back().getTerminator())->getReturnValue());
    return answer ? std::optional(answer->isOne()) : std::nullopt;
}

} // namespace kiln
