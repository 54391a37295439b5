#include "objects/routine.h"

#include "objects/liveness.h"

using namespace llvm;

namespace kiln::objects {
namespace {

/// Whether nothing follows a call but branches and the return of its result.
bool isFollowedByReturn(CallInst& call) {
    Value* result = &call;
    SmallPtrSet<BasicBlock*, 4> seen;
    for (Instruction* next = call.getNextNode();;) {
        if (auto* exit = dyn_cast<ReturnInst>(next))
            return !exit->getReturnValue() || exit->getReturnValue() == result;
        auto* branch = dyn_cast<BranchInst>(next);
        if (!branch || branch->isConditional() || !seen.insert(branch->getParent()).second)
            return false;
        BasicBlock* target = branch->getSuccessor(0);
        auto phis = target->phis();
        auto carrier =
            find_if(phis, [&](PHINode& phi) { return phi.getIncomingValueForBlock(branch->getParent()) == result; });
        if (carrier != phis.end())
            result = &*carrier;
        next = &*target->getFirstNonPHIIt();
    }
}

/// A tail call gives up the caller's frame, into which no argument may point.
bool isTailCall(CallInst& call, const Routine& routine) {
    auto mayPointIntoFrame = [&](Value* argument) {
        return argument->getType()->isPointerTy() && !routine.allocas.empty();
    };
    return none_of(call.args(), mayPointIntoFrame) && isFollowedByReturn(call);
}

class Cutter {
public:
    Cutter(Function& function, ArrayRef<Argument*> fixed)
        : function_(function), routine_{&function, &function.getEntryBlock(), {}, {}, {}, {}, {}},
          isInvariant_(fixed.begin(), fixed.end()) {}

    Routine run(ArrayRef<Function*> members, bool findsTailCalls) {
        removeUnreachableBlocks(function_);
        for (Instruction& instruction : make_early_inc_range(instructions(function_))) {
            if (instruction.isLifetimeStartOrEnd())
                instruction.eraseFromParent();
            else if (auto* memory = dyn_cast<AllocaInst>(&instruction))
                routine_.allocas.push_back(memory);
        }
        for (CallInst* call : callsIn(function_))
            if (is_contained(members, call->getCalledFunction()))
                routine_.calls.push_back({call, nullptr, {}});
        for (Routine::Call& site : routine_.calls) {
            Instruction* next = site.call->getNextNode();
            if (findsTailCalls && isTailCall(*site.call, routine_))
                changeToUnreachable(next);
            else
                site.resume = site.call->getParent()->splitBasicBlock(next, "resume");
        }
        EliminateUnreachableBlocks(function_);
        for (BasicBlock& block : function_)
            if (auto* exit = dyn_cast<ReturnInst>(block.getTerminator()))
                routine_.returns.push_back(exit);

        findInvariants();
        recomputeAddresses();
        findLiveValues();
        findLoops();
        return std::move(routine_);
    }

private:
    void findInvariants() {
        auto isInvariant = [&](Value* operand) { return isa<Constant>(operand) || isInvariant_.contains(operand); };
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
            for (Instruction& instruction : *block)
                if (!instruction.mayReadFromMemory() && isSafeToSpeculativelyExecute(&instruction) &&
                    all_of(instruction.operands(), isInvariant)) {
                    instruction.dropUBImplyingAttrsAndMetadata();
                    isInvariant_.insert(&instruction);
                    routine_.invariants.push_back(&instruction);
                }
    }

    SmallVector<Routine::Call*> callsCrossedBy(Value& value) {
        SmallVector<Routine::Call*> crossed;
        if (isInvariant_.contains(&value) || isa<AllocaInst>(value))
            return crossed;
        const auto live = liveInBlocks(value);
        for (Routine::Call& site : routine_.calls)
            if (site.call != &value && live.contains(site.resume))
                crossed.push_back(&site);
        return crossed;
    }

    /// An index takes less room in a frame than an address, and keeps it plain what the address points into.
    void recomputeAddresses() {
        for (BasicBlock* block : post_order(&function_))
            for (Instruction& instruction : make_early_inc_range(reverse(*block))) {
                if (!isa<GetElementPtrInst, ZExtInst, SExtInst>(instruction) || callsCrossedBy(instruction).empty())
                    continue;
                for (Use& use : make_early_inc_range(instruction.uses())) {
                    auto* user = cast<Instruction>(use.getUser());
                    if (isa<PHINode>(user))
                        continue;
                    Instruction* copy = instruction.clone();
                    copy->insertBefore(user->getIterator());
                    use.set(copy);
                }
                if (instruction.use_empty())
                    instruction.eraseFromParent();
            }
    }

    void findLiveValues() {
        auto note = [&](Value& value) {
            for (Routine::Call* site : callsCrossedBy(value))
                site->live.push_back(&value);
        };
        for_each(function_.args(), note);
        for_each(instructions(function_), note);
    }

    void findLoops() {
        const DominatorTree dominators(function_);
        const LoopInfo loops(dominators);
        for (const Routine::Call& site : routine_.calls)
            for (Loop* loop = loops.getLoopFor(site.call->getParent()); loop; loop = loop->getParentLoop())
                if (auto [entry, isNew] = routine_.loops.try_emplace(loop->getHeader()); isNew)
                    loop->getLoopLatches(entry->second);
    }

    Function& function_;
    Routine routine_;
    DenseSet<Value*> isInvariant_;
};

} // namespace

Routine cutAtCalls(Function& function, ArrayRef<Function*> members, ArrayRef<Argument*> fixed, bool findsTailCalls) {
    return Cutter(function, fixed).run(members, findsTailCalls);
}

} // namespace kiln::objects
