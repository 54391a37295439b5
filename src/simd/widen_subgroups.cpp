#include "simd/widen_subgroups.h"

#include "ir/intrinsics.h"
#include "simd/permute.h"

using namespace llvm;

namespace kiln {
namespace {

/// `<N x i32> @kiln.permute.N(<N x i32> %words, <N x i32> %lanes)`, where each lane is below N.
constexpr StringLiteral permutePrefix = "kiln.permute.";

unsigned widthOf(const Value* vector) {
    return cast<FixedVectorType>(vector->getType())->getNumElements();
}

Value* permuteByConstant(IRBuilderBase& builder, Value* words, Constant& lanes) {
    SmallVector<int, 32> mask;
    for (unsigned lane = 0; lane < widthOf(words); lane++) {
        const auto* source = dyn_cast<ConstantInt>(lanes.getAggregateElement(lane));
        mask.push_back(static_cast<int>(source ? source->getZExtValue() : lane));
    }
    return builder.CreateShuffleVector(words, mask);
}

Value* permuteInMemory(IRBuilderBase& builder, Value* words, Value* lanes) {
    Function& function = *builder.GetInsertBlock()->getParent();
    Value* memory = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(words->getType());
    builder.CreateStore(words, memory);
    return builder.CreateMaskedGather(words->getType(), builder.CreateGEP(builder.getInt32Ty(), memory, lanes),
                                      Align::Of<uint32_t>());
}

Value* permute(IRBuilderBase& builder, Value* words, Value* lanes, const TargetMachine& target) {
    if (auto* known = dyn_cast<Constant>(lanes))
        return permuteByConstant(builder, words, *known);
    const SimdTarget simd(target, *builder.GetInsertBlock()->getParent());
    return simd.permutedWords != 0 ? permuteWords(builder, simd, words, lanes, widthOf(words))
                                   : permuteInMemory(builder, words, lanes);
}

} // namespace

bool givesAllTheSame(const GroupCall& call, const Shapes& shapes) {
    return call.operation() == GroupOperation::Ballot ||
           (call.operation() == GroupOperation::Shuffle && shapes.isUniform(call.getArgOperand(1)));
}

Value* widenSubgroupCall(LaneBuilder& builder, GroupCall& call) {
    Value* values = builder.wide(call.getArgOperand(0));
    // A lane that takes no part holds anything, which must not reach those that do.
    values = builder.whereActive(values, Constant::getNullValue(values->getType()));
    if (call.operation() == GroupOperation::Ballot)
        return builder.CreateZExt(builder.CreateBitCast(values, builder.getIntNTy(builder.width())), call.getType());

    Value* lane = call.getArgOperand(1);
    if (givesAllTheSame(call, builder.shapes()))
        return builder.CreateExtractElement(values, builder.CreateAnd(lane, builder.width() - 1));
    Type* type = values->getType();
    Value* lanes = builder.CreateAnd(builder.whereActive(builder.wide(lane), builder.steps(call.getType(), 1)),
                                     builder.width() - 1);
    return builder.CreateCall(
        declarePure(*call.getModule(), permutePrefix + Twine(builder.width()), type, {type, type}), {values, lanes});
}

bool lowerPermutes(Function& function, const TargetMachine& target) {
    bool changed = false;
    for (Instruction& call : make_early_inc_range(instructions(function))) {
        if (!calleeName(&call).starts_with(permutePrefix))
            continue;
        IRBuilder<> builder(&call);
        call.replaceAllUsesWith(permute(builder, call.getOperand(0), call.getOperand(1), target));
        call.eraseFromParent();
        changed = true;
    }
    return changed;
}

} // namespace kiln
