#include "runtime/lacked_features.h"

#include "ir/features.h"
#include "ir/intrinsics.h"

#include <llvm/Analysis/MemoryLocation.h>

using namespace llvm;

namespace kiln {
namespace {

bool computesWithDoubles(const Instruction& instruction) {
    auto isDouble = [](const Value* value) { return value->getType()->isDoubleTy(); };
    const bool computes =
        isa<BinaryOperator, UnaryOperator, CmpInst, IntrinsicInst, MathCall, AtomicRMWInst>(instruction) ||
        (isa<CastInst>(instruction) && !isa<BitCastInst>(instruction));
    return computes && (isDouble(&instruction) || any_of(instruction.operand_values(), isDouble));
}

bool isWideUpdate(const Instruction& instruction) {
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && MemoryLocation::get(&instruction).Size.getValue() > 4;
}

} // namespace

uint32_t featuresLackedBy(const kiln_device_info& device) {
    return (device.lacks_doubles ? Doubles : 0U) | (device.lacks_wide_atomics ? WideAtomics : 0U);
}

std::vector<PlacedRefusal> findLackedFeatures(Module& module, clr::Clr& clr, uint32_t lacks) {
    std::vector<PlacedRefusal> refusals;
    auto refuse = [&](Reason reason, const Instruction& instruction) {
        std::vector<Frame> frames = framesOf(instruction);
        const clr::Handle method = frames.empty() ? clr.launchBody().handle : frames.front().method;
        refusals.push_back({{reason, method}, std::move(frames)});
    };
    for (Function& function : module)
        for (const Instruction& instruction : instructions(function)) {
            if ((lacks & Doubles) && computesWithDoubles(instruction))
                refuse(Reason::NoDoubles, instruction);
            else if ((lacks & WideAtomics) && isWideUpdate(instruction))
                refuse(Reason::NoWideAtomics, instruction);
        }
    return refusals;
}

} // namespace kiln
