#include "inspect/regions.h"

#include "ir/heap.h"

using namespace llvm;

namespace kiln {

std::optional<uint32_t> regionOf(const Value* object, const Signature& signature) {
    if (const auto* parameter = dyn_cast<Argument>(object))
        for (auto [index, region] : enumerate(signature.regions))
            if (signature.rank + region.slot == parameter->getArgNo())
                return index;
    return std::nullopt;
}

bool takesArena(const Instruction& instruction, const Signature& signature) {
    const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
    if (!atomic || !signature.allocates())
        return false;
    int64_t offset = 0;
    const Value* base = GetPointerBaseWithConstantOffset(atomic->getPointerOperand(), offset, atomic->getDataLayout());
    return offset == heap::next && regionOf(base, signature) == signature.regions.size() - 1;
}

} // namespace kiln
