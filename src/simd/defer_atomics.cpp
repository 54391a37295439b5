#include "simd/defer_atomics.h"

#include "ir/intrinsics.h"
#include "simd/access_groups.h"
#include "simd/vectorize.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln {
namespace {

/// Additions to further addresses happen at once.
constexpr uint64_t capacity = 4096;

bool isBlindAddition(const Instruction& instruction) {
    const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
    return atomic && atomic->getOperation() == AtomicRMWInst::Add && atomic->use_empty();
}

/// A sparse set (Briggs and Torczon 1993), which needs no clearing: a hash of the address gives a position among the
/// entries, and that counts only if the entry is in use and has this address.
class SumTable {
public:
    static constexpr uint64_t bytes = capacity * (2 * sizeof(uint64_t) + sizeof(uint16_t));

    SumTable(Function& function, Type* type, Value* scratch, uint64_t offset)
        : builder_(&function.getEntryBlock().front()), type_(type), word_(builder_.getInt64Ty()),
          size_(builder_.CreateAlloca(word_)), addresses_(builder_.CreatePtrAdd(scratch, builder_.getInt64(offset))),
          sums_(builder_.CreateConstGEP1_64(word_, addresses_, capacity)),
          positions_(builder_.CreateConstGEP1_64(word_, sums_, capacity)) {
        builder_.CreateStore(builder_.getInt64(0), size_);
    }

    void defer(AtomicRMWInst& atomic) {
        Value* address = atomic.getPointerOperand();
        BasicBlock* start = atomic.getParent();
        BasicBlock* direct = start->splitBasicBlock(&atomic, "full");
        BasicBlock* done = direct->splitBasicBlock(atomic.getNextNode());
        const auto newBlock = [&](const char* name) {
            return BasicBlock::Create(atomic.getContext(), name, atomic.getFunction(), direct);
        };
        BasicBlock* inUse = newBlock("in.use");
        BasicBlock* found = newBlock("found");
        BasicBlock* missing = newBlock("missing");
        BasicBlock* append = newBlock("append");
        MDNode* likely = MDBuilder(atomic.getContext()).createLikelyBranchWeights();

        start->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(start);
        Value* element = builder_.CreateLShr(builder_.CreatePtrToInt(address, word_), Log2(atomic.getAlign()));
        Value* hashed =
            builder_.CreateGEP(builder_.getInt16Ty(), positions_, builder_.CreateAnd(element, capacity - 1));
        Value* position = builder_.CreateZExt(builder_.CreateLoad(builder_.getInt16Ty(), hashed), word_);
        Value* size = builder_.CreateLoad(word_, size_);
        builder_.CreateCondBr(builder_.CreateICmpULT(position, size), inUse, missing, likely);

        builder_.SetInsertPoint(inUse);
        builder_.CreateCondBr(builder_.CreateICmpEQ(loadAddress(position), address), found, missing, likely);

        builder_.SetInsertPoint(found);
        builder_.CreateStore(builder_.CreateAdd(loadSum(position), atomic.getValOperand()), sum(position));
        builder_.CreateBr(done);

        builder_.SetInsertPoint(missing);
        builder_.CreateCondBr(builder_.CreateICmpULT(size, builder_.getInt64(capacity)), append, direct);

        builder_.SetInsertPoint(append);
        builder_.CreateStore(builder_.CreateTrunc(size, builder_.getInt16Ty()), hashed);
        builder_.CreateStore(address, builder_.CreateGEP(word_, addresses_, size));
        builder_.CreateStore(atomic.getValOperand(), sum(size));
        builder_.CreateStore(builder_.CreateAdd(size, builder_.getInt64(1)), size_);
        builder_.CreateBr(done);
    }

    void flushBefore(ReturnInst& exit) {
        builder_.SetInsertPoint(&exit);
        Value* size = builder_.CreateLoad(word_, size_);
        Instruction* inside = SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(size), exit.getIterator(), false);
        const auto [body, position] = SplitBlockAndInsertSimpleForLoop(size, inside->getIterator());
        builder_.SetInsertPoint(body);
        Value* address = loadAddress(position);
        builder_.CreateAtomicRMW(AtomicRMWInst::Add, address, loadSum(position), MaybeAlign(),
                                 AtomicOrdering::SequentiallyConsistent);
    }

    AllocaInst* sizeVariable() const { return size_; }

private:
    Value* sum(Value* position) { return builder_.CreateGEP(type_, sums_, position); }
    Value* loadSum(Value* position) { return builder_.CreateLoad(type_, sum(position)); }

    Value* loadAddress(Value* position) {
        return builder_.CreateLoad(builder_.getPtrTy(), builder_.CreateGEP(word_, addresses_, position));
    }

    IRBuilder<> builder_;
    Type* type_;
    Type* word_;
    AllocaInst* size_;
    Value* addresses_;
    Value* sums_;
    Value* positions_;
};

} // namespace

bool canDeferAtomics(const Function& item) {
    SmallVector<const Value*> targets;
    SmallVector<const Value*> others;
    for (const Instruction& instruction : instructions(item)) {
        if (isBlindAddition(instruction))
            targets.push_back(cast<AtomicRMWInst>(instruction).getPointerOperand());
        else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile())
            others.push_back(getLoadStorePointerOperand(&instruction));
        else if (instruction.mayReadOrWriteMemory() && !isa<CheckCall>(instruction))
            return false;
    }
    return !targets.empty() && all_of(targets, [&](const Value* target) {
        return all_of(others, [&](const Value* other) { return areDistinct(target, other); });
    });
}

uint64_t deferAtomics(Function& function, Value* scratch, uint64_t used) {
    MapVector<Type*, SmallVector<AtomicRMWInst*>> additions;
    SmallVector<ReturnInst*> exits;
    for (Instruction& instruction : instructions(function)) {
        if (isBlindAddition(instruction))
            additions[instruction.getType()].push_back(cast<AtomicRMWInst>(&instruction));
        else if (auto* exit = dyn_cast<ReturnInst>(&instruction))
            exits.push_back(exit);
    }
    for (const auto& [type, atomics] : additions) {
        used = alignTo(used, scratchAlignment);
        SumTable table(function, type, scratch, used);
        used += SumTable::bytes;
        for (AtomicRMWInst* atomic : atomics)
            table.defer(*atomic);
        for (ReturnInst* exit : exits)
            table.flushBefore(*exit);
        DominatorTree dominators(function);
        PromoteMemToReg(table.sizeVariable(), dominators);
    }
    return used;
}

} // namespace kiln
