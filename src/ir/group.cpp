#include "ir/group.h"

#include "ir/intrinsics.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral sharedPrefix = "kiln.shared.";

/// Those that end in a dot take an axis.
constexpr std::array<StringLiteral, 8> operationNames = {
    "kiln.group.local.",  "kiln.group.flat",       "kiln.group.index.",     "kiln.group.count.",
    "kiln.group.barrier", "kiln.subgroup.barrier", "kiln.subgroup.shuffle", "kiln.subgroup.ballot"};

std::optional<GroupOperation> operationOf(const Value* value) {
    const auto* found = find(operationNames, calleeName(value).rtrim("012"));
    if (found == operationNames.end())
        return std::nullopt;
    return static_cast<GroupOperation>(found - operationNames.begin());
}

Function* declareConvergent(Module& module, StringRef name, FunctionType* type) {
    auto* function = cast<Function>(module.getOrInsertFunction(name, type).getCallee());
    function->setConvergent();
    function->setDoesNotThrow();
    function->setWillReturn();
    function->setDoesNotFreeMemory();
    function->addFnAttr(Attribute::NoMerge);
    // Without an effect of their own, two exchanges that different lanes take part in might be taken for one.
    if (!type->getReturnType()->isVoidTy())
        function->setOnlyAccessesInaccessibleMemory();
    return function;
}

} // namespace

GroupCall* GroupCall::create(IRBuilderBase& builder, GroupOperation operation, unsigned axis,
                             ArrayRef<Value*> arguments) {
    Function& caller = *builder.GetInsertBlock()->getParent();
    std::string name = operationNames.at(static_cast<size_t>(operation)).str();
    if (name.ends_with('.'))
        name += std::to_string(axis);
    if (operation < GroupOperation::Barrier)
        return cast<GroupCall>(builder.CreateCall(declarePure(*caller.getParent(), name, builder.getInt32Ty(), {})));

    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    auto* type = FunctionType::get(arguments.empty() ? builder.getVoidTy() : builder.getInt32Ty(), types, false);
    caller.setConvergent();
    return cast<GroupCall>(builder.CreateCall(declareConvergent(*caller.getParent(), name, type), arguments));
}

GroupOperation GroupCall::operation() const {
    return operationOf(this).value();
}

unsigned GroupCall::axis() const {
    const char last = calleeName(this).back();
    return isDigit(last) ? last - '0' : 0;
}

bool GroupCall::classof(const Value* value) {
    return operationOf(value).has_value();
}

bool isGroupCall(const Value* value, GroupOperation operation) {
    return operationOf(value) == operation;
}

SmallVector<GroupCall*> findGroupCalls(Function& function, std::optional<GroupOperation> operation) {
    SmallVector<GroupCall*> found;
    for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<GroupCall>(&instruction); call && (!operation || call->operation() == operation))
            found.push_back(call);
    return found;
}

GlobalVariable* declareSharedArray(Module& module, uint32_t offset, uint32_t bytes) {
    GlobalVariable* global = module.getOrInsertGlobal((sharedPrefix + Twine(offset)).str(),
                                                      ArrayType::get(Type::getInt8Ty(module.getContext()), bytes));
    global->setAlignment(Align(sharedAlignment));
    return global;
}

SmallVector<SharedArray> sharedArrays(Module& module) {
    SmallVector<SharedArray> arrays;
    for (GlobalVariable& global : module.globals()) {
        uint32_t offset = 0;
        if (StringRef name = global.getName(); name.consume_front(sharedPrefix) && !name.getAsInteger(10, offset))
            arrays.push_back({&global, offset});
    }
    sort(arrays, [](const SharedArray& left, const SharedArray& right) { return left.offset < right.offset; });
    return arrays;
}

void placeSharedArrays(Module& module, Value* block) {
    IRBuilder<> builder(module.getContext());
    if (auto* instruction = dyn_cast<Instruction>(block))
        builder.SetInsertPoint(instruction->getInsertionPointAfterDef().value());
    else if (auto* argument = dyn_cast<Argument>(block))
        builder.SetInsertPointPastAllocas(argument->getParent());
    for (auto [global, offset] : sharedArrays(module)) {
        if (!isa<Constant>(block))
            convertUsersOfConstantsToInstructions({global});
        global->removeDeadConstantUsers();
        global->replaceAllUsesWith(builder.CreateInBoundsPtrAdd(block, builder.getInt64(offset)));
        global->eraseFromParent();
    }
}

} // namespace kiln
