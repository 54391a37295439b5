#include "backends/cpu/entry_points.h"

#include "backends/cpu/cpu_code.h"
#include "simd/tables.h"
#include "support/error.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace kiln {
namespace {

/// Starts a function that returns a C++ bool.
Function* startEntryPoint(IRBuilder<>& builder, Module& module, StringRef name, ArrayRef<Type*> parameters) {
    auto* type = FunctionType::get(builder.getInt1Ty(), parameters, false);
    Function* function = Function::Create(type, GlobalValue::ExternalLinkage, name, module);
    function->addRetAttr(Attribute::ZExt);
    function->setDoesNotThrow();
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", function));
    return function;
}

Value* loadAt(IRBuilder<>& builder, Type* type, Value* base, size_t offset) {
    return builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset)));
}

Row describeLaunch(IRBuilder<>& builder, Value* launch, const Signature& signature, ArrayRef<Value*> slots) {
    Type* word = builder.getInt64Ty();
    Row row = {builder.GetInsertBlock()->getParent(), builder.getInt64(1), {}};
    for (size_t axis = 0; axis < signature.rank; axis++)
        row.itemCount = builder.CreateMul(
            row.itemCount, loadAt(builder, word, launch, offsetof(kiln_launch, extent) + axis * sizeof(int64_t)));
    Value* regions = loadAt(builder, builder.getPtrTy(), launch, offsetof(kiln_launch, regions));
    for (auto [index, use] : enumerate(signature.regions))
        row.regions.push_back(
            {&use, slots[use.slot],
             loadAt(builder, word, regions, index * sizeof(kiln_region) + offsetof(kiln_region, bytes))});
    return row;
}

void appendSlots(IRBuilder<>& builder, Value* words, ArrayRef<Type*> types, SmallVectorImpl<Value*>& arguments) {
    for (auto [slot, type] : enumerate(types))
        arguments.push_back(loadAt(builder, type, words, slot * sizeof(uint64_t)));
}

} // namespace

void inlineAndDeleteCallee(CallInst& call, bool sharesStack) {
    Function* callee = call.getCalledFunction();
    InlineFunctionInfo info;
    const InlineResult result =
        InlineFunction(call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/sharesStack);
    if (!result.isSuccess())
        throw InternalError(std::string("cannot inline a kernel: ") + result.getFailureReason());
    callee->eraseFromParent();
}

const Region* Row::regionOf(const Value* pointer) const {
    const Value* base = getUnderlyingObject(pointer);
    const auto* found = find_if(regions, [&](const Region& region) { return region.address == base; });
    return found == regions.end() ? nullptr : found;
}

Row addRowFunction(StringRef name, Function& gang, const Function& item, const Signature& signature, unsigned width,
                   Lanes lanes) {
    enum Parameter { Launch, Begin, End, Y, Z, Fault, Scratch };
    const unsigned rank = signature.rank;
    LLVMContext& context = gang.getContext();
    IRBuilder<> builder(context);
    Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty();
    Function* row =
        startEntryPoint(builder, *gang.getParent(), name, {pointer, word, word, word, word, pointer, pointer});
    row->addParamAttr(Fault, Attribute::NoAlias);
    row->addParamAttr(Scratch, Attribute::NoAlias);

    Type* indexType = item.getArg(0)->getType();
    const ConstantRange indices(APInt(64, 0), APInt::getOneBitSet(64, indexType->getIntegerBitWidth() - 1));
    auto index = [&](unsigned parameter) {
        row->addParamAttr(parameter, Attribute::get(context, Attribute::Range, indices));
        return builder.CreateTrunc(row->getArg(parameter), indexType);
    };
    Value *begin = index(Begin), *end = index(End);
    SmallVector<Value*> arguments = {begin, index(Y), index(Z)};
    arguments.truncate(rank);
    Value* slots = loadAt(builder, pointer, row->getArg(Launch), offsetof(kiln_launch, arguments));
    appendSlots(builder, slots, item.getFunctionType()->params().drop_front(rank), arguments);
    const Row result = describeLaunch(builder, row->getArg(Launch), signature, ArrayRef(arguments).drop_front(rank));
    arguments.append({row->getArg(Fault), row->getArg(Scratch)});

    BasicBlock* entry = builder.GetInsertBlock();
    BasicBlock* step = BasicBlock::Create(context, "gang", row);
    BasicBlock* next = BasicBlock::Create(context, "next", row);
    BasicBlock* done = BasicBlock::Create(context, "done", row);
    builder.CreateBr(step);

    builder.SetInsertPoint(step);
    PHINode* x = builder.CreatePHI(indexType, 2, "x");
    arguments[0] = x;
    Value* count = ConstantInt::get(indexType, width);
    if (lanes == Lanes::Counted) {
        if (width > 1)
            count = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateNUWSub(end, x), count);
        arguments.push_back(builder.CreateTrunc(count, builder.getInt32Ty()));
    }
    CallInst* passed = builder.CreateCall(&gang, arguments);
    builder.CreateCondBr(passed, next, done);

    builder.SetInsertPoint(next);
    Value* following = builder.CreateAdd(x, count, "", /*HasNUW=*/true, /*HasNSW=*/true);
    builder.CreateCondBr(builder.CreateICmpULT(following, end), step, done);
    x->addIncoming(begin, entry);
    x->addIncoming(following, next);

    builder.SetInsertPoint(done);
    builder.CreateRet(passed);
    const bool isInlined = !gang.hasFnAttribute(Attribute::NoInline);
    if (isInlined)
        inlineAndDeleteCallee(*passed);
    hoistTables(isInlined ? *row : gang);
    return result;
}

void addGuardFunction(Function& guard, unsigned rank) {
    IRBuilder<> builder(guard.getContext());
    Function* entry = startEntryPoint(builder, *guard.getParent(), guardName, {builder.getPtrTy(), builder.getPtrTy()});
    SmallVector<Value*> arguments;
    for (unsigned axis = 0; axis < rank; axis++)
        for (const size_t corner : {offsetof(Box, first), offsetof(Box, last)})
            arguments.push_back(
                loadAt(builder, guard.getArg(0)->getType(), entry->getArg(1), corner + axis * sizeof(int64_t)));
    appendSlots(builder, entry->getArg(0), guard.getFunctionType()->params().drop_front(2 * rank), arguments);
    CallInst* holds = builder.CreateCall(&guard, arguments);
    builder.CreateRet(holds);
    inlineAndDeleteCallee(*holds);
}

} // namespace kiln
