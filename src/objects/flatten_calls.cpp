#include "objects/flatten_calls.h"

#include "objects/call_graph.h"
#include "objects/call_stack.h"
#include "objects/state_machine.h"
#include "support/error.h"

using namespace llvm;

namespace kiln {
namespace {

using namespace objects;

/// Gives the callers from outside a recursive component functions that do the same without recursion.
void removeRecursion(Function& item, const Functions& members, CallStack& stack, Frames frames) {
    auto isFromOutside = [&](const Use& use) {
        return !is_contained(members, cast<Instruction>(use.getUser())->getFunction());
    };
    for (Function* entry : members)
        if (any_of(entry->uses(), isFromOutside))
            entry->replaceUsesWithIf(&mergeRecursive(*entry, members, stack, frames), isFromOutside);
    eraseUnreached(item);
}

void inlineWhereWorthIt(Function& item) {
    for (const Component& component : componentsOf(reachableFrom(item))) {
        Function& function = *component.members.front();
        if (&function == &item || !isWorthInlining(function))
            continue;
        while (!function.use_empty())
            inlineCall(*cast<CallInst>(function.user_back()));
        function.eraseFromParent();
    }
}

} // namespace

bool hasRecursion(Module& module) {
    Functions defined;
    copy_if(make_pointer_range(module), std::back_inserter(defined), [](Function* each) { return !each->empty(); });
    return any_of(componentsOf(defined), std::mem_fn(&Component::isRecursive));
}

bool flattenCalls(Function& item, uint32_t stackLimit, uint32_t overflowSite, Frames frames) {
    eraseUnreached(item);
    if (callsIn(item).empty())
        return false;

    CallStack stack(*item.getParent(), stackLimit, overflowSite);
    for (const Component& component : componentsOf(reachableFrom(item)))
        if (component.isRecursive)
            removeRecursion(item, component.members, stack, frames);
    inlineWhereWorthIt(item);
    if (!callsIn(item).empty() && item.isConvergent())
        throw CompileError("This kernel is too large: where items wait for each other, every call is inlined. "
                           "Call the largest methods from fewer places, or split the work into several launches.");
    if (!callsIn(item).empty())
        mergeShared(item);
    eraseUnreached(item);
    stack.placeIn(item);
    promoteVariables(item);
    return true;
}

} // namespace kiln
