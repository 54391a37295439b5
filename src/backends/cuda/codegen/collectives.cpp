#include "backends/cuda/codegen/collectives.h"

#include "backends/cuda/codegen/fault_exits.h"
#include "backends/cuda/entry_layout.h"
#include "gpu/waits.h"
#include "ir/accesses.h"
#include "ir/group.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace kiln::cuda {
namespace {

constexpr unsigned warpThreads = 32;

using Calls = SmallPtrSet<Instruction*, 16>;
using Predicate = function_ref<bool(const Instruction&)>;

bool isBarrier(const Instruction& instruction) {
    return isGroupCall(&instruction, GroupOperation::Barrier);
}

/// The meetings that threads come to from `start`, if one may fail on the way. A throw leads to none of them, so it is
/// not enough to look behind each check.
void addMeetingsAfterChecks(Instruction& start, Predicate isMeeting, Calls& found) {
    SmallSetVector<Instruction*, 8> stretches;
    stretches.insert(&start);
    SmallVector<Instruction*> meetings;
    bool mayFail = false;
    for (size_t next = 0; next < stretches.size(); next++) {
        Instruction* at = stretches[next];
        for (; !isMeeting(*at) && !at->isTerminator(); at = at->getNextNode())
            mayFail |= isa<CheckCall>(at);
        if (isMeeting(*at))
            meetings.push_back(at);
        else
            for (BasicBlock* successor : successors(at))
                stretches.insert(&successor->front());
    }
    if (mayFail)
        found.insert_range(meetings);
}

/// Those meetings at which a thread may be missing that was at the previous one.
Calls meetingsAfterChecks(Function& entry, Predicate isMeeting) {
    Calls found;
    addMeetingsAfterChecks(entry.front().front(), isMeeting, found);
    for (Instruction& instruction : instructions(entry))
        if (isMeeting(instruction))
            addMeetingsAfterChecks(*instruction.getNextNode(), isMeeting, found);
    return found;
}

class Lowering {
public:
    Lowering(Function& entry, const GroupShape& shape, Value* thread, ArrayRef<Value*> indices)
        : entry_(entry), ir_(entry.getContext()), threads_(shape.itemCount()), thread_(thread), indices_(indices) {}

    void endWaits() {
        endWaitsOnFailure(entry_, emitLaunchHasFailed, [&](IRBuilderBase& at, Value* ok) {
            ir_.SetInsertPoint(at.GetInsertPoint());
            leaveUnless(ok);
        });
    }

    void lowerAll() {
        const Calls barriers = meetingsAfterChecks(entry_, isBarrier);
        const Calls exchanges = meetingsAfterChecks(entry_, [](const Instruction& it) { return isa<GroupCall>(it); });
        for (GroupCall* call : findGroupCalls(entry_)) {
            ir_.SetInsertPoint(call);
            if (isBarrier(*call))
                lowerBarrier(barriers.contains(call));
            else
                lowerExchange(*call, exchanges.contains(call));
            call->eraseFromParent();
        }
    }

private:
    void leaveUnless(Value* ok) {
        SmallVector<Value*, 3> words;
        for (Value* index : indices_)
            words.push_back(ir_.CreateZExt(index, ir_.getInt64Ty()));
        CheckCall::create(ir_, ok, ir_.getInt32(divergentBarrierSite), words);
    }

    // Neither is `.aligned`, which costs little and lets a kernel whose threads part at a barrier end all the same.
    void lowerBarrier(bool counts) {
        if (!counts) {
            ir_.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, {ir_.getInt32(0)});
            return;
        }
        Value* present =
            ir_.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_red_popc_all, {ir_.getInt32(0), ir_.getTrue()});
        leaveUnless(ir_.CreateICmpEQ(present, ir_.getInt32(threads_)));
    }

    void lowerExchange(GroupCall& call, bool counts) {
        Value* members = emitMembers();
        auto ballot = [&](Value* vote) {
            return ir_.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {members, vote});
        };
        if (counts)
            leaveUnless(ir_.CreateICmpEQ(ballot(ir_.getTrue()), members));

        if (call.operation() == GroupOperation::SubgroupBarrier)
            ir_.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {members});
        else if (call.use_empty())
            return;
        else if (call.operation() == GroupOperation::Ballot)
            call.replaceAllUsesWith(ballot(call.getArgOperand(0)));
        else
            call.replaceAllUsesWith(ir_.CreateIntrinsic(
                Intrinsic::nvvm_shfl_sync_idx_i32,
                {members, call.getArgOperand(0), call.getArgOperand(1), ir_.getInt32(warpThreads - 1)}));
    }

    /// The lanes of this thread's warp that have an item.
    Value* emitMembers() {
        Value* all = ir_.getInt32(UINT32_MAX);
        const uint32_t inLastWarp = threads_ % warpThreads;
        if (inLastWarp == 0)
            return all;
        return ir_.CreateSelect(ir_.CreateICmpULT(thread_, ir_.getInt32(threads_ - inLastWarp)), all,
                                ir_.getInt32(maskTrailingOnes<uint32_t>(inLastWarp)));
    }

    Function& entry_;
    IRBuilder<> ir_;
    uint32_t threads_;
    Value* thread_;
    ArrayRef<Value*> indices_;
};

} // namespace

void lowerCollectives(Function& entry, const GroupShape& shape, Value* thread, ArrayRef<Value*> indices) {
    Lowering lowering(entry, shape, thread, indices);
    // Counted barriers can fail only after some other check has, or in a kernel that is wrong anyway.
    if (!checksOf(entry).empty())
        lowering.endWaits();
    lowering.lowerAll();
}

} // namespace kiln::cuda
