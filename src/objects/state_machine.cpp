#include "objects/state_machine.h"

#include "objects/routine.h"
#include "objects/steering.h"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace kiln::objects {
namespace {

/// Where the values of a frame lie, as distances below the top of the stack.
class FrameLayout {
public:
    uint64_t add(uint64_t bytes, Align alignment) {
        return depth_ = alignTo(depth_ + bytes, std::min(alignment, CallStack::alignment));
    }
    uint64_t size() const { return alignTo(depth_, CallStack::alignment); }

private:
    uint64_t depth_ = 0;
};

/// One loop around a switch, with a state for the start of each function and for the return from each call.
///
/// Whatever passes from block to block goes through a variable, and the caller promotes those. The head of a loop that
/// holds a call is a state too, since coming back into the middle of a loop would make the flow irreducible.
class StateMachine {
public:
    /// Without a stack, no function is active twice, and so its variables keep their values during a call.
    StateMachine(Function& host, const CallStack* stack)
        : host_(host), stack_(stack), ir_(host.getContext()), start_(newBlock("start")), next_(newBlock("next")),
          exit_(newBlock("exit")) {
        BasicBlock* dispatch = newBlock("dispatch");
        BranchInst::Create(dispatch, start_);
        BranchInst::Create(dispatch, next_);
        state_ = newVariable(ir_.getInt32Ty(), "state");
        ir_.SetInsertPoint(dispatch);
        states_ = ir_.CreateSwitch(read(state_), stack ? newBlock("never") : exit_);
        if (stack)
            new UnreachableInst(host.getContext(), states_->getDefaultDest());
    }

    /// Saves these values, and where to return to, in memory that holds nothing else.
    void keepApart(DenseSet<const Value*> steering) {
        steering_ = std::move(steering);
        twin_ = stack_->addTwin(start_->begin());
    }

    /// Takes the blocks of the routines, and runs the first with the host's arguments.
    void build(ArrayRef<Routine> routines, ArrayRef<Argument*> fixed) {
        for (Argument* argument : fixed)
            argument->replaceAllUsesWith(host_.getArg(argument->getArgNo()));
        for (const Routine& routine : routines)
            adopt(routine, fixed);
        for (const Routine& routine : routines)
            for (const Routine::Call& site : routine.calls)
                if (site.resume)
                    resumes_.push_back(site.resume);
        begin(routines.front());
        for (const Routine& routine : routines) {
            for (const Routine::Call& site : routine.calls)
                lowerCall(routine, site);
            for (ReturnInst* exit : routine.returns)
                lowerReturn(routine, *exit);
            for (const auto& [header, latches] : routine.loops)
                repeatThroughSwitch(*header, latches);
        }
    }

private:
    static constexpr uint32_t finished = 0;
    static constexpr uint64_t stateBytes = 4;

    BasicBlock* newBlock(StringRef name) { return BasicBlock::Create(host_.getContext(), name, &host_); }

    AllocaInst* newVariable(Type* type, const Twine& name = "") {
        return new AllocaInst(type, 0, name, start_->begin());
    }

    Value* read(AllocaInst* variable) { return ir_.CreateLoad(variable->getAllocatedType(), variable); }

    AllocaInst* resultOf(Type* type) {
        AllocaInst*& variable = results_[type];
        return variable ? variable : variable = newVariable(type, "result");
    }

    AllocaInst* tailCalls() {
        if (!tailCalls_)
            new StoreInst(ir_.getInt32(0), tailCalls_ = newVariable(ir_.getInt32Ty(), "tailcalls"),
                          start_->getTerminator()->getIterator());
        return tailCalls_;
    }

    ConstantInt* stateOf(BasicBlock* block) {
        ConstantInt*& state = stateNumbers_[block];
        if (!state)
            states_->addCase(state = ir_.getInt32(states_->getNumCases() + 1), block);
        return state;
    }

    void goTo(Value* state) {
        ir_.CreateStore(state, state_);
        ir_.CreateBr(next_);
    }

    /// Replaces each use of a value by what `reload` makes just before it.
    void reloadAtUses(Value& value, function_ref<Value*()> reload) {
        for (Use& use : make_early_inc_range(value.uses())) {
            ir_.SetInsertPoint(cast<Instruction>(use.getUser()));
            use.set(reload());
        }
    }

