#include "simd/widen.h"

#include "simd/lane_calls.h"
#include "simd/widen_subgroups.h"

using namespace llvm;

namespace kiln {
namespace {

/// Works in place. The scalar instructions stay until the end, because addresses are analysed through them.
class Widener {
public:
    Widener(Function& function, Shapes& shapes, FaultExit& faults, const SimdTarget& target, unsigned width)
        : shapes_(shapes), strides_(shapes), faults_(faults), builder_(function, shapes, target, width) {}

    void run(Function& function, const BlockMasks& masks) {
        // Widening splits blocks, so all is listed first.
        SmallVector<std::pair<Instruction*, Value*>> work;
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
            for (Instruction& instruction : drop_end(*block))
                work.emplace_back(&instruction, masks.lookup_or(block, builder_.getTrue()));
            for (const AccessGroup& group : findAccessGroups(*block, strides_))
                for (const AccessGroup::Member& member : group.members)
                    groups_[member.access] = group;
        }
        for (const auto& [instruction, mask] : work) {
            builder_.moveTo(instruction, mask);
            visit(*instruction);
        }
        for (const auto& [scalar, vector] : phis_)
            completePhi(*scalar, *vector);
        for (Instruction* instruction : replaced_)
            instruction->dropAllReferences();
        for (Instruction* instruction : replaced_)
            instruction->eraseFromParent();
    }

private:
    void visit(Instruction& instruction) {
        if (instruction.getType()->isVoidTy())
            visitEffect(instruction);
        else if (shapes_.isVarying(&instruction))
            visitVarying(instruction);
        else if (Value* scalar = scalarForm(instruction))
            replaceScalar(instruction, scalar);
    }

    void visitEffect(Instruction& instruction) {
        if (isa<FenceInst>(instruction))
            return;
        replaced_.push_back(&instruction);
        // Lanes are always in step.
        if (isGroupCall(&instruction, GroupOperation::SubgroupBarrier))
            return;
        if (auto* check = dyn_cast<CheckCall>(&instruction))
            widenCheck(builder_, strides_, *check, faults_);
        else if (!isa<StoreInst>(instruction))
            builder_.replicate(instruction);
        else if (const AccessGroup group = groupOf(instruction); group.leader().access == &instruction)
            widenAccesses(builder_, strides_, group);
    }

    void visitVarying(Instruction& instruction) {
        replaced_.push_back(&instruction);
        if (!isa<LoadInst>(instruction)) {
            define(instruction, vectorForm(instruction));
        } else if (const AccessGroup group = groupOf(instruction); group.leader().access == &instruction) {
            for (const AccessGroup::Member& member : drop_begin(group.members))
                addressFromLeader(member, group.leader());
            const Values vectors = widenAccesses(builder_, strides_, group);
            for (const auto [member, vector] : zip(group.members, vectors))
                define(*member.access, vector);
        }
    }

    /// A load that happens early cannot use its own address, which may be computed later.
    void addressFromLeader(const AccessGroup::Member& load, const AccessGroup::Member& leader) {
        Value* base = getLoadStorePointerOperand(leader.access);
        const int64_t slots = static_cast<int64_t>(load.slot) - leader.slot;
        Value* offset = builder_.getInt64(slots * accessSize(*load.access));
        auto* address = cast<Instruction>(builder_.CreatePtrAdd(base, offset));
        shapes_.set(address, shapes_.of(base));
        if (shapes_.isVarying(base))
            visitVarying(*address);
        load.access->setOperand(LoadInst::getPointerOperandIndex(), address);
    }

    Value* vectorForm(Instruction& instruction) {
        if (auto* phi = dyn_cast<PHINode>(&instruction))
            return phis_.emplace_back(phi, builder_.CreatePHI(builder_.wideType(phi->getType()), 2)).second;
        if (isQuery(&instruction, LaneQuery::Below))
            return builder_.CreateICmpSLT(builder_.steps(builder_.getInt32Ty(), 1),
                                          builder_.splat(instruction.getOperand(0)));
        if (auto* shuffle = dyn_cast<GroupCall>(&instruction))
            return widenSubgroupCall(builder_, *shuffle);
        if (auto* call = dyn_cast<CallInst>(&instruction))
            return widenCall(builder_, *call);
        if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction))
            return widenAtomic(builder_, *atomic);
        if (isa<AtomicCmpXchgInst>(instruction))
            return builder_.replicate(instruction);
        return widenArithmetic(builder_, instruction);
    }

    /// What replaces a uniform or strided instruction, or null if it stays.
    Value* scalarForm(Instruction& instruction) {
        // Frozen, because a constant cannot have a stride.
        if (isQuery(&instruction, LaneQuery::Lane))
            return builder_.CreateFreeze(builder_.getInt64(0));
        if (isQuery(&instruction, LaneQuery::Any))
            return builder_.any(builder_.wide(instruction.getOperand(0)));
        if (isQuery(&instruction, LaneQuery::All))
            return holdsInAllLanes(builder_, strides_, instruction.getOperand(0));
        if (auto* exchange = dyn_cast<GroupCall>(&instruction))
            return widenSubgroupCall(builder_, *exchange);
        if (isa<PHINode>(instruction) ||
            all_of(instruction.operands(), [&](Value* operand) { return shapes_.isUniform(operand); }))
            return nullptr;
        return emitLaneZero(builder_, instruction, *shapes_.of(&instruction).stride,
                            to_vector(instruction.operand_values()));
    }

    void replaceScalar(Instruction& instruction, Value* scalar) {
        if (!shapes_.isUniform(&instruction))
            shapes_.set(scalar, shapes_.of(&instruction));
        instruction.replaceAllUsesWith(scalar);
        replaced_.push_back(&instruction);
    }

    void define(Instruction& scalar, Value* vector) {
        builder_.define(&scalar, vector);
        if (isa_and_present<Instruction>(vector) && scalar.hasName())
            vector->takeName(&scalar);
    }

    void completePhi(PHINode& scalar, PHINode& vector) {
        for (const auto [value, from] : zip(scalar.incoming_values(), scalar.blocks())) {
            builder_.SetInsertPoint(from->getTerminator());
            vector.addIncoming(builder_.wide(value), from);
        }
    }

    AccessGroup groupOf(Instruction& access) const { return groups_.lookup_or(&access, AccessGroup{{{&access, 0}}}); }

    Shapes& shapes_;
    LikelyStrides strides_;
    FaultExit& faults_;
    LaneBuilder builder_;
    DenseMap<Instruction*, AccessGroup> groups_;
    SmallVector<std::pair<PHINode*, PHINode*>> phis_;
    SmallVector<Instruction*> replaced_;
};

} // namespace

void widen(Function& function, Shapes& shapes, const BlockMasks& masks, FaultExit& faults, const SimdTarget& target,
           unsigned width) {
    Widener(function, shapes, faults, target, width).run(function, masks);
}

} // namespace kiln
