#include "captures/bind.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {
namespace {

/// Copies a node, and those that it is reached from, into the plan, and gives its number there.
int32_t keepNode(int32_t node, const Bindings& bindings, std::map<int32_t, int32_t>& kept, Plan& plan) {
    if (node < 0)
        return node;
    if (auto found = kept.find(node); found != kept.end())
        return found->second;
    PlanEntry entry = bindings.plan.nodes[node];
    entry.node = keepNode(entry.node, bindings, kept, plan);
    plan.nodes.push_back(entry);
    return kept[node] = static_cast<int32_t>(plan.nodes.size() - 1);
}

void describeRegion(Argument& parameter, const Bindings::Slot& slot, bool usesHostPointers) {
    parameter.addAttr(Attribute::getWithAlignment(parameter.getContext(), Align(slot.alignment)));
    if (usesHostPointers || (slot.flags & RegionUse::Synchronises))
        return;
    parameter.addAttr(Attribute::NoAlias);
    if (!(slot.flags & (RegionUse::Writes | RegionUse::Allocates)))
        parameter.addAttr(Attribute::ReadOnly);
}

} // namespace

Plan makeParameters(Module& module, const Bindings& bindings, Signature& signature) {
    Function& old = itemFunction(module);
    // The heap comes last. A Class slot stays even if unused, as a launch learns of new classes through it.
    auto order = [&](int32_t number) {
        return std::pair(bindings.slots[number].entry.source == PlanEntry::Source::Heap, number);
    };
    std::map<std::pair<bool, int32_t>, std::vector<CallInst*>> used;
    for (auto [number, slot] : enumerate(bindings.slots))
        if (slot.entry.source == PlanEntry::Source::Class || slot.entry.source == PlanEntry::Source::Heap ||
            slot.isRoot())
            used[order(static_cast<int32_t>(number))];
    for (auto [call, number] : findMarkers(old, Marker::Slot))
        used[order(number)].push_back(call);

    SmallVector<Type*> types(old.getFunctionType()->params());
    for (const auto& [key, calls] : used)
        types.push_back(bindings.slots[key.second].type);
    Function* item =
        Function::Create(FunctionType::get(old.getReturnType(), types, false), old.getLinkage(), "", module);
    item->takeName(&old);
    item->copyAttributesFrom(&old);
    item->copyMetadata(&old, 0);
    item->splice(item->begin(), &old);
    for (auto [index, parameter] : zip(old.args(), item->args()))
        index.replaceAllUsesWith(&parameter);
    Argument* parameter = item->arg_begin() + old.arg_size();
    old.eraseFromParent();

    Plan plan = bindings.plan;
    plan.nodes.clear();
    std::map<int32_t, int32_t> kept;
    for (const auto& [key, calls] : used) {
        const Bindings::Slot& slot = bindings.slots[key.second];
        AttrBuilder facts(module.getContext(),
                          calls.empty() ? AttributeSet() : calls[0]->getAttributes().getRetAttrs());
        parameter->addAttrs(facts);
        if (slot.entry.isRegion()) {
            describeRegion(*parameter, slot, bindings.usesHostPointers);
            signature.regions.push_back(
                {static_cast<uint32_t>(plan.slots.size()), slot.flags, static_cast<uint32_t>(slot.entry.bytes)});
        }
        plan.slots.push_back(slot.entry);
        plan.slots.back().node = keepNode(slot.entry.node, bindings, kept, plan);
        for (CallInst* call : calls) {
            call->replaceAllUsesWith(parameter);
            call->eraseFromParent();
        }
        parameter++;
    }
    signature.slotCount = plan.slots.size();
    signature.usesHostPointers = bindings.usesHostPointers;
    return plan;
}

} // namespace kiln