    AllocaInst* keepInVariable(Value& value) {
        AllocaInst* variable = variables_[&value] = newVariable(value.getType(), value.getName());
        reloadAtUses(value, [&] { return read(variable); });
        return variable;
    }

    /// Each phi gets a variable for the edges to write, apart from its own, which other edges may still need.
    void removePhis(BasicBlock& block) {
        for (PHINode& phi : block.phis()) {
            AllocaInst* incoming = newVariable(phi.getType());
            for (auto [value, from] : zip(phi.incoming_values(), phi.blocks()))
                new StoreInst(value, incoming, from->getTerminator()->getIterator());
            phis_.emplace_back(&phi, incoming);
        }
    }

    void adopt(const Routine& routine, ArrayRef<Argument*> fixed) {
        Function& function = *routine.function;
        for (Instruction* invariant : routine.invariants)
            invariant->moveBefore(start_->getTerminator()->getIterator());
        SmallVector<BasicBlock*> blocks(make_pointer_range(function));
        host_.splice(host_.end(), &function);

        for (BasicBlock* block : blocks)
            removePhis(*block);
        for (auto [phi, incoming] : phis_)
            phi->dropAllReferences();
        SmallVector<Instruction*> crossing;
        for (BasicBlock* block : blocks)
            for (Instruction& instruction : *block)
                if (!isa<AllocaInst, PHINode>(instruction) && instruction.isUsedOutsideOfBlock(block))
                    crossing.push_back(&instruction);
        for (Instruction* instruction : crossing) {
            AllocaInst* variable = keepInVariable(*instruction);
            if (!endsPiece(routine, *instruction))
                new StoreInst(instruction, variable, std::next(instruction->getIterator()));
        }
        for (auto [phi, incoming] : std::exchange(phis_, {})) {
            AllocaInst* variable = keepInVariable(*phi);
            ir_.SetInsertPoint(phi->getParent()->getFirstNonPHIIt());
            ir_.CreateStore(read(incoming), variable);
            phi->removeFromParent();
            removed_.emplace_back(phi);
        }
        for (Argument& argument : function.args())
            if (!is_contained(fixed, &argument))
                keepInVariable(argument);

        placeAllocas(routine);
        entries_[&function] = routine.entry;
        if (!stack_)
            returnStates_[&function] = newVariable(ir_.getInt32Ty(), "return");
    }

    static bool endsPiece(const Routine& routine, const Instruction& instruction) {
        return any_of(routine.calls, [&](const Routine::Call& site) { return site.call == &instruction; });
    }

    /// While a function runs, its allocas are at the top of the stack.
    void placeAllocas(const Routine& routine) {
        FrameLayout frame;
        for (AllocaInst* memory : routine.allocas) {
            if (!stack_) {
                memory->moveBefore(start_->begin());
                continue;
            }
            const uint64_t depth = frame.add(*memory->getAllocationSize(host_.getDataLayout()), memory->getAlign());
            reloadAtUses(*memory, [&] { return stack_->below(ir_, depth); });
            memory->eraseFromParent();
        }
        localBytes_[routine.function] = frame.size();
        ir_.SetInsertPoint(routine.entry->begin());
        if (stack_)
            stack_->push(ir_, frame.size());
    }

    void begin(const Routine& first) {
        ir_.SetInsertPoint(start_->getTerminator());
        for (auto [parameter, argument] : zip(first.function->args(), host_.args()))
            if (AllocaInst* variable = variables_.lookup(&parameter))
                ir_.CreateStore(&argument, variable);
        ir_.CreateStore(stateOf(first.entry), state_);
        if (stack_)
            base_ = stack_->top(ir_);
        else
            ir_.CreateStore(ir_.getInt32(finished), returnStates_.at(first.function));

        ir_.SetInsertPoint(exit_);
        if (stack_)
            stack_->setTop(ir_, base_);
        Type* type = host_.getReturnType();
        ir_.CreateRet(type->isVoidTy() ? nullptr : read(resultOf(type)));
    }

    /// With one place to return to, a frame need not say which.
    bool savesState() const { return resumes_.size() > 1; }

