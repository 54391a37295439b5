#include "simd/lane_builder.h"

#include "support/error.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned maxRecomputedInstructions = 16;

/// Vectors of other integers are packed bit by bit, unlike arrays.
Type* storageType(Type* type) {
    if (!type->isIntegerTy())
        return type;
    return IntegerType::get(type->getContext(), PowerOf2Ceil(std::max(8U, type->getIntegerBitWidth())));
}

} // namespace

LaneBuilder::LaneBuilder(Function& function, const Shapes& shapes, const SimdTarget& target, unsigned width)
    : IRBuilder(function.getContext()), function_(function), shapes_(shapes), target_(target), width_(width) {}

void LaneBuilder::moveTo(Instruction* position, Value* active) {
    SetInsertPoint(position);
    active_ = active;
}

Type* LaneBuilder::wideType(Type* scalar) const {
    if (!scalar->isStructTy())
        return FixedVectorType::get(scalar, width_);
    return StructType::get(Context, map_to_vector(scalar->subtypes(), [&](Type* field) { return wideType(field); }));
}

Value* LaneBuilder::concatenate(ArrayRef<Value*> vectors) {
    return vectors.size() == 1 ? vectors[0] : concatenateVectors(*this, vectors);
}

Constant* LaneBuilder::steps(Type* integer, int64_t step) const {
    SmallVector<Constant*, 64> values;
    for (uint64_t lane = 0; lane < width_; ++lane)
        values.push_back(ConstantInt::get(integer, APInt(64, lane * step).trunc(integer->getIntegerBitWidth())));
    return ConstantVector::get(values);
}

// Splats are made where they are used, which keeps few vectors alive; LLVM shares and hoists them where that pays.
Value* LaneBuilder::wide(Value* scalar) {
    const Stride stride = shapes_.of(scalar).stride;
    if (!stride) {
        if (Value* vector = vectors_.lookup(scalar))
            return vector;
        throw InternalError("the vectoriser used a value before widening it");
    }
    if (*stride == 0)
        return splat(scalar);
    if (scalar->getType()->isPointerTy())
        return CreatePtrAdd(scalar, steps(getInt64Ty(), *stride));
    return CreateAdd(splat(scalar), steps(scalar->getType(), *stride));
}

bool LaneBuilder::isCheapInScalars(const Value* scalar, unsigned& budget) const {
    if (!shapes_.isVarying(scalar))
        return true;
    if (budget == 0 || !scalar->getType()->isIntOrPtrTy() ||
        !isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic, GetElementPtrInst>(scalar))
        return false;
    --budget;
    return all_of(cast<User>(scalar)->operands(), [&](Value* operand) { return isCheapInScalars(operand, budget); });
}

// Indices are computed again from x, so that a cold path does not make the hot one compute their vectors.
Value* LaneBuilder::lane(Value* scalar, Value* index) {
    if (const Stride stride = shapes_.of(scalar).stride) {
        if (*stride == 0)
            return scalar;
        Type* type = scalar->getType()->isPointerTy() ? getInt64Ty() : scalar->getType();
        Value* offset = CreateMul(CreateZExtOrTrunc(index, type), ConstantInt::getSigned(type, *stride));
        return scalar->getType()->isPointerTy() ? CreatePtrAdd(scalar, offset) : CreateAdd(scalar, offset);
    }
    unsigned budget = maxRecomputedInstructions;
    if (!isa<GetElementPtrInst, ZExtInst, SExtInst>(scalar) && !isCheapInScalars(scalar, budget))
        return CreateExtractElement(wide(scalar), index);
    const auto& instruction = *cast<Instruction>(scalar);
    return copyWithOperands(*this, instruction,
                            map_to_vector(instruction.operands(), [&](Value* value) { return lane(value, index); }));
}

bool LaneBuilder::allActive() const {
    return PatternMatch::match(active_, PatternMatch::m_One());
}

Value* LaneBuilder::whereActive(Value* vector, Value* otherwise) {
    return allActive() ? vector : CreateSelect(mask(), vector, otherwise);
}

Value* LaneBuilder::any(Value* mask) {
    return CreateIsNotNull(bitsOf(mask));
}

Value* LaneBuilder::all(Value* mask) {
    return CreateICmpEQ(bitsOf(mask), Constant::getAllOnesValue(getIntNTy(width_)));
}

