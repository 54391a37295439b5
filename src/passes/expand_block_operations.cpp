#include "passes/expand_block_operations.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace kiln {
namespace {

using SmallestAccess = DenseMap<const Value*, uint64_t>;

uint64_t pieceSize(const MemIntrinsic& operation, const SmallestAccess& smallest) {
    unsigned zeros = computeKnownBits(operation.getLength(), operation.getDataLayout()).countMinTrailingZeros();
    uint64_t bytes = uint64_t{1} << std::min(zeros, 3U);
    for (const Value* operand : operation.args())
        if (operand->getType()->isPointerTy() && isa<AllocaInst>(getUnderlyingObject(operand, 0)))
            bytes = MinAlign(bytes, smallest.lookup(getUnderlyingObject(operand, 0)));
    return bytes;
}

void expand(MemIntrinsic& operation, uint64_t bytes) {
    IRBuilder<> ir(&operation);
    IntegerType* piece = ir.getIntNTy(8 * bytes);
    Value* count = ir.CreateLShr(ir.CreateZExt(operation.getLength(), ir.getInt64Ty()), Log2_64(bytes));
    auto* transfer = dyn_cast<MemTransferInst>(&operation);
    Value* destination = operation.getRawDest();
    Value* backwards = ir.getFalse();
    if (isa<MemMoveInst>(operation)) {
        const Value *to = getUnderlyingObject(destination, 0), *from = getUnderlyingObject(transfer->getRawSource(), 0);
        bool areApart = to != from && isIdentifiedObject(to) && isIdentifiedObject(from) &&
                        (isa<AllocaInst>(to) || isa<AllocaInst>(from));
        if (!areApart)
            backwards = ir.CreateICmpUGT(destination, transfer->getRawSource());
    }

    Instruction* ifAny = SplitBlockAndInsertIfThen(ir.CreateIsNotNull(count), &operation, false);
    auto [body, step] = SplitBlockAndInsertSimpleForLoop(count, ifAny->getIterator());
    ir.SetInsertPoint(body);
    Value* index = ir.CreateSelect(backwards, ir.CreateSub(ir.CreateSub(count, ir.getInt64(1)), step), step);
    Value* value =
        transfer ? ir.CreateAlignedLoad(piece, ir.CreateInBoundsGEP(piece, transfer->getRawSource(), index), Align(1))
                 : ir.CreateMul(ir.CreateZExt(cast<MemSetInst>(operation).getValue(), piece),
                                ir.getInt(APInt::getSplat(8 * bytes, APInt(8, 1))));
    ir.CreateAlignedStore(value, ir.CreateInBoundsGEP(piece, destination, index), Align(1));
    operation.eraseFromParent();
}

} // namespace

bool expandBlockOperations(Function& item, FunctionAnalysisManager& /*analyses*/) {
    SmallestAccess smallest;
    SmallVector<MemIntrinsic*> operations;
    SmallVector<Instruction*> hints;
    for (Instruction& instruction : instructions(item)) {
        if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
            uint64_t& bytes = smallest[getUnderlyingObject(pointer, 0)];
            bytes = MinAlign(bytes, item.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)));
        } else if (auto* operation = dyn_cast<MemIntrinsic>(&instruction)) {
            operations.push_back(operation);
        } else if (instruction.isLifetimeStartOrEnd() || isa<AssumeInst, NoAliasScopeDeclInst>(instruction)) {
            hints.push_back(&instruction);
        }
    }
    for (Instruction* hint : hints)
        hint->eraseFromParent();
    for (MemIntrinsic* operation : operations)
        expand(*operation, pieceSize(*operation, smallest));
    return !operations.empty() || !hints.empty();
}

} // namespace kiln
