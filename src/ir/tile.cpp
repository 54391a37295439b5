#include "ir/tile.h"

#include "ir/intrinsics.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr std::array<StringLiteral, 7> operationNames = {"kiln.tile.offered", "kiln.tile.even", "kiln.tile.row",
                                                         "kiln.tile.column",  "kiln.tile.put",  "kiln.tile.take",
                                                         "kiln.tile.multiply"};

Function* declare(IRBuilderBase& builder, TileOperation operation, ArrayRef<Type*> parameters) {
    using enum TileOperation;
    Module& module = *builder.GetInsertBlock()->getModule();
    const StringRef name = operationNames.at(static_cast<size_t>(operation));
    if (operation < Put)
        return declarePure(module, name, operation < Row ? builder.getInt1Ty() : builder.getInt32Ty(), parameters);

    auto* type = FunctionType::get(operation == Take ? builder.getFloatTy() : builder.getVoidTy(), parameters, false);
    auto* function = cast<Function>(module.getOrInsertFunction(name, type).getCallee());
    function->setMemoryEffects(MemoryEffects::inaccessibleMemOnly() | MemoryEffects::argMemOnly(ModRefInfo::Ref));
    function->setConvergent();
    function->setDoesNotThrow();
    function->setWillReturn();
    function->addFnAttr(Attribute::NoMerge);
    builder.GetInsertBlock()->getParent()->setConvergent();
    return function;
}

} // namespace

TileCall* TileCall::create(IRBuilderBase& builder, TileOperation operation, ArrayRef<Value*> arguments) {
    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    CallInst* call = builder.CreateCall(declare(builder, operation, types), arguments);
    // The device adds in an order of its own, which Verify must allow for.
    if (operation == TileOperation::Take)
        call->setHasAllowReassoc(true);
    return cast<TileCall>(call);
}

TileOperation TileCall::operation() const {
    return static_cast<TileOperation>(find(operationNames, calleeName(this)) - operationNames.begin());
}

bool TileCall::classof(const Value* value) {
    return is_contained(operationNames, calleeName(value));
}

SmallVector<TileCall*> findTileCalls(Function& function, TileOperation operation) {
    SmallVector<TileCall*> found;
    for (Instruction& instruction : instructions(function))
        if (auto* call = dyn_cast<TileCall>(&instruction); call && call->operation() == operation)
            found.push_back(call);
    return found;
}

} // namespace kiln
