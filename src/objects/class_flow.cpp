#include "objects/class_flow.h"

#include "ir/markers.h"
#include "objects/fold_markers.h"

using namespace llvm;

namespace kiln::objects {
namespace {

/// Stands for an array's elements, and for wherever a reference came from when that is no field.
constexpr int32_t noField = 0;

/// The first node owns the static fields, and the fields of all objects that were there before the launch.
constexpr unsigned outside = 0;

SparseBitVector<> only(unsigned node) {
    SparseBitVector<> nodes;
    nodes.set(node);
    return nodes;
}

bool mayHoldReference(const Type* type) {
    return type->isPointerTy() || type->isStructTy() || (type->isIntegerTy() && type->getIntegerBitWidth() >= 64);
}

} // namespace

const Use& receiverOf(const CallInst& dispatch) {
    return *find_if(dispatch.args(), [](const Use& use) { return use->getType()->isIntegerTy(64); });
}

void ClassSet::add(const ClassSet& other) {
    classes.insert(other.classes.begin(), other.classes.end());
    mayBeCaptured |= other.mayBeCaptured;
    isComplete &= other.isComplete;
}

ClassFlow::ClassFlow(Function& item, const ObjectModel& model, Targets targets) : model_(model) {
    captured(noField);
    functions_.insert(&item);
    do {
        changed_ = false;
        for (size_t i = 0; i < functions_.size(); i++) // NOLINT(modernize-loop-convert): it grows
            for (Instruction& instruction : instructions(*functions_[i]))
                visit(instruction, targets);
    } while (changed_);
}

ClassSet ClassFlow::classesOf(const Value& reference) const {
    ClassSet result;
    for (unsigned node : valueOf(&reference))
        result.add(nodes_[node].classes);
    return result;
}

ClassFlow::Nodes ClassFlow::valueOf(const Value* value) const {
    return values_.lookup(value);
}

void ClassFlow::include(Nodes& into, const Nodes& from) {
    changed_ |= into |= from;
}

void ClassFlow::flow(const Value& to, const Nodes& from) {
    if (!from.empty())
        include(values_[&to], from);
}

unsigned ClassFlow::newNode(ClassSet classes, const Nodes& contents) {
    nodes_.push_back({std::move(classes), contents});
    return nodes_.size() - 1;
}

ClassFlow::Nodes ClassFlow::captured(int32_t field) {
    auto [node, isNew] = capturedObjects_.try_emplace(field);
    if (isNew) {
        const CapturedClasses known = model_.capturedIn(field);
        node->second = newNode({{known.classes.begin(), known.classes.end()}, true, known.isComplete});
        preexisting_.set(node->second);
        // An unmanaged pointer is an integer that was captured, and may lead to anything.
        nodes_[node->second].contents = only(outside);
    }
    return only(node->second);
}

ClassFlow::Nodes ClassFlow::cellsOf(const Nodes& objects, int32_t field) {
    Nodes cells;
    for (unsigned object : objects) {
        const unsigned owner = preexisting_.test(object) ? outside : object;
        auto [cell, isNew] = cells_.try_emplace({owner, field});
        if (isNew)
            cell->second = newNode({}, owner == outside ? captured(field) : Nodes());
        cells.set(cell->second);
    }
    return cells;
}

ClassFlow::Nodes ClassFlow::load(const Value* address) {
    Nodes loaded;
    for (unsigned cell : valueOf(address))
        loaded |= nodes_[cell].contents;
    return loaded;
}

void ClassFlow::store(const Value* address, const Nodes& value) {
    for (unsigned cell : valueOf(address))
        include(nodes_[cell].contents, value);
}

void ClassFlow::visit(Instruction& instruction, Targets targets) {
    if (Function* callee = definedCallee(instruction)) {
        if (callee->hasFnAttribute(dispatcherAttribute))
            visitDispatch(cast<CallInst>(instruction), targets);
        else if (!callee->hasFnAttribute(classTestAttribute))
            visitCall(cast<CallInst>(instruction), *callee);
    } else if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
        store(copy->getRawDest(), load(copy->getRawSource()));
    } else if (auto* write = dyn_cast<StoreInst>(&instruction)) {
        store(write->getPointerOperand(), valueOf(write->getValueOperand()));
    } else if (isa<ReturnInst>(instruction) && instruction.getNumOperands() != 0) {
        flow(*instruction.getFunction(), valueOf(instruction.getOperand(0)));
    } else if (!mayHoldReference(instruction.getType())) {
        return;
    } else if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        flow(instruction, load(instruction.getOperand(0)));
        if (!isa<LoadInst>(instruction))
            store(instruction.getOperand(0), valueOf(instruction.operands().end()[-1]));
    } else if (isa<AllocaInst>(instruction)) {
        if (!values_.contains(&instruction))
            flow(instruction, only(newNode()));
    } else if (isa<GetElementPtrInst>(instruction)) {
        flow(instruction, valueOf(instruction.getOperand(0)));
    } else if (Marker::of(&instruction)) {
        visitMarker(cast<CallInst>(instruction));
    } else {
        for (const Value* operand : instruction.operands())
            flow(instruction, valueOf(operand));
    }
}

void ClassFlow::visitMarker(CallInst& call) {
    const auto [kind, number] = *Marker::of(&call);
    if (kind == Marker::Field || kind == Marker::Data)
        return flow(call, cellsOf(valueOf(call.getArgOperand(0)), kind == Marker::Field ? number : noField));
    if (values_.contains(&call))
        return;
    if (kind == Marker::Static)
        return flow(call, cellsOf(only(outside), number));
    if (kind == Marker::StackAlloc)
        return flow(call, only(newNode()));
    const std::optional<int32_t> exactClass = exactClassOf(call);
    if (!exactClass)
        return flow(call, only(outside));
    const unsigned object = newNode({{*exactClass}});
    if (kind == Marker::Literal)
        preexisting_.set(object);
    flow(call, only(object));
}

void ClassFlow::visitDispatch(CallInst& call, Targets targets) {
    const Use* receiver = &receiverOf(call);
    bool hasTarget = false, mayBeCaptured = false;
    for (unsigned object : valueOf(receiver->get())) {
        const ClassSet classes = nodes_[object].classes;
        mayBeCaptured |= classes.mayBeCaptured;
        for (int32_t objectClass : classes.classes) {
            Function* target = targets(*call.getCalledFunction(), objectClass);
            if (!target)
                continue;
            hasTarget = true;
            flow(*target->getArg(receiver->getOperandNo() - 1), only(object));
            visitCall(call, *target, receiver);
        }
    }
    // What a class that is yet to be found returns is captured too, and the code behind should find its class.
    if (mayBeCaptured && !hasTarget && mayHoldReference(call.getType()))
        flow(call, only(outside));
}

void ClassFlow::visitCall(CallInst& call, Function& callee, const Use* receiver) {
    changed_ |= functions_.insert(&callee);
    // The stub for a class that is yet to be found.
    if (callee.hasFnAttribute(Attribute::NoInline) && mayHoldReference(call.getType()))
        flow(call, only(outside));
    for (auto [argument, parameter] : zip(drop_begin(call.args(), receiver ? 1 : 0), callee.args()))
        if (&argument != receiver)
            flow(parameter, valueOf(argument));
    flow(call, valueOf(&callee));
}

} // namespace kiln::objects
