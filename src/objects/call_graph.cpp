#include "objects/call_graph.h"

#include "ir/item.h"
#include "support/error.h"

#include <llvm/ADT/SCCIterator.h>

using namespace llvm;

namespace kiln::objects {
namespace {

/// In instructions: a function that is inlined however often it is called, and what the copies of a larger may add.
constexpr uint64_t smallSize = 200;
constexpr uint64_t mostGrowth = 4000;
/// Items that work together cannot share code by way of a loop around it, in which they would fall out of step.
constexpr uint64_t mostGrowthInGroups = 100'000;

struct Node {
    Function* function = nullptr;
    std::vector<Node*> callees;
};

struct NodeTraits {
    using NodeRef = Node*;
    using ChildIteratorType = std::vector<Node*>::iterator;

    static NodeRef getEntryNode(Node* node) { return node; }
    static ChildIteratorType child_begin(NodeRef node) { return node->callees.begin(); }
    static ChildIteratorType child_end(NodeRef node) { return node->callees.end(); }
};

} // namespace

Function* definedCallee(const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    Function* callee = call ? call->getCalledFunction() : nullptr;
    return callee && !callee->isDeclaration() ? callee : nullptr;
}

std::vector<CallInst*> callsIn(Function& function) {
    std::vector<CallInst*> calls;
    for (Instruction& instruction : instructions(function))
        if (definedCallee(instruction))
            calls.push_back(cast<CallInst>(&instruction));
    return calls;
}

Functions reachableFrom(Function& root, FunctionFilter follows) {
    SetVector<Function*, Functions> found;
    found.insert(&root);
    for (size_t i = 0; i < found.size(); i++)
        for (CallInst* call : callsIn(*found[i]))
            if (follows(*call->getCalledFunction()))
                found.insert(call->getCalledFunction());
    return found.takeVector();
}

Functions reachableFrom(Function& root) {
    return reachableFrom(root, [](const Function&) { return true; });
}

void eraseUnreached(Function& item) {
    const Functions reached = reachableFrom(item);
    const DenseSet<Function*> isReached(reached.begin(), reached.end());
    Functions unreached;
    for (Function& function : *item.getParent())
        if (!function.isDeclaration() && !isReached.contains(&function))
            unreached.push_back(&function);
    for (Function* function : unreached)
        function->dropAllReferences();
    for (Function* function : unreached)
        function->eraseFromParent();
}

std::vector<Component> componentsOf(ArrayRef<Function*> functions) {
    std::vector<Node> nodes(functions.size());
    DenseMap<Function*, Node*> nodeOf;
    Node root;
    for (auto [function, node] : zip(functions, nodes)) {
        node.function = function;
        root.callees.push_back(nodeOf[function] = &node);
    }
    for (Node& node : nodes)
        for (CallInst* call : callsIn(*node.function))
            if (Node* callee = nodeOf.lookup(call->getCalledFunction()))
                node.callees.push_back(callee);

    std::vector<Component> components;
    for (auto cycle = scc_iterator<Node*, NodeTraits>::begin(&root); cycle->front() != &root; ++cycle) {
        components.push_back({{}, cycle.hasCycle()});
        for (const Node* node : *cycle)
            components.back().members.push_back(node->function);
    }
    return components;
}

bool isWorthInlining(const Function& function) {
    const uint64_t size = function.getInstructionCount();
    const Function* item = function.getParent()->getFunction(itemName);
    const uint64_t growth = item && item->isConvergent() ? mostGrowthInGroups : mostGrowth;
    return size <= smallSize || size * function.getNumUses() <= size + growth;
}

std::vector<CallInst*> inlineCall(CallInst& call) {
    InlineFunctionInfo info;
    if (InlineResult result = InlineFunction(call, info); !result.isSuccess())
        throw InternalError(std::string("a call cannot be inlined: ") + result.getFailureReason());
    std::vector<CallInst*> brought;
    for (CallBase* inner : info.InlinedCallSites)
        if (definedCallee(*inner))
            brought.push_back(cast<CallInst>(inner));
    return brought;
}

} // namespace kiln::objects