    /// Pushes what is needed after a call, under the state that will pop it again.
    void saveFrame(const Routine::Call& site) {
        const DataLayout& layout = host_.getDataLayout();
        FrameLayout frame;
        if (savesState() || site.live.empty())
            frame.add(stateBytes, Align(stateBytes));
        SmallVector<std::tuple<AllocaInst*, uint64_t, Value*>> places;
        auto place = [&](Value* value) {
            const uint64_t bytes = layout.getTypeAllocSize(value->getType());
            places.emplace_back(variables_.at(value), frame.add(bytes, layout.getABITypeAlign(value->getType())),
                                steering_.contains(value) ? twin_ : nullptr);
        };
        // Small values fill the word that the state begins.
        for (uint64_t bytes : {1, 2, 4})
            for (Value* value : site.live)
                if (layout.getTypeAllocSize(value->getType()) == bytes)
                    place(value);
        for (Value* value : site.live)
            if (!is_contained({1, 2, 4}, layout.getTypeAllocSize(value->getType()).getFixedValue()))
                place(value);

        stack_->push(ir_, frame.size());
        if (savesState())
            ir_.CreateStore(stateOf(site.resume), stack_->below(ir_, stateBytes, twin_));
        IRBuilder<> after(&site.resume->front());
        for (auto [variable, depth, memory] : places) {
            Type* type = variable->getAllocatedType();
            Type* stored = type->isIntegerTy() ? ir_.getIntNTy(layout.getTypeAllocSizeInBits(type)) : type;
            const Align alignment = commonAlignment(CallStack::alignment, depth);
            ir_.CreateAlignedStore(ir_.CreateZExt(read(variable), stored), stack_->below(ir_, depth, memory),
                                   alignment);
            Value* saved = after.CreateAlignedLoad(stored, stack_->below(after, depth, memory), alignment);
            after.CreateStore(after.CreateTrunc(saved, type), variable);
        }
        stack_->pop(after, frame.size());
    }

    void lowerCall(const Routine& caller, const Routine::Call& site) {
        CallInst& call = *site.call;
        Function* callee = call.getCalledFunction();
        call.getNextNode()->eraseFromParent();
        ir_.SetInsertPoint(call.getParent());
        if (!site.resume) {
            stack_->countTailCall(ir_, tailCalls());
            stack_->pop(ir_, localBytes_.at(caller.function));
        } else if (stack_) {
            saveFrame(site);
        } else {
            ir_.CreateStore(stateOf(site.resume), returnStates_.at(callee));
        }
        for (auto [parameter, argument] : zip(callee->args(), call.args()))
            if (AllocaInst* variable = variables_.lookup(&parameter))
                ir_.CreateStore(argument, variable);
        goTo(stateOf(entries_.at(callee)));

        if (AllocaInst* variable = variables_.lookup(&call)) {
            ir_.SetInsertPoint(site.resume->begin());
            ir_.CreateStore(read(resultOf(call.getType())), variable);
        }
        call.dropAllReferences();
        call.removeFromParent();
        removed_.emplace_back(&call);
    }

    void lowerReturn(const Routine& routine, ReturnInst& exit) {
        Value* result = exit.getReturnValue();
        ir_.SetInsertPoint(exit.getParent());
        exit.eraseFromParent();
        if (result)
            ir_.CreateStore(result, resultOf(result->getType()));
        if (!stack_)
            return goTo(read(returnStates_.at(routine.function)));
        stack_->pop(ir_, localBytes_.at(routine.function));
        ir_.CreateBr(returnBlock());
    }

    BasicBlock* returnBlock() {
        if (return_)
            return return_;
        const IRBuilderBase::InsertPointGuard restore(ir_);
        if (resumes_.empty())
            return exit_;
        BasicBlock* toCaller = newBlock("caller");
        ir_.SetInsertPoint(return_ = newBlock("return"));
        ir_.CreateCondBr(ir_.CreateICmpEQ(stack_->top(ir_), base_), exit_, toCaller);
        ir_.SetInsertPoint(toCaller);
        if (savesState())
            goTo(ir_.CreateLoad(ir_.getInt32Ty(), stack_->below(ir_, stateBytes, twin_)));
        else
            goTo(stateOf(resumes_.front()));
        return return_;
    }