Value* LaneBuilder::firstLane(Value* mask) {
    if (PatternMatch::match(mask, PatternMatch::m_AllOnes()))
        return getInt32(0);
    return CreateZExtOrTrunc(CreateBinaryIntrinsic(Intrinsic::cttz, bitsOf(mask), getTrue()), getInt32Ty());
}

Value* LaneBuilder::lastLane(Value* mask) {
    if (PatternMatch::match(mask, PatternMatch::m_AllOnes()))
        return getInt32(width_ - 1);
    Value* inactive = CreateBinaryIntrinsic(Intrinsic::ctlz, bitsOf(mask), getTrue());
    return CreateSub(getInt32(width_ - 1), CreateZExtOrTrunc(inactive, getInt32Ty()));
}

Values LaneBuilder::choose(Value* condition, Odds odds, function_ref<Values()> whenTrue,
                           function_ref<Values()> whenFalse) {
    if (const auto* constant = dyn_cast<ConstantInt>(condition))
        return constant->isOne() ? whenTrue() : whenFalse();
    Instruction* position = &*GetInsertPoint();
    Instruction* trueEnd = nullptr;
    Instruction* falseEnd = nullptr;
    SplitBlockAndInsertIfThenElse(condition, position->getIterator(), &trueEnd, &falseEnd,
                                  odds == Odds::Likely ? MDBuilder(Context).createLikelyBranchWeights() : nullptr);
    SetInsertPoint(trueEnd);
    Values results = whenTrue();
    SetInsertPoint(falseEnd);
    const Values alternatives = whenFalse();
    SetInsertPoint(position);
    for (auto [result, alternative] : zip_equal(results, alternatives)) {
        PHINode* phi = CreatePHI(result->getType(), 2);
        phi->addIncoming(result, trueEnd->getParent());
        phi->addIncoming(alternative, falseEnd->getParent());
        result = phi;
    }
    return results;
}

AllocaInst* LaneBuilder::buffer(Type* element) {
    AllocaInst*& buffer = buffers_[element];
    if (!buffer)
        buffer = new AllocaInst(wideType(element), 0, nullptr, Align(target_.registerBits / 8), "lanes",
                                function_.getEntryBlock().begin());
    return buffer;
}

Value* LaneBuilder::forEachLane(Type* result, function_ref<Value*(Value*)> body) {
    Instruction* position = &*GetInsertPoint();
    Value* active = bitsOf(mask());
    BasicBlock* before = GetInsertBlock();
    BasicBlock* loop = before->splitBasicBlock(position, "lane");
    BasicBlock* after = loop->splitBasicBlock(position);

    SetInsertPoint(loop->getTerminator());
    PHINode* pending = CreatePHI(active->getType(), 2, "pending");
    Value* index = firstLane(CreateBitCast(pending, wideType(getInt1Ty())));
    Value* value = body(index);
    const auto fields = result->isStructTy() ? result->subtypes() : ArrayRef(&result, result->isVoidTy() ? 0 : 1);
    for (const auto [number, type] : enumerate(fields)) {
        Type* stored = storageType(type);
        Value* field = result->isStructTy() ? CreateExtractValue(value, number) : value;
        CreateStore(stored == type ? field : CreateZExt(field, stored), CreateGEP(stored, buffer(stored), index));
    }
    Value* rest = CreateAnd(pending, CreateSub(pending, getIntN(width_, 1)));
    pending->addIncoming(active, before);
    pending->addIncoming(rest, loop);
    BranchInst* again = BranchInst::Create(loop, after, CreateIsNotNull(rest));
    ReplaceInstWithInst(loop->getTerminator(), again);
    MDNode* options = MDNode::getDistinct(
        Context, {nullptr, MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.disable"))});
    options->replaceOperandWith(0, options);
    again->setMetadata(LLVMContext::MD_loop, options);

    SetInsertPoint(position);
    Value* results = fields.empty() ? nullptr : PoisonValue::get(wideType(result));
    for (const auto [number, type] : enumerate(fields)) {
        AllocaInst* lanes = buffer(storageType(type));
        Value* field =
            CreateTrunc(CreateAlignedLoad(lanes->getAllocatedType(), lanes, lanes->getAlign()), wideType(type));
        results = result->isStructTy() ? CreateInsertValue(results, field, number) : field;
    }
    return results;
}

Value* LaneBuilder::replicate(Instruction& instruction) {
    return forEachLane(instruction.getType(), [&](Value* index) {
        return copyWithOperands(*this, instruction, map_to_vector(instruction.operands(), [&](Value* value) {
            return lane(value, index);
        }));
    });
}

} // namespace kiln
