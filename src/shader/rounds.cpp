#include "ir/accesses.h"
#include "ir/group.h"
#include "shader/barriers.h"
#include "shader/entry.h"

using namespace llvm;

namespace kiln::shader {
namespace {

/// Why an item has stopped for this round.
enum Stop : uint8_t { Failed, Finished, AtBarrier, AtSubgroup, StopCount };

/// The lane that a ballot asks for.
constexpr uint32_t allLanes = UINT32_MAX;

class Rounds {
public:
    Rounds(Function& entry, const GroupShape& group, FaultExits& exits)
        : entry_(entry), group_(group), exits_(exits), ir_(entry.getContext()), word_(ir_.getInt32Ty()),
          state_(exits.variable(ir_.getInt32(0))), stop_(exits.variable(ir_.getInt32(Finished))),
          round_(exits.variable(ir_.getInt32(0))), exchanged_(exits.variable(ir_.getInt32(0))),
          lane_(exits.variable(ir_.getInt32(0))), nextState_(exits.variable(ir_.getInt32(0))) {}

    void build() {
        const SmallVector<GroupCall*> calls = findGroupCalls(entry_);
        const bool exchanges = any_of(calls, std::mem_fn(&GroupCall::isOfSubgroup));
        BasicBlock* first = entry_.getEntryBlock().getSingleSuccessor();
        BasicBlock* head = block("round");
        entry_.getEntryBlock().getTerminator()->setSuccessor(0, head);
        meeting_ = block("meeting");
        ir_.SetInsertPoint(head);
        SwitchInst* dispatch = ir_.CreateSwitch(load(nextState_), meeting_);
        dispatch->addCase(ir_.getInt32(0), first);

        for (BasicBlock& last : entry_)
            if (Instruction* end = last.getTerminator();
                isa_and_nonnull<ReturnInst, UnreachableInst>(end) && &last != &exits_.leaving())
                stopAt(*end, Finished, idle);
        for (GroupCall* call : calls)
            dispatch->addCase(ir_.getInt32(dispatch->getNumCases()), yield(*call, dispatch->getNumCases()));
        for (const auto checks = checksOf(entry_); CheckCall* check : reverse(checks))
            stopAt(*exits_.lower(*check, *meeting_)->getTerminator(), Failed, idle);
        meet(*head, exchanges);
    }

private:
    /// The state of an item that has nothing to do.
    static constexpr uint32_t idle = UINT32_MAX;

    BasicBlock* block(StringRef name) { return BasicBlock::Create(entry_.getContext(), name, &entry_); }
    Value* load(Value* place) { return ir_.CreateLoad(word_, place); }
    Value* element(Value* words, Value* index) { return ir_.CreateInBoundsGEP(word_, words, index); }

    void stopAt(Instruction& end, Stop reason, uint32_t state) {
        ir_.SetInsertPoint(&end);
        ir_.CreateStore(ir_.getInt32(reason), stop_);
        ir_.CreateStore(ir_.getInt32(state), state_);
        ir_.CreateBr(meeting_);
        end.eraseFromParent();
    }

    /// Returns the block in which the item goes on.
    BasicBlock* yield(GroupCall& call, uint32_t state) {
        BasicBlock* before = call.getParent();
        BasicBlock* after = before->splitBasicBlock(&call, "resume");
        if (!call.arg_empty()) {
            ir_.SetInsertPoint(before->getTerminator());
            ir_.CreateStore(ir_.CreateZExt(call.getArgOperand(0), word_), exchanged_);
            ir_.CreateStore(call.arg_size() == 2 ? ir_.CreateAnd(call.getArgOperand(1), group_.subgroupSize - 1)
                                                 : ir_.getInt32(allLanes),
                            lane_);
            ir_.SetInsertPoint(&call);
            call.replaceAllUsesWith(load(exchanged_));
        }
        stopAt(*before->getTerminator(), call.isOfSubgroup() ? AtSubgroup : AtBarrier, state);
        call.eraseFromParent();
        return after;
    }

