#include "objects/devirtualize.h"

#include "ir/intrinsics.h"
#include "ir/markers.h"
#include "objects/merges.h"

#include <llvm/Analysis/ConstantFolding.h>

using namespace llvm;

namespace kiln::objects {
namespace {

/// How often a target may be inlined into itself for objects made in sight, as in a chain of `Select`s.
constexpr unsigned mostNestings = 8;

bool isConstantClass(Value& objectClass) {
    return all_of(Sources(objectClass).leaves, IsaPred<Constant>);
}

std::optional<ClassSet> possibleClasses(Value& objectClass, const ClassFlow* flow) {
    ClassSet result;
    const Sources sources(objectClass);
    for (Value* leaf : sources.leaves) {
        if (isNothing(leaf))
            continue;
        if (auto* constant = dyn_cast<ConstantInt>(leaf))
            result.classes.insert(constant->getSExtValue());
        else if (flow && Marker::numberOf(leaf, Marker::Class))
            result.add(flow->classesOf(*cast<CallInst>(leaf)->getArgOperand(0)));
        else
            return std::nullopt;
    }
    return result;
}

/// Runs a class test, which is one block of logic and comparisons.
bool passes(Function& test, int32_t objectClass) {
    Argument* parameter = test.getArg(0);
    DenseMap<Value*, Constant*> values = {{parameter, ConstantInt::getSigned(parameter->getType(), objectClass)}};
    auto valueOf = [&](Value* operand) { return values.lookup_or(operand, dyn_cast<Constant>(operand)); };
    for (Instruction& instruction : drop_end(test.getEntryBlock())) {
        const SmallVector<Constant*, 2> operands(map_range(instruction.operands(), valueOf));
        values[&instruction] = ConstantFoldInstOperands(&instruction, operands, test.getDataLayout());
    }
    return valueOf(test.getEntryBlock().getTerminator()->getOperand(0))->isOneValue();
}

void replace(CallInst& call, Value* result) {
    if (!call.use_empty())
        call.replaceAllUsesWith(result);
    call.eraseFromParent();
}

bool resolveTest(CallInst& call, const std::optional<ClassSet>& possible) {
    Function& test = *call.getCalledFunction();
    Value* objectClass = call.getArgOperand(0);
    IRBuilder<> ir(&call);
    if (isConstantClass(*objectClass)) {
        replace(call,
                mapSources(*objectClass, Sources(*objectClass), call.getType(), call, [&](Value& leaf, Instruction&) {
                    return ir.getInt1(!isNothing(&leaf) && passes(test, cast<ConstantInt>(leaf).getSExtValue()));
                }));
        return true;
    }
    if (!possible)
        return false;
    const size_t passing = count_if(possible->classes, [&](int32_t known) { return passes(test, known); });
    if (passing != 0 && (passing != possible->classes.size() || !possible->isComplete))
        return false;
    if (possible->mayBeCaptured)
        keepClassAlive(ir, objectClass);
    const bool isOfObject = Marker::numberOf(objectClass, Marker::Class).has_value();
    Value* isNotNull = ir.CreateIsNotNull(isOfObject ? cast<CallInst>(objectClass)->getArgOperand(0) : objectClass);
    replace(call, passing == 0 ? ir.getFalse() : isNotNull);
    return true;
}

bool leaveToRunTime(CallInst& test) {
    IRBuilder<> ir(&test);
    keepClassAlive(ir, test.getArgOperand(0));
    return true;
}

/// How many times the code around a call has come from `target`.
unsigned nestings(const CallInst& call, const Function& target) {
    unsigned count = call.getFunction() == &target ? mostNestings : 0;
    for (const DILocation* at = call.getDebugLoc(); at; at = at->getInlinedAt())
        count += at->getScope()->getSubprogram() == target.getSubprogram();
    return count;
}

/// What tells a case from the others. Classes that inherit one method share their code.
Value* identityOf(BasicBlock& body) {
    auto calls = make_filter_range(body, IsaPred<CallInst>);
    Function* method = hasSingleElement(calls) ? definedCallee(*calls.begin()) : nullptr;
    return method && !awaitsClasses(*method) ? static_cast<Value*>(method) : &body;
}

Function* copyCase(Function& dispatcher, ConstantInt* objectClass) {
    ValueToValueMapTy map;
    map[dispatcher.getArg(0)] = objectClass;
    Function* target = CloneFunction(&dispatcher, map);
    target->removeFnAttr(dispatcherAttribute);
    target->removeFnAttr(Attribute::NoInline);
    removeUnreachableBlocks(*target);
    return target;
}

} // namespace

Function* Devirtualizer::target(Function& dispatcher, int32_t objectClass) {
    if (const auto known = targets_.find({&dispatcher, objectClass}); known != targets_.end())
        return known->second;
    auto* cases = cast<SwitchInst>(dispatcher.getEntryBlock().getTerminator());
    const auto found = cases->findCaseValue(ConstantInt::getSigned(Type::getInt32Ty(cases->getContext()), objectClass));
    Function* result = nullptr;
    if (found != cases->case_default()) {
        Function*& shared = sharedTargets_[{&dispatcher, identityOf(*found->getCaseSuccessor())}];
        result = shared ? shared : shared = copyCase(dispatcher, found->getCaseValue());
        inliner_.prepare(*result);
    }
    return targets_[{&dispatcher, objectClass}] = result;
}

Function& Devirtualizer::switchAmong(Function& dispatcher, const Cases& cases) {
    Function*& function = switches_[{&dispatcher, cases}];
    if (function)
        return *function;
    function = Function::Create(dispatcher.getFunctionType(), Function::InternalLinkage, dispatcher.getName(),
                                dispatcher.getParent());
    LLVMContext& context = function->getContext();
    IRBuilder<> ir(BasicBlock::Create(context, "", function));
    auto finish = [&](Value* result) { ir.CreateRet(function->getReturnType()->isVoidTy() ? nullptr : result); };
    if (cases.empty()) {
        // Only a class that is yet to be found can come here. The call must stay, so that the code behind it does.
        function->addFnAttr(Attribute::NoInline);
        keepClassAlive(ir, function->getArg(0));
        finish(function->getReturnType()->isVoidTy() ? nullptr : Constant::getNullValue(function->getReturnType()));
        return *function;
    }

    SwitchInst* choice = ir.CreateSwitch(function->getArg(0), BasicBlock::Create(context, "", function));
    ir.SetInsertPoint(choice->getDefaultDest());
    CheckCall::create(ir, ir.getFalse(), ir.getInt32(unknownClassSite));
    ir.CreateUnreachable();
    DenseMap<Function*, BasicBlock*> blocks;
    for (auto [objectClass, target] : cases) {
        BasicBlock*& block = blocks[target];
        if (!block) {
            ir.SetInsertPoint(block = BasicBlock::Create(context, "", function));
            finish(ir.CreateCall(target, SmallVector<Value*>(make_pointer_range(drop_begin(function->args())))));
        }
        choice->addCase(ir.getInt32(objectClass), block);
    }
    return *function;
}

bool Devirtualizer::resolveDispatch(CallInst& call, Reach reach, const ClassSet& possible) {
    Function& dispatcher = *call.getCalledFunction();
    Value* objectClass = call.getArgOperand(0);
    Cases cases;
    SmallPtrSet<Function*, 4> distinct;
    for (int32_t known : possible.classes)
        if (Function* found = target(dispatcher, known))
            distinct.insert(cases[known] = found);
    const bool isLocal = isConstantClass(*objectClass);
    auto recurs = [&](Function* found) { return nestings(call, *found) >= (isLocal ? mostNestings : 1); };
    const bool isInReach = distinct.size() <= 1 || (reach == Reach::Local && isLocal);
    if (reach != Reach::All && (!isInReach || any_of(distinct, recurs)))
        return false;

    IRBuilder<> ir(&call);
    if (distinct.size() == 1) {
        if (possible.mayBeCaptured)
            keepClassAlive(ir, objectClass);
        replace(call, ir.CreateCall(*distinct.begin(), SmallVector<Value*>(drop_begin(call.args()))));
    } else if (distinct.empty() && !possible.mayBeCaptured) {
        replace(call, call.use_empty() ? nullptr : Constant::getNullValue(call.getType()));
    } else {
        call.setCalledFunction(&switchAmong(dispatcher, cases));
        // A call that never runs need not make its arguments escape.
        for (Use& argument : call.args())
            if (distinct.empty() && argument->getType()->isIntegerTy(64))
                argument.set(ir.getInt64(0));
    }
    return true;
}

bool Devirtualizer::run(Function& function, Reach reach, const ClassFlow* flow) {
    // All is asked first, since the flow knows nothing of the instructions that take the calls' places.
    std::vector<std::pair<CallInst*, std::optional<ClassSet>>> calls;
    for (CallInst* call : callsIn(function)) {
        if (!awaitsClasses(*call->getCalledFunction()))
            continue;
        std::optional<ClassSet> possible = possibleClasses(*call->getArgOperand(0), flow);
        if (!possible && flow && call->hasFnAttr(dispatcherAttribute))
            possible = flow->classesOf(*receiverOf(*call).get());
        calls.emplace_back(call, std::move(possible));
    }
    bool changed = false;
    for (const auto& [call, possible] : calls) {
        if (call->hasFnAttr(dispatcherAttribute))
            changed |= possible && resolveDispatch(*call, reach, *possible);
        else
            changed |= resolveTest(*call, possible) || (reach == Reach::All && leaveToRunTime(*call));
    }
    return changed;
}

} // namespace kiln::objects
