#include "passes/infer_alignment.h"

#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr uint64_t widest = 16;

/// Every pointer starts at the widest alignment, and is lowered until all agree.
class Alignments {
public:
    explicit Alignments(Function& item) : layout_(item.getDataLayout()) {
        ReversePostOrderTraversal<Function*> order(&item);
        for (bool changed = true; changed;) {
            changed = false;
            for (BasicBlock* block : order)
                for (Instruction& instruction : *block) {
                    uint64_t bytes = instruction.getType()->isPointerTy() ? derive(instruction) : widest;
                    if (bytes < of(&instruction)) {
                        known_[&instruction] = bytes;
                        changed = true;
                    }
                }
        }
    }

    uint64_t of(const Value* pointer) const {
        if (isa<Instruction>(pointer))
            return known_.lookup_or(pointer, widest);
        return isa<UndefValue>(pointer) ? widest : std::min(computeKnownAlignment(pointer), widest);
    }

private:
    uint64_t computeKnownAlignment(const Value* pointer) const {
        return uint64_t{1} << std::min(computeKnownBits(pointer, layout_).countMinTrailingZeros(), 8U);
    }

    uint64_t derive(const Instruction& instruction) const {
        if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
            SmallMapVector<Value*, APInt, 4> scaled;
            APInt constant(64, 0);
            if (!address->collectOffset(layout_, 64, scaled, constant))
                return 1;
            uint64_t bytes = MinAlign(of(address->getPointerOperand()), constant.getZExtValue());
            for (const auto& [index, scale] : scaled)
                bytes = MinAlign(bytes, scale.getZExtValue() * computeKnownAlignment(index));
            return bytes;
        }
        if (!isa<PHINode, SelectInst, FreezeInst>(instruction))
            return computeKnownAlignment(&instruction);
        uint64_t bytes = widest;
        for (const Value* operand : instruction.operands())
            if (operand->getType()->isPointerTy())
                bytes = std::min(bytes, of(operand));
        return bytes;
    }

    const DataLayout& layout_;
    DenseMap<const Value*, uint64_t> known_;
};

} // namespace

bool inferAlignment(Function& item, FunctionAnalysisManager& /*analyses*/) {
    Alignments alignments(item);
    for (Instruction& instruction : instructions(item))
        if (const Value* pointer = getLoadStorePointerOperand(&instruction))
            setLoadStoreAlignment(&instruction,
                                  std::max(getLoadStoreAlignment(&instruction), Align(alignments.of(pointer))));
    return true;
}

} // namespace kiln
