#include "shader/subgroups.h"

#include "ir/accesses.h"
#include "ir/group.h"
#include "shader/entry.h"
#include "shader/fault_exits.h"
#include "shader/primitives.h"

using namespace llvm;

namespace kiln::shader {
namespace {

class Hardware {
public:
    Hardware(IRBuilderBase& builder, const GroupShape& group, const Target& target)
        : ir_(builder), group_(group), target_(target) {}

    Value* shuffle(Value* word, Value* lane) {
        Value* source = ir_.CreateOr(ir_.CreateAnd(lane, group_.subgroupSize - 1), firstLane());
        return emitPrimitive(ir_, ir_.getInt32Ty(), "subgroupShuffle($0, $1)", {word, source}, Effect::Convergent);
    }

    Value* ballot(Value* vote) {
        Value* first = firstLane();
        Value* word = target_.subgroupSize > 32 ? ir_.CreateLShr(first, 5) : ir_.getInt32(0);
        Value* votes = emitPrimitive(ir_, ir_.getInt32Ty(), "ballotWord($0, $1)", {vote, word}, Effect::Convergent);
        return ir_.CreateAnd(ir_.CreateLShr(votes, ir_.CreateAnd(first, 31)),
                             maskTrailingOnes<uint32_t>(group_.subgroupSize));
    }

    Value* hasAllLanes() {
        Value* present = ballot(ir_.getTrue());
        return ir_.CreateICmpEQ(present, emitLaneMask(ir_, group_));
    }

private:
    /// A subgroup of the hardware may hold several of the kernel's.
    Value* firstLane() {
        if (group_.subgroupSize == target_.subgroupSize)
            return ir_.getInt32(0);
        return ir_.CreateAnd(emitPrimitive(ir_, ir_.getInt32Ty(), "subgroupLane()"), -group_.subgroupSize);
    }

    IRBuilderBase& ir_;
    const GroupShape& group_;
    const Target& target_;
};

/// Whether no lane can have failed since the subgroup's last operation.
bool followsAnother(const Instruction& operation) {
    for (const Instruction* earlier = operation.getPrevNode(); earlier; earlier = earlier->getPrevNode()) {
        if (isa<CheckCall>(earlier))
            return false;
        if (isa<GroupCall>(earlier))
            return true;
    }
    return false;
}

} // namespace

bool lowerSubgroups(Function& entry, const Signature& signature, const Target& target) {
    const GroupShape& group = signature.group;
    const bool isAlone = group.subgroupSize == 1;
    if (!isAlone && target.subgroupSize < group.subgroupSize)
        return false;
    if (!isAlone && !checksOf(entry).empty())
        for (GroupCall* call : findGroupCalls(entry))
            if (call->isOfSubgroup() && !followsAnother(*call)) {
                IRBuilder<> builder(call);
                FaultExits::leaveUnless(builder, Hardware(builder, group, target).hasAllLanes());
            }
    return replaceEach<GroupCall>(entry, [&](IRBuilder<>& builder, GroupCall& call) -> Value* {
        Hardware hardware(builder, group, target);
        switch (call.operation()) {
        case GroupOperation::Shuffle:
            return isAlone ? call.getArgOperand(0) : hardware.shuffle(call.getArgOperand(0), call.getArgOperand(1));
        case GroupOperation::Ballot:
            return isAlone ? builder.CreateZExt(call.getArgOperand(0), call.getType())
                           : hardware.ballot(call.getArgOperand(0));
        case GroupOperation::SubgroupBarrier:
            if (!isAlone)
                emitStatement(builder, target.isLavapipe ? "subgroupMemoryBarrier()" : "subgroupBarrier()", {},
                              Effect::Convergent);
            call.eraseFromParent();
            return nullptr;
        default: return nullptr;
        }
    });
}

} // namespace kiln::shader
