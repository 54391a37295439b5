#include "backends/cuda/codegen/fault_exits.h"

#include "backends/cuda/entry_layout.h"
#include "ir/accesses.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

static_assert(std::extent_v<decltype(kiln_fault::words)> == maxFaultWords);

void emitExit(IRBuilderBase& builder) {
    builder.CreateIntrinsic(Intrinsic::nvvm_exit, {});
    builder.CreateUnreachable();
}

/// What this launch's failing threads put into the claim. It is never zero.
Value* emitMark(IRBuilderBase& builder) {
    Value* tag = builder.GetInsertBlock()->getParent()->getArg(LaunchTag);
    return builder.CreateOr(builder.CreateTrunc(tag, builder.getInt32Ty()), 1U << 31);
}

/// Repeats a conversion in the cold block, so that the hot path neither makes nor holds the 64-bit value.
Value* convertedHere(IRBuilderBase& builder, Value* word) {
    auto* conversion = dyn_cast<CastInst>(word);
    if (!conversion)
        return word;
    return builder.CreateCast(conversion->getOpcode(), convertedHere(builder, conversion->getOperand(0)),
                              word->getType());
}

void emitReport(IRBuilderBase& builder, CheckCall& check, unsigned rank) {
    Function& entry = *check.getFunction();
    auto store = [&](Value* value, size_t offset) {
        builder.CreateStore(value,
                            builder.CreateConstGEP1_64(builder.getInt8Ty(), entry.getArg(FaultReportAddress), offset));
    };
    constexpr size_t fault = offsetof(FaultReport, fault);
    store(builder.getInt32(1), offsetof(FaultReport, failed));
    store(entry.getArg(LaunchTag), offsetof(FaultReport, tag));
    store(check.site(), fault + offsetof(kiln_fault, site));
    SmallVector<Value*> words(check.words());
    for (unsigned axis : reverse(seq(rank)))
        store(convertedHere(builder, words.pop_back_val()),
              fault + offsetof(kiln_fault, index) + axis * sizeof(int64_t));
    for (auto [position, word] : enumerate(words))
        store(convertedHere(builder, word), fault + offsetof(kiln_fault, words) + position * sizeof(uint64_t));
}

void lowerCheck(CheckCall& check, unsigned rank) {
    Function& entry = *check.getFunction();
    LLVMContext& context = entry.getContext();
    auto* failed = BasicBlock::Create(context, "failed", &entry);
    auto* first = BasicBlock::Create(context, "first", &entry);
    auto* leave = BasicBlock::Create(context, "leave", &entry);

    IRBuilder<> builder(failed);
    Value* taken = builder.CreateAtomicRMW(AtomicRMWInst::Xchg, entry.getArg(FaultClaim), emitMark(builder), {},
                                           AtomicOrdering::Monotonic, context.getOrInsertSyncScopeID("device"));
    builder.CreateCondBr(builder.CreateIsNull(taken), first, leave);
    builder.SetInsertPoint(first);
    emitReport(builder, check, rank);
    builder.CreateBr(leave);
    builder.SetInsertPoint(leave);
    emitExit(builder);

    BasicBlock* before = check.getParent();
    BasicBlock* passed = before->splitBasicBlock(&check, "passed");
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    builder.CreateCondBr(check.ok(), passed, failed, MDBuilder(context).createLikelyBranchWeights());
    check.eraseFromParent();
}

} // namespace

Value* emitLaunchHasFailed(IRBuilderBase& builder) {
    Value* address = builder.GetInsertBlock()->getParent()->getArg(FaultClaim);
    LoadInst* claim = builder.CreateAlignedLoad(builder.getInt32Ty(), address, Align(sizeof(uint32_t)));
    claim->setAtomic(AtomicOrdering::Monotonic, builder.getContext().getOrInsertSyncScopeID("device"));
    return builder.CreateICmpEQ(claim, emitMark(builder));
}

bool lowerChecks(Function& entry, unsigned rank) {
    SmallVector<CheckCall*> checks = checksOf(entry);
    for (CheckCall* check : reverse(checks))
        lowerCheck(*check, rank);
    return !checks.empty();
}

} // namespace kiln::cuda
