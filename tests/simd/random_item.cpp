#include "random_item.h"

#include "ir/intrinsics.h"
#include "ir/item.h"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <random>

using namespace llvm;

namespace kiln::testing {
namespace {

constexpr unsigned variableCount = 6;
constexpr unsigned privateBytes = 64;

class Generator : IRBuilder<> {
public:
    Generator(Module& module, unsigned seed) : IRBuilder(module.getContext()), random_(seed) {
        Type* word = getInt32Ty();
        item_ = Function::Create(
            FunctionType::get(getVoidTy(), {word, word, word, getPtrTy(), getPtrTy(), getPtrTy()}, false),
            GlobalValue::ExternalLinkage, itemName, module);
        item_->addParamAttr(3, Attribute::NoAlias);
        item_->addParamAttr(4, Attribute::NoAlias);
    }

    Function& run() {
        SetInsertPoint(newBlock());
        for (const unsigned index : seq(variableCount))
            variables_.push_back(newVariable(item_->getArg(index % 3)));
        for (AllocaInst*& array : arrays_) {
            array = CreateAlloca(ArrayType::get(getInt64Ty(), privateBytes / 8));
            for (const unsigned index : seq(privateBytes / 8))
                CreateStore(getInt64(index), CreateConstGEP1_32(getInt64Ty(), array, index));
        }
        for (unsigned count = 2 + below(14); count > 0; --count)
            blocks_.push_back(newBlock());
        CreateBr(blocks_.front());

        for (const auto [index, block] : enumerate(blocks_)) {
            SetInsertPoint(block);
            for (unsigned count = below(4); count > 0; --count)
                statement();
            if (block != blocks_.back())
                terminator(index);
        }
        for (const auto [index, variable] : enumerate(variables_))
            CreateStore(CreateLoad(getInt32Ty(), variable), cell(getInt32Ty(), 0, variableCount, index));
        CreateRetVoid();

        EliminateUnreachableBlocks(*item_);
        DominatorTree dominators(*item_);
        PromoteMemToReg(promotable_, dominators);
        return *item_;
    }

private:
    unsigned below(unsigned limit) { return random_() % limit; }
    BasicBlock* newBlock() { return BasicBlock::Create(Context, "", item_); }
    Value* x() const { return item_->getArg(0); }
    Value* small() { return getInt32(below(9) - 3); }
    Value* uniform() { return below(2) ? item_->getArg(1 + below(2)) : small(); }
    Type* someInteger() { return getIntNTy(8 << below(4)); }

    AllocaInst* newVariable(Value* initial) {
        IRBuilder<> entry(&item_->getEntryBlock(), item_->getEntryBlock().begin());
        promotable_.push_back(entry.CreateAlloca(getInt32Ty()));
        entry.CreateStore(initial, promotable_.back());
        return promotable_.back();
    }

    Value* value() { return below(4) ? CreateLoad(getInt32Ty(), variables_[below(variableCount)]) : uniform(); }

    Value* compare(Value* left, Value* right) {
        return CreateICmp(static_cast<CmpInst::Predicate>(CmpInst::FIRST_ICMP_PREDICATE + below(10)), left, right);
    }

    Value* condition() {
        switch (below(5)) {
        case 0: return compare(item_->getArg(1), uniform());
        case 1: return compare(x(), getInt32(below(maxItems)));
        case 2: return CreateIsNull(CreateAnd(value(), 1 + below(7)));
        default: return compare(value(), value());
        }
    }

    /// Mostly consecutive in x, but for edges and wrapping.
    Value* index(unsigned depth) {
        if (depth == 0)
            return below(5) ? x() : value();
        Value* inner = index(depth - 1);
        Value* limit = CreateAdd(uniform(), getInt32(20 + below(200)));
        constexpr std::array limits = {Intrinsic::smin, Intrinsic::smax, Intrinsic::umin, Intrinsic::umax};
        switch (below(10)) {
        case 0: return CreateMul(inner, uniform());
        case 1: return CreateSub(limit, inner);
        case 2: return CreateBinaryIntrinsic(limits.at(below(4)), inner, limit);
        case 3: return CreateSelect(compare(inner, limit), inner, uniform());
        case 4: return CreateBinOp(divisionOpcode(), inner, limit);
        case 5: return CreateAnd(CreateAdd(inner, getInt32(below(256))), 255);
        case 6:
            return CreateIntCast(CreateTrunc(CreateAdd(inner, getInt32((below(3) << 15) - 90)), getInt16Ty()),
                                 getInt32Ty(), below(2));
        case 7: return CreateAShr(CreateShl(inner, 2), 2);
        default: return CreateAdd(inner, getInt32(below(80) - 40));
        }
    }

    Instruction::BinaryOps divisionOpcode() {
        constexpr std::array opcodes = {Instruction::SDiv, Instruction::UDiv, Instruction::SRem, Instruction::URem};
        return opcodes.at(below(4));
    }

    void assign(Value* result) {
        if (result->getType()->isIntegerTy(64))
            result = CreateXor(result, CreateLShr(result, 32));
        CreateStore(CreateSExtOrTrunc(result, getInt32Ty()), variables_[below(variableCount)]);
    }