    /// Each item stamps the word of its reason with the round. Rounds take turns with two sets of words, as a fast item
    /// may stamp the next round's while a slow one reads.
    void meet(BasicBlock& head, bool exchanges) {
        Value* stamps = makeSharedStamps(entry_, group_, 2 * StopCount);
        Value* words = exchanges ? makeSharedWords(entry_, alignTo(group_.itemCount(), group_.subgroupSize)) : nullptr;
        ir_.SetInsertPoint(meeting_);
        if (exchanges) {
            emitBarrier(ir_);
            ir_.CreateStore(load(exchanged_), element(words, emitFlatLocalIndex(ir_, group_)));
        }
        Value* round = ir_.CreateAdd(load(round_), ir_.getInt32(1));
        ir_.CreateStore(round, round_);
        Value* stamp = ir_.CreateOr(round, 1U << 31);
        stamps = element(stamps, ir_.CreateMul(ir_.CreateAnd(round, 1), ir_.getInt32(StopCount)));
        Value* own = load(stop_);
        ir_.CreateStore(stamp, element(stamps, own));
        emitBarrier(ir_);
        std::array<Value*, StopCount> some = {};
        for (auto [reason, found] : enumerate(some))
            found = ir_.CreateICmpEQ(load(element(stamps, ir_.getInt32(reason))), stamp);

        Value* waits = ir_.CreateAnd(ir_.CreateICmpEQ(own, ir_.getInt32(AtBarrier)), some[AtSubgroup]);
        ir_.CreateStore(ir_.CreateSelect(waits, ir_.getInt32(idle), load(state_)), nextState_);
        Value* goesOn = ir_.CreateOr(ir_.CreateAnd(some[AtBarrier], ir_.CreateNot(some[Finished])), some[AtSubgroup]);
        goesOn = ir_.CreateAnd(goesOn, ir_.CreateNot(some[Failed]));
        BasicBlock* again = block("again");
        BasicBlock* over = block("over");
        ir_.CreateCondBr(goesOn, again, over);

        exits_.excludeFrom(*again);
        ir_.SetInsertPoint(again);
        ir_.SetInsertPoint(ir_.CreateBr(&head));
        if (exchanges)
            receive(words);

        ir_.SetInsertPoint(over);
        Value* isStuck = ir_.CreateICmpEQ(own, ir_.getInt32(AtBarrier));
        Value* isInOrder = ir_.CreateOr(ir_.CreateNot(isStuck), some[Failed]);
        SmallVector<Value*, 3> indices = emitGlobalIndices(ir_, entry_, exits_.rank());
        for (Value*& index : indices)
            index = ir_.CreateZExt(index, ir_.getInt64Ty());
        CheckCall* check = CheckCall::create(ir_, isInOrder, ir_.getInt32(divergentBarrierSite), indices);
        ir_.CreateBr(&exits_.leaving());
        exits_.lower(*check, exits_.leaving());
    }

    void receive(Value* words) {
        Instruction* rest = &*ir_.GetInsertPoint();
        words = element(words, ir_.CreateAnd(emitFlatLocalIndex(ir_, group_), -group_.subgroupSize));
        Value* lane = load(lane_);
        Instruction* ballot = nullptr;
        Instruction* shuffle = nullptr;
        SplitBlockAndInsertIfThenElse(ir_.CreateICmpEQ(lane, ir_.getInt32(allLanes)), rest, &ballot, &shuffle);
        ir_.SetInsertPoint(shuffle);
        ir_.CreateStore(load(element(words, lane)), exchanged_);
        ir_.SetInsertPoint(ballot);
        Value* votes = ir_.getInt32(0);
        for (uint32_t voter = 0; voter < group_.subgroupSize; voter++)
            votes =
                ir_.CreateOr(ir_.CreateShl(ir_.CreateAnd(load(element(words, ir_.getInt32(voter))), 1), voter), votes);
        ir_.CreateStore(ir_.CreateAnd(votes, emitLaneMask(ir_, group_)), exchanged_);
    }

    Function& entry_;
    const GroupShape& group_;
    FaultExits& exits_;
    IRBuilder<> ir_;
    Type* word_;
    /// Where the item goes on, once it may.
    Value* state_;
    Value* stop_;
    Value* round_;
    Value* exchanged_;
    Value* lane_;
    /// Where it goes on in the next round.
    Value* nextState_;
    BasicBlock* meeting_ = nullptr;
};

} // namespace

void runInRounds(Function& entry, const GroupShape& group, FaultExits& exits) {
    Rounds(entry, group, exits).build();
}

} // namespace kiln::shader
