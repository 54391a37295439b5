#include "simd/split_vectors.h"

#include "simd/simd_target.h"
#include "simd/strides.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace kiln {
namespace {

class Splitter {
public:
    Splitter(Function& function, const SimdTarget& target)
        : lanes_(target.registerBits / 32), stretchLength_(target.registerCount < 32 ? 20 : 1),
          builder_(function.getContext()) {}

    bool run(Function& function) {
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
            for (Instruction* instruction : to_vector(make_pointer_range(*block)))
                visit(*instruction);
        for (Instruction* instruction : split_)
            if (auto* phi = dyn_cast<PHINode>(instruction))
                completePhi(*phi);
        for (Instruction* instruction : split_)
            for (Use& use : make_early_inc_range(instruction->uses()))
                if (!parts_.contains(use.getUser()))
                    rejoin(use);
        for (Instruction* instruction : split_)
            instruction->dropAllReferences();
        for (Instruction* instruction : split_)
            instruction->eraseFromParent();
        return !split_.empty();
    }

private:
    unsigned partCount(const Value* value) const {
        const auto* type = dyn_cast<FixedVectorType>(value->getType());
        return type && type->getNumElements() % lanes_ == 0 ? type->getNumElements() / lanes_ : 0;
    }

    /// Bytes and shorts fill their registers only with more lanes.
    static bool isNarrow(const Value* value) {
        const Type* type = value->getType();
        return type->isVectorTy() && !type->isPtrOrPtrVectorTy() && type->getScalarSizeInBits() != 1 &&
               type->getScalarSizeInBits() < 32;
    }

    /// The operand and its part that a shuffle copies to its part `index`, if it does nothing else there.
    std::optional<std::pair<Value*, unsigned>> copiedPart(const ShuffleVectorInst& shuffle, unsigned index) const {
        const ArrayRef<int> mask = shuffle.getShuffleMask().slice(index * lanes_, lanes_);
        const unsigned count = partCount(shuffle.getOperand(0));
        if (count == 0 || mask[0] < 0 || mask[0] % lanes_ != 0 || !equal(mask, seq<int>(mask[0], mask[0] + lanes_)))
            return std::nullopt;
        return std::pair(shuffle.getOperand(mask[0] / lanes_ / count), mask[0] / lanes_ % count);
    }

    bool canSplit(const Instruction& instruction) const {
        const unsigned count = partCount(&instruction);
        if (count == 0 || isNarrow(&instruction) || any_of(instruction.operand_values(), isNarrow))
            return false;
        if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
            return (count > 1 && getSplatValue(shuffle)) ||
                   all_of(seq(count), [&](unsigned index) { return copiedPart(*shuffle, index); });
        if (count == 1)
            return false;
        if (const auto* load = dyn_cast<LoadInst>(&instruction))
            return load->isSimple() && !load->getType()->isPtrOrPtrVectorTy() &&
                   load->getType()->getScalarSizeInBits() % 32 == 0;
        if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
            return isTriviallyVectorizable(call->getIntrinsicID()) ||
                   call->getIntrinsicID() == Intrinsic::masked_gather;
        if (isa<CastInst>(instruction))
            return partCount(instruction.getOperand(0)) == count;
        return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, FreezeInst, PHINode, GetElementPtrInst>(
            instruction);
    }

    void visit(Instruction& instruction) {
        const bool usesStretch =
            any_of(instruction.operand_values(), [&](Value* operand) { return is_contained(stretch_, operand); });
        if (!canSplit(instruction)) {
            if (usesStretch || instruction.isTerminator() || instruction.mayHaveSideEffects())
                emitStretch(instruction);
            return;
        }
        split_.push_back(&instruction);
        if (auto* phi = dyn_cast<PHINode>(&instruction)) {
            builder_.SetInsertPoint(phi);
            for (unsigned count = partCount(phi); count > 0; --count)
                parts_[phi].push_back(builder_.CreatePHI(partType(phi), phi->getNumOperands(), phi->getName()));
            return;
        }
        // A shuffle may want any part of its operands.
        const bool crossesParts = isa<ShuffleVectorInst>(instruction) && !getSplatValue(&instruction);
        if (stretch_.size() >= stretchLength_ || (crossesParts && usesStretch))
            emitStretch(instruction);
        stretch_.push_back(&instruction);
    }