    void onlyIf(Value* condition, function_ref<void()> body) {
        BasicBlock* inside = newBlock();
        BasicBlock* after = newBlock();
        CreateCondBr(condition, inside, after);
        SetInsertPoint(inside);
        body();
        CreateBr(after);
        SetInsertPoint(after);
    }

    /// Reads fields of an array of structs that touches the start or the end of the input.
    void readInput() {
        Type* type = someInteger();
        const unsigned size = type->getIntegerBitWidth() / 8;
        const unsigned fields = size < 4 && below(3) == 0 ? 4 * (1 + below(3)) : 1 + below(2) * below(6);
        const unsigned length = below(2) ? maxItems : 128;
        Value* start =
            CreateConstGEP1_32(getInt8Ty(), item_->getArg(3), below(2) * (inputBytes - length * fields * size));
        Value* position = index(below(2) * below(4));
        const auto read = [&] {
            Value* wide = below(2) ? CreateZExt(position, getInt64Ty(), "", true) : CreateSExt(position, getInt64Ty());
            if (below(4) == 0)
                wide = CreateAnd(wide, 0xffff);
            Value* element = CreateGEP(ArrayType::get(type, fields), start, wide);
            for (unsigned count = 1 + below(fields); count > 0; --count)
                assign(CreateLoad(type, CreateConstGEP1_32(type, element, below(fields))));
        };
        Value* inBounds = CreateICmpULT(position, getInt32(length));
        if (position == x() && length == maxItems) {
            read();
        } else if (below(8) == 0) {
            CheckCall::create(*this, inBounds, getInt32(sites_++), CreateSExt(position, getInt64Ty()));
            read();
        } else {
            onlyIf(inBounds, read);
        }
    }

    /// Reads somewhere in the item's own row of the input.
    void readRow() {
        Value* row = CreateGEP(ArrayType::get(getInt32Ty(), 8), item_->getArg(3), CreateZExt(x(), getInt64Ty()));
        assign(CreateLoad(getInt32Ty(), CreateGEP(getInt32Ty(), row, CreateZExt(CreateAnd(value(), 7), getInt64Ty()))));
    }

    /// Sums a row of run-time length several times, which the vectoriser caches.
    void readRowRepeatedly() {
        Value* length = CreateAdd(CreateAnd(uniform(), 3), getInt32(below(2) ? 2 : 130));
        Value* row = CreateMul(x(), CreateAnd(length, 15));
        AllocaInst* sum = newVariable(getInt32(0));
        repeat(getInt32(3), [&](Value* pass) {
            repeat(length, [&](Value* column) {
                Value* address = CreateGEP(getInt32Ty(), item_->getArg(3), CreateAdd(row, column));
                Value* term = CreateXor(CreateLoad(getInt32Ty(), address), pass);
                CreateStore(CreateAdd(CreateLoad(getInt32Ty(), sum), term), sum);
            });
        });
        assign(CreateLoad(getInt32Ty(), sum));
    }

    void repeat(Value* count, function_ref<void(Value*)> body) {
        BasicBlock* before = GetInsertBlock();
        BasicBlock* loop = newBlock();
        BasicBlock* after = newBlock();
        CreateBr(loop);
        SetInsertPoint(loop);
        PHINode* counter = CreatePHI(getInt32Ty(), 2);
        body(counter);
        Value* next = CreateAdd(counter, getInt32(1));
        counter->addIncoming(getInt32(0), before);
        counter->addIncoming(next, GetInsertBlock());
        CreateCondBr(CreateICmpULT(next, count), loop, after);
        SetInsertPoint(after);
    }

    /// Even planes are filled upwards, and odd ones downwards.
    Value* cell(Type* type, unsigned plane, unsigned fields, unsigned field) {
        Value* item = plane % 2 ? CreateSub(getInt32(maxItems - 1), x()) : x();
        Value* index = CreateAdd(CreateMul(item, getInt32(fields)), getInt32(field));
        return CreateGEP(type, CreateConstGEP1_32(getInt8Ty(), item_->getArg(4), plane * planeBytes),
                         CreateZExt(index, getInt64Ty(), "", true));
    }

    void accessOutput() {
        const unsigned plane = 1 + below(planeCount - 2);
        Type* type = getIntNTy(8 << plane % 4);
        const unsigned fields = 1 + plane % 3;
        for (const unsigned field : seq(fields)) {
            if (below(5))
                CreateStore(CreateSExtOrTrunc(value(), type), cell(type, plane, fields, field));
            if (below(5) == 0)
                assign(CreateLoad(type, cell(type, plane, fields, below(fields))));
        }
    }

    void addAtomically() {
        CreateAtomicRMW(AtomicRMWInst::Add, CreateGEP(getInt32Ty(), item_->getArg(5), CreateAnd(value(), 7)), value(),
                        Align(4), AtomicOrdering::Monotonic);
    }

