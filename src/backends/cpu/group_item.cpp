#include "backends/cpu/group_item.h"

#include "ir/positions.h"

using namespace llvm;

namespace kiln {

void boundParameter(Argument& parameter, uint64_t first, uint64_t end) {
    parameter.addAttr(Attribute::NoUndef);
    parameter.addAttr(
        Attribute::get(parameter.getContext(), Attribute::Range, ConstantRange(APInt(32, first), APInt(32, end))));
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
    for (auto [slot, parameter] : zip(drop_begin(item.args(), rank), drop_begin(function->args(), 2 * rank + 1))) {
        AttrBuilder facts(item.getContext(), slot.getAttributes());
        parameter.addAttrs(facts);
        slot.replaceAllUsesWith(&parameter);
    }
    boundParameter(*result.flat(), 0, group.itemCount());
    SmallVector<Value*, 3> groups, locals, counts;
    for (unsigned axis = 0; axis < rank; axis++) {
        const uint32_t size = group.size.at(axis);
        Argument *index = function->getArg(axis), *count = function->getArg(types.size() - rank + axis);
        boundParameter(*index, 0, INT32_MAX / size);
        boundParameter(*result.local(axis), 0, size);
        boundParameter(*count, 1, uint64_t{INT32_MAX} / size + 1);
        item.getArg(axis)->replaceAllUsesWith(emitGlobalIndex(builder, index, result.local(axis), size));
        groups.push_back(index);
        locals.push_back(result.local(axis));
        counts.push_back(count);
    }
    item.eraseFromParent();
    replacePositionCalls(*function, groups, result.flat(), locals, counts);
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
