#include "objects/inliner.h"

#include "import/import.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln::objects {
namespace {

/// A chain of calls would copy and simplify a larger function once for each link.
constexpr unsigned mostCopiedUpChains = 400;

/// The member that the most cycles are likely to pass through.
Function* chooseCycleBreaker(const Functions& members) {
    DenseMap<Function*, uint64_t> callsTo, callsFrom;
    const DenseSet<Function*> isMember(members.begin(), members.end());
    for (Function* member : members)
        for (CallInst* call : callsIn(*member)) {
            Function* callee = call->getCalledFunction();
            if (callee == member)
                return member;
            callsTo[callee]++;
            callsFrom[member] += isMember.contains(callee);
        }
    auto cycles = [&](Function* member) { return callsTo.lookup(member) * callsFrom.lookup(member); };
    return *max_element(members, [&](Function* left, Function* right) { return cycles(left) < cycles(right); });
}

} // namespace

bool awaitsClasses(const Function& function) {
    return function.hasFnAttribute(dispatcherAttribute) || function.hasFnAttribute(classTestAttribute);
}

void Inliner::prepare(Function& root) {
    if (!prepared_.contains(&root))
        visit(reachableFrom(
            root, [&](const Function& callee) { return !awaitsClasses(callee) && !prepared_.contains(&callee); }));
}

void Inliner::update(Function& function) {
    for (CallInst* call : callsIn(function))
        if (!awaitsClasses(*call->getCalledFunction()))
            prepare(*call->getCalledFunction());
    inlineCalls(function);
    simplify_(function);
}

void Inliner::reconsider(Function& root) {
    verdicts_.clear();
    visit(reachableFrom(root, [](const Function& callee) { return !awaitsClasses(callee); }));
}

void Inliner::visit(ArrayRef<Function*> functions) {
    for (Component& component : componentsOf(functions)) {
        Function* last = component.members.front();
        if (component.isRecursive) {
            last = chooseCycleBreaker(component.members);
            verdicts_[last] = false;
            erase(component.members, last);
            visit(component.members);
        }
        visit(*last);
    }
}

void Inliner::visit(Function& function) {
    const bool isNew = prepared_.insert(&function).second;
    if (inlineCalls(function) || isNew)
        simplify_(function);
}

bool Inliner::inlineCalls(Function& caller) {
    const bool isLink = isLinkOfChain(caller);
    bool changed = false;
    for (std::vector<CallInst*> calls = callsIn(caller); !calls.empty();) {
        std::vector<CallInst*> brought;
        for (CallInst* call : calls) {
            Function& callee = *call->getCalledFunction();
            if (&callee == &caller || !shouldInline(callee))
                continue;
            if (isLink && callee.getInstructionCount() > mostCopiedUpChains) {
                postponed_.insert(&callee);
                continue;
            }
            copy_if(inlineCall(*call), std::back_inserter(brought),
                    [&](CallInst* inner) { return postponed_.contains(inner->getCalledFunction()); });
            changed = true;
        }
        calls = std::move(brought);
    }
    return changed;
}

bool Inliner::isLinkOfChain(Function& function) const {
    return function.hasOneUse() && !awaitsClasses(*cast<Instruction>(function.user_back())->getFunction()) &&
           !function.hasFnAttribute(Attribute::NoInline) && !verdicts_.contains(&function);
}

bool Inliner::shouldInline(Function& callee) {
    auto [verdict, isNew] = verdicts_.try_emplace(&callee);
    if (isNew)
        verdict->second =
            !awaitsClasses(callee) && !callee.hasFnAttribute(Attribute::NoInline) && isWorthInlining(callee);
    return verdict->second;
}

} // namespace kiln::objects
