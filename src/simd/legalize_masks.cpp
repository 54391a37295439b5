#include "simd/legalize_masks.h"

#include "simd/simd_target.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

bool isMask(const Value* value) {
    return isa<Instruction>(value) && value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

/// Whether `mask` is made of other masks lane by lane.
bool isLogic(const Instruction& mask) {
    return mask.isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(mask);
}

class MaskLegalizer {
public:
    MaskLegalizer(Function& function, const SimdTarget& target) : target_(target), builder_(function.getContext()) {
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
            for (Instruction& instruction : *block)
                if (isMask(&instruction))
                    masks_.push_back(&instruction);
    }

    bool run() {
        chooseTypes();
        for (Instruction* mask : masks_)
            wide_[mask] = widen(*mask);
        for (Instruction* mask : masks_) {
            if (auto* phi = dyn_cast<PHINode>(mask))
                for (const auto [value, from] : zip(phi->incoming_values(), phi->blocks()))
                    cast<PHINode>(wide_[phi])->addIncoming(wide(value, types_[phi]), from);
            for (Use& use : make_early_inc_range(mask->uses()))
                rewrite(use);
        }
        const auto replaced = filter_to_vector(masks_, [](Instruction* mask) { return isLogic(*mask); });
        for (Instruction* mask : replaced)
            mask->dropAllReferences();
        for (Instruction* mask : replaced)
            mask->eraseFromParent();
        return !masks_.empty();
    }

private:
    /// Masks that logic connects get one type: that of most of their comparisons.
    void chooseTypes() {
        EquivalenceClasses<Instruction*> webs;
        for (Instruction* mask : masks_) {
            webs.insert(mask);
            if (isLogic(*mask))
                for (Value* operand : make_filter_range(mask->operands(), isMask))
                    webs.unionSets(mask, cast<Instruction>(operand));
        }
        for (const auto* web : webs) {
            if (!web->isLeader())
                continue;
            std::map<unsigned, unsigned> votes;
            for (Instruction* mask : webs.members(*web))
                if (isa<CmpInst>(mask))
                    ++votes[std::clamp(bit_ceil(elementBits(*mask)), 8U, 64U)];
            const unsigned bits = votes.empty() ? 32 : max_element(votes, less_second())->first;
            for (Instruction* mask : webs.members(*web))
                types_[mask] = mask->getType()->getWithNewBitWidth(bits);
        }
    }

    static unsigned elementBits(const Instruction& compare) {
        return compare.getDataLayout().getTypeSizeInBits(compare.getOperand(0)->getType()->getScalarType());
    }

    /// Wide masks are never poison, so that `and` and `or` can stand in for selects.
    Value* wide(Value* mask, Type* type) {
        if (auto* constant = dyn_cast<Constant>(mask))
            return builder_.CreateSExt(Constant::replaceUndefsWith(
                                           constant, isa<UndefValue>(constant) ? Constant::getNullValue(mask->getType())
                                                                               : builder_.getFalse()),
                                       type);
        return wide_.at(mask);
    }

    Value* widen(Instruction& mask) {
        Type* type = types_[&mask];
        if (!isLogic(mask)) {
            builder_.SetInsertPoint(mask.getNextNode());
            return builder_.CreateSExt(builder_.CreateFreeze(&mask), type);
        }
        builder_.SetInsertPoint(&mask);
        if (isa<PHINode>(mask))
            return builder_.CreatePHI(type, mask.getNumOperands(), mask.getName());
        Value* left = nullptr;
        Value* right = nullptr;
        if (isa<FreezeInst>(mask))
            return wide(mask.getOperand(0), type);
        if (const auto* logic = dyn_cast<BinaryOperator>(&mask))
            return builder_.CreateBinOp(logic->getOpcode(), wide(mask.getOperand(0), type),
                                        wide(mask.getOperand(1), type));
        if (match(&mask, m_LogicalAnd(m_Value(left), m_Value(right))))
            return builder_.CreateAnd(wide(left, type), wide(right, type));
        if (match(&mask, m_LogicalOr(m_Value(left), m_Value(right))))
            return builder_.CreateOr(wide(left, type), wide(right, type));
        Value* condition = mask.getOperand(0);
        if (isMask(condition))
            condition = builder_.CreateIsNeg(wide(condition, type));
        else if (!condition->getType()->isVectorTy())
            condition = builder_.CreateFreeze(condition);
        return builder_.CreateSelect(condition, wide(mask.getOperand(1), type), wide(mask.getOperand(2), type));
    }

    void rewrite(Use& use) {
        auto* mask = cast<Instruction>(use.get());
        auto* user = cast<Instruction>(use.getUser());
        if (isMask(user) && isLogic(*user))
            return;
        builder_.SetInsertPoint(user);
        Value* wideMask = wide_[mask];
        const unsigned userBits = user->getType()->getScalarSizeInBits();
        if (isa<SelectInst, ZExtInst, SExtInst>(user) && userBits >= 8 && userBits <= 64) {
            wideMask = builder_.CreateSExtOrTrunc(wideMask, mask->getType()->getWithNewBitWidth(userBits));
            if (Value* direct = user->getType() == wideMask->getType() ? withoutTest(*user, wideMask) : nullptr)
                user->replaceAllUsesWith(direct);
        }
        if (isa<BitCastInst>(user) && user->getType()->isIntegerTy())
            for (User* test : make_early_inc_range(user->users()))
                rewriteTest(*cast<Instruction>(test), wide_[mask]);
        if (!isLogic(*mask) && user->getParent() == mask->getParent() && wideMask == wide_[mask])
            return;
        builder_.SetInsertPoint(user);
        use.set(builder_.CreateIsNeg(wideMask));
    }

    /// The code generator cannot know that a mask from another block is 0 or -1, and would compare it again.
    Value* withoutTest(Instruction& user, Value* mask) {
        if (isa<ZExtInst>(user))
            return builder_.CreateNeg(mask);
        if (isa<SExtInst>(user))
            return mask;
        Value* chosen = nullptr;
        if (match(&user, m_Select(m_Value(), m_Value(chosen), m_Zero())))
            return builder_.CreateAnd(mask, builder_.CreateFreeze(chosen));
        return nullptr;
    }

    /// "Any" and "all" fold the registers of a mask into one before they look at its signs.
    void rewriteTest(Instruction& test, Value* mask) {
        const auto* compare = dyn_cast<ICmpInst>(&test);
        if (!compare || !compare->isEquality() || !match(compare->getOperand(1), m_CombineOr(m_Zero(), m_AllOnes())))
            return;
        const bool isAny = match(compare->getOperand(1), m_Zero());
        builder_.SetInsertPoint(&test);
        unsigned lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
        for (; lanes > target_.lanesOf(mask->getType()->getScalarType()) && lanes % 2 == 0; lanes /= 2) {
            Value* low = builder_.CreateShuffleVector(mask, createSequentialMask(0, lanes / 2, 0));
            Value* high = builder_.CreateShuffleVector(mask, createSequentialMask(lanes / 2, lanes / 2, 0));
            mask = isAny ? builder_.CreateOr(low, high) : builder_.CreateAnd(low, high);
        }
        Value* signs = builder_.CreateBitCast(builder_.CreateIsNeg(mask), builder_.getIntNTy(lanes));
        test.setOperand(0, signs);
        test.setOperand(1, ConstantInt::getSigned(signs->getType(), isAny ? 0 : -1));
    }

    const SimdTarget& target_;
    IRBuilder<> builder_;
    SmallVector<Instruction*> masks_;
    DenseMap<Value*, Type*> types_;
    DenseMap<Value*, Value*> wide_;
};

} // namespace

bool legalizeMasks(Function& function, const TargetMachine& machine) {
    const SimdTarget target(machine, function);
    if (target.hasMaskRegisters)
        return false;
    const bool pruned = EliminateUnreachableBlocks(function);
    return MaskLegalizer(function, target).run() || pruned;
}

} // namespace kiln