    void accessPrivate() {
        Type* type = someInteger();
        Value* array = below(12) ? arrays_.at(below(2)) : CreateSelect(condition(), arrays_[0], arrays_[1]);
        const Align alignment(below(8) ? type->getIntegerBitWidth() / 8 : 1);
        Value* pointer = CreateGEP(getInt8Ty(), array, CreateAnd(value(), privateBytes / 2 - alignment.value()));
        if (below(2))
            CreateAlignedStore(CreateSExtOrTrunc(value(), type), pointer, alignment);
        else
            assign(CreateAlignedLoad(type, pointer, alignment));
    }

    /// Only the branches around these accesses can make the lanes' copies differ.
    void accessPrivateAlike() {
        const auto somewhere = [&] { return CreateGEP(getInt32Ty(), arrays_[2], CreateAnd(uniform(), 1)); };
        if (below(2)) {
            Value* pointer = somewhere();
            CreateStore(CreateAdd(CreateLoad(getInt32Ty(), pointer), getInt32(1 + below(9))), pointer);
        }
        assign(CreateLoad(getInt32Ty(), somewhere()));
    }

    void divide() {
        Type* type = someInteger();
        Value* divisor = CreateSExtOrTrunc(value(), type);
        onlyIf(CreateICmpUGT(CreateAdd(divisor, ConstantInt::get(type, 1)), ConstantInt::get(type, 1)), [&] {
            Value* dividend = CreateSExtOrTrunc(CreateMul(value(), getInt32(below(2) ? random_() : 1)), type);
            assign(Insert(BinaryOperator::Create(divisionOpcode(), dividend, divisor)));
        });
    }

    void convert() {
        Value* scrambled = CreateMul(CreateSExt(value(), getInt64Ty()), getInt64(0x9E3779B97F4A7C15 >> below(60)));
        Value* real = below(2) ? CreateSIToFP(scrambled, getDoubleTy()) : CreateBitCast(value(), getFloatTy());
        assign(CreateIntrinsic(someInteger(), below(2) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, real));
    }

    void computeChecked() {
        constexpr std::array operations = {Intrinsic::sadd_with_overflow, Intrinsic::uadd_with_overflow,
                                           Intrinsic::ssub_with_overflow, Intrinsic::usub_with_overflow,
                                           Intrinsic::smul_with_overflow, Intrinsic::umul_with_overflow};
        const auto operation = [&] {
            Value* left = CreateShl(value(), below(32));
            return CreateBinaryIntrinsic(operations.at(below(6)), left, value());
        };
        Value* pair = operation();
        if (below(2)) {
            Value* other = operation();
            pair = CreateSelect(condition(), pair, other);
        }
        assign(CreateExtractValue(pair, 0));
        assign(CreateExtractValue(pair, 1));
    }

    void statement() {
        constexpr std::array opcodes = {Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Xor};
        switch (below(18)) {
        case 0:
        case 1:
        case 2: return readInput();
        case 3:
        case 4: return accessOutput();
        case 5:
        case 6: return accessPrivate();
        case 7: return divide();
        case 8: return below(2) ? convert() : computeChecked();
        case 9: return below(2) ? addAtomically() : assign(x());
        case 10: return assign(uniform());
        case 11: return below(3) ? readRow() : readRowRepeatedly();
        case 12: return accessPrivateAlike();
        default: return assign(CreateBinOp(opcodes.at(below(4)), value(), value()));
        }
    }

    BasicBlock* later(unsigned index) {
        const unsigned remaining = blocks_.size() - index - 1;
        return blocks_[index + 1 + below(below(3) ? std::min(remaining, 3U) : remaining)];
    }

    void terminator(unsigned index) {
        const unsigned kind = below(10);
        if (kind < 2) {
            CreateBr(later(index));
        } else if (kind < 6) {
            CreateCondBr(condition(), blocks_[index + 1], later(index));
        } else if (kind < 7) {
            SwitchInst* choice = CreateSwitch(CreateAnd(value(), 7), blocks_[index + 1]);
            for (const unsigned number : seq(1 + below(4)))
                choice->addCase(getInt32(number), later(index));
        } else {
            // Each backward branch is taken only a few times, so that the item ends.
            AllocaInst* counter = newVariable(getInt32(0));
            Value* trips = CreateAdd(CreateLoad(getInt32Ty(), counter), getInt32(1));
            CreateStore(trips, counter);
            if (below(2))
                assign(trips);
            Value* again = CreateIsNotNull(CreateAnd(trips, 3));
            again = CreateAnd(again, CreateICmpULT(trips, getInt32(12)));
            CreateCondBr(below(2) ? again : CreateAnd(again, condition()),
                         blocks_[index - below(std::min(index + 1, 5U))], blocks_[index + 1]);
        }
    }

    std::mt19937 random_;
    Function* item_ = nullptr;
    SmallVector<BasicBlock*> blocks_;
    SmallVector<AllocaInst*> variables_;
    SmallVector<AllocaInst*> promotable_;
    std::array<AllocaInst*, 3> arrays_ = {};
    unsigned sites_ = 0;
};

} // namespace

Function& addRandomItem(Module& module, unsigned seed) {
    return Generator(module, seed).run();
}

} // namespace kiln::testing