    void emitStretch(Instruction& before) {
        builder_.SetInsertPoint(&before);
        for (unsigned index = 0; !stretch_.empty(); ++index) {
            for (Instruction* instruction : stretch_) {
                Value* result = emitPart(*instruction, index);
                parts_[instruction].push_back(result);
            }
            erase_if(stretch_, [&](Instruction* instruction) { return partCount(instruction) == index + 1; });
        }
    }

    Value* emitPart(Instruction& instruction, unsigned index) {
        Type* type = partType(&instruction);
        if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
            if (Value* scalar = getSplatValue(shuffle))
                return index == 0 ? builder_.CreateVectorSplat(lanes_, scalar) : parts_[shuffle].front();
            const auto [source, sourceIndex] = copiedPart(*shuffle, index).value();
            return part(source, sourceIndex);
        }
        if (auto* load = dyn_cast<LoadInst>(&instruction)) {
            const uint64_t offset = index * load->getDataLayout().getTypeStoreSize(type);
            LoadInst* result = builder_.CreateAlignedLoad(
                type, builder_.CreatePtrAdd(load->getPointerOperand(), builder_.getInt64(offset)),
                commonAlignment(load->getAlign(), offset));
            result->setAAMetadata(load->getAAMetadata());
            return result;
        }
        const auto operands =
            map_to_vector(instruction.operands(), [&](Value* operand) { return part(operand, index); });
        if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
            CallInst* result = builder_.CreateIntrinsic(type, call->getIntrinsicID(), ArrayRef(operands).drop_back());
            result->copyIRFlags(call);
            if (call->getIntrinsicID() == Intrinsic::masked_gather)
                result->setAttributes(call->getAttributes());
            return result;
        }
        Instruction* result = copyWithOperands(builder_, instruction, operands);
        result->mutateType(type);
        return result;
    }

    Type* partType(const Value* value) const { return FixedVectorType::get(value->getType()->getScalarType(), lanes_); }

    Value* part(Value* value, unsigned index) {
        if (const auto found = parts_.find(value); found != parts_.end())
            return found->second[index];
        if (partCount(value) <= 1)
            return value;
        return builder_.CreateShuffleVector(value, createSequentialMask(index * lanes_, lanes_, 0));
    }

    void completePhi(PHINode& phi) {
        for (const auto [index, result] : enumerate(parts_.at(&phi))) {
            auto* partPhi = cast<PHINode>(result);
            for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
                builder_.SetInsertPoint(from->getTerminator());
                const int twin = partPhi->getBasicBlockIndex(from);
                partPhi->addIncoming(twin >= 0 ? partPhi->getIncomingValue(twin) : part(value, index), from);
            }
        }
    }

    /// Gives a whole vector to an instruction that was not split.
    void rejoin(Use& use) {
        const ArrayRef<Value*> parts = parts_.at(use.get());
        if (parts.size() == 1)
            return use.set(parts[0]);
        builder_.SetInsertPoint(cast<Instruction>(use.getUser()));
        use.set(concatenateVectors(builder_, parts));
    }

    /// The lanes of a part: those of one register of 32-bit values.
    unsigned lanes_;
    /// Long stretches need fewer registers, but the processor must see those of several parts at once.
    size_t stretchLength_;
    IRBuilder<> builder_;
    /// What is to be split and has not been emitted yet.
    SmallVector<Instruction*> stretch_;
    SmallVector<Instruction*> split_;
    DenseMap<Value*, SmallVector<Value*, 4>> parts_;
};

} // namespace

bool splitVectors(Function& function, const TargetMachine& target) {
    const bool pruned = EliminateUnreachableBlocks(function);
    return Splitter(function, SimdTarget(target, function)).run(function) || pruned;
}

} // namespace kiln
