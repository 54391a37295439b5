#include "simd/simd_target.h"

#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace kiln {
namespace {

unsigned bitsOf(const Type* type) {
    return type->isPointerTy() ? 64 : type->getScalarSizeInBits();
}

VectorType* someVector(Type* element) {
    return FixedVectorType::get(element, 8);
}

} // namespace

SimdTarget::SimdTarget(const TargetMachine& machine, const Function& function)
    : costs(machine.getTargetTransformInfo(function)) {
    if (!machine.getTargetTriple().isX86())
        return;
    // TTI gives the width that suits code with few vectors, which is half a register on some processors.
    const MCSubtargetInfo& processor = *machine.getMCSubtargetInfo();
    hasMaskRegisters = processor.checkFeatures("+avx512bw");
    registerBits = hasMaskRegisters ? 512 : processor.checkFeatures("+avx") ? 256 : 128;
    registerCount = hasMaskRegisters ? 32 : 16;
    permutedWords = hasMaskRegisters ? 32 : processor.checkFeatures("+avx2") ? 8 : 0;
    permutesBytes = processor.checkFeatures("+avx512vbmi");
    hasSaturatingConversions = false;
    hasInt64Conversions = processor.checkFeatures("+avx512dq");
}

bool SimdTarget::canMaskLoad(Type* element) const {
    return costs.isLegalMaskedLoad(someVector(element), Align(1), 0);
}

bool SimdTarget::canMaskStore(Type* element) const {
    return costs.isLegalMaskedStore(someVector(element), Align(1), 0);
}

bool SimdTarget::canGather(Type* element) const {
    return costs.isLegalMaskedGather(someVector(element), Align(1)) &&
           !costs.forceScalarizeMaskedGather(someVector(element), Align(1));
}

bool SimdTarget::canScatter(Type* element) const {
    return costs.isLegalMaskedScatter(someVector(element), Align(1)) &&
           !costs.forceScalarizeMaskedScatter(someVector(element), Align(1));
}

unsigned SimdTarget::lanesOf(Type* type) const {
    return std::max(1U, registerBits / static_cast<unsigned>(PowerOf2Ceil(std::max(8U, bitsOf(type)))));
}

} // namespace kiln
