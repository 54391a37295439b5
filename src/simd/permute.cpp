#include "simd/permute.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace kiln {
namespace {

unsigned lanesIn(const Value* vector) {
    return cast<FixedVectorType>(vector->getType())->getNumElements();
}

/// For one register of indices, which lie among the `count` words from `first` on.
Value* permuteRegister(IRBuilderBase& builder, const SimdTarget& target, Value* words, Value* indices, unsigned first,
                       unsigned count) {
    const unsigned lanes = lanesIn(indices);
    const auto part = [&](unsigned at) { return slice(builder, words, at, lanes); };
    if (count <= target.permutedWords) {
        if (!target.hasMaskRegisters)
            return builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {part(first), indices});
        if (count <= lanes)
            return builder.CreateIntrinsic(Intrinsic::x86_avx512_permvar_si_512, {part(first), indices});
        return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                                       {part(first), indices, part(first + lanes)});
    }
    const unsigned half = PowerOf2Ceil(count) / 2;
    Value* low = permuteRegister(builder, target, words, indices, first, half);
    Value* high = permuteRegister(builder, target, words, indices, first + half, count - half);
    return builder.CreateSelect(builder.CreateIsNull(builder.CreateAnd(indices, half)), low, high);
}

} // namespace

Value* slice(IRBuilderBase& builder, Value* vector, unsigned start, unsigned count) {
    const auto source = [&](unsigned lane) { return static_cast<int>(lane % lanesIn(vector)); };
    return builder.CreateShuffleVector(vector, map_to_vector(seq(start, start + count), source));
}

Value* permuteWords(IRBuilderBase& builder, const SimdTarget& target, Value* words, Value* indices, unsigned count) {
    const unsigned lanes = target.lanesOf(builder.getInt32Ty());
    SmallVector<Value*> parts;
    for (unsigned start = 0; start < lanesIn(indices); start += lanes)
        parts.push_back(permuteRegister(builder, target, words, slice(builder, indices, start, lanes), 0, count));
    return slice(builder, parts.size() == 1 ? parts[0] : concatenateVectors(builder, parts), 0, lanesIn(indices));
}

} // namespace kiln