    void repeatThroughSwitch(BasicBlock& header, ArrayRef<BasicBlock*> latches) {
        ir_.SetInsertPoint(newBlock("repeat"));
        for (BasicBlock* latch : latches)
            latch->getTerminator()->replaceSuccessorWith(&header, ir_.GetInsertBlock());
        goTo(stateOf(&header));
    }

    Function& host_;
    const CallStack* stack_;
    IRBuilder<> ir_;
    BasicBlock *start_, *next_, *exit_, *return_ = nullptr;
    AllocaInst *state_, *tailCalls_ = nullptr, *twin_ = nullptr;
    DenseSet<const Value*> steering_;
    SwitchInst* states_;
    /// The top of the stack when the host began.
    Value* base_ = nullptr;
    std::vector<BasicBlock*> resumes_;
    DenseMap<BasicBlock*, ConstantInt*> stateNumbers_;
    DenseMap<Value*, AllocaInst*> variables_;
    DenseMap<Type*, AllocaInst*> results_;
    DenseMap<Function*, BasicBlock*> entries_;
    DenseMap<Function*, AllocaInst*> returnStates_;
    DenseMap<Function*, uint64_t> localBytes_;
    std::vector<std::pair<PHINode*, AllocaInst*>> phis_;
    /// Kept until the end, since their addresses are keys of `variables_`.
    std::vector<unique_value> removed_;
};

/// The arguments of a function that is recursive by itself which each of its calls passes on unchanged.
SmallVector<Argument*> fixedArguments(Function& function) {
    SmallVector<Argument*> fixed(make_pointer_range(function.args()));
    for (CallInst* call : callsIn(function))
        if (call->getCalledFunction() == &function)
            erase_if(fixed, [&](Argument* argument) { return call->getArgOperand(argument->getArgNo()) != argument; });
    return fixed;
}

Function& declareLike(Function& function) {
    return *Function::Create(function.getFunctionType(), Function::InternalLinkage, function.getName(),
                             function.getParent());
}

/// Copies that call one another, with that of `entry` first.
Functions copyComponent(Function& entry, ArrayRef<Function*> members) {
    Functions originals = {&entry}, copies;
    copy_if(members, std::back_inserter(originals), [&](Function* member) { return member != &entry; });
    for (Function* original : originals) {
        ValueToValueMapTy map;
        copies.push_back(CloneFunction(original, map));
    }
    for (auto [original, copy] : zip(originals, copies))
        original->replaceUsesWithIf(copy, [&](const Use& use) {
            return is_contained(copies, cast<Instruction>(use.getUser())->getFunction());
        });
    return copies;
}

void merge(Function& host, const Functions& members, ArrayRef<Argument*> fixed, const CallStack* stack,
           Frames frames = Frames::Whole) {
    std::vector<Routine> routines;
    for (Function* member : members)
        routines.push_back(cutAtCalls(*member, members, fixed, stack != nullptr));
    StateMachine machine(host, stack);
    if (frames == Frames::SteeringApart)
        machine.keepApart(findSteeringValues(members));
    machine.build(routines, fixed);
    for (Function* member : members)
        member->eraseFromParent();
}

} // namespace

Function& mergeRecursive(Function& entry, ArrayRef<Function*> members, const CallStack& stack, Frames frames) {
    const Functions copies = copyComponent(entry, members);
    Function& host = declareLike(entry);
    merge(host, copies, copies.size() == 1 ? fixedArguments(*copies.front()) : SmallVector<Argument*>(), &stack,
          frames);
    promoteVariables(host);
    return host;
}

void mergeShared(Function& item) {
    Function& body = declareLike(item);
    body.splice(body.end(), &item);
    for (auto [argument, parameter] : zip(item.args(), body.args()))
        argument.replaceAllUsesWith(&parameter);
    merge(item, reachableFrom(body), to_vector(make_pointer_range(body.args())), nullptr);
}

void promoteVariables(Function& function) {
    removeUnreachableBlocks(function);
    SmallVector<AllocaInst*> variables;
    for (Instruction& instruction : function.getEntryBlock())
        if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && isAllocaPromotable(variable))
            variables.push_back(variable);
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
}

} // namespace kiln::objects
