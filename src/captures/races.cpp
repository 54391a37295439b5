#include "captures/races.h"

#include "ir/group.h"
#include "ir/item.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// Also for several that are tested at once. A test that picks a group is taken to come with one that picks an item.
bool isIndex(Value* value) {
    Value *left = nullptr, *right = nullptr;
    if (match(value, m_Or(m_Value(left), m_Value(right))))
        return isa<Argument>(right) || isGroupCall(right, GroupOperation::GroupIndex) || isIndex(left);
    return isa<Argument>(value) || isGroupCall(value, GroupOperation::GroupIndex);
}

/// Whether a block runs only where some value is equal to one of the item's indices.
bool isForOneItem(const BasicBlock* block, const DominatorTree& dominators) {
    for (const DomTreeNode* above = dominators.getNode(block); above; above = above->getIDom()) {
        const auto* branch = dyn_cast<BranchInst>(above->getBlock()->getTerminator());
        if (!branch || !branch->isConditional())
            continue;
        for (bool taken : {true, false}) {
            if (!dominators.dominates(BasicBlockEdge(branch->getParent(), branch->getSuccessor(!taken)), block))
                continue;
            for (SmallVector<Value*> facts = {branch->getCondition()}; !facts.empty();) {
                Value *fact = facts.pop_back_val(), *left = nullptr, *right = nullptr;
                if (taken ? match(fact, m_LogicalAnd(m_Value(left), m_Value(right)))
                          : match(fact, m_LogicalOr(m_Value(left), m_Value(right))))
                    facts.append({left, right});
                else if (match(fact, m_SpecificICmp(taken ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, m_Value(left),
                                                    m_Value(right))) &&
                         (isIndex(left) || isIndex(right)))
                    return true;
            }
        }
    }
    return false;
}

/// Whether an object of a static type has a field. Behind a cast or a virtual call, it may never be of the field's
/// class, unless all that the launch has captured are.
bool surelyHas(clr::Clr& clr, const clr::Type& type, const clr::Field& field) {
    if (type.isValueType() || clr.isAssignable(type, *field.owner))
        return true;
    // An iterator could be its own enumerator, but a captured one never is.
    if (clr.isAssignable(*field.owner, clr.type(clr::CoreType::Enumerator)))
        return false;
    std::vector<clr::Handle> candidates = clr.capturedClasses();
    std::erase_if(candidates, [&](clr::Handle known) { return !clr.isAssignable(*clr.classOf(known).type, type); });
    return !type.is("System.Object") && !candidates.empty() && all_of(candidates, [&](clr::Handle known) {
        return clr.isAssignable(*clr.classOf(known).type, *field.owner);
    });
}

/// Whether a node is the target of a captured delegate, and some such delegate is a method of the field's class, as a
/// lambda is of its captured variables'.
bool isTargetWith(clr::Clr& clr, const PlanEntry& path, const clr::Field& field) {
    return path.source == PlanEntry::Source::Reference &&
           path.number == clr.hiddenField(clr::HiddenField::DelegateTarget).handle &&
           any_of(clr.capturedClasses(), [&](clr::Handle known) {
               const clr::Method* method = clr.classOf(known).method;
               return method && method->owner == field.owner;
           });
}

} // namespace

std::vector<PlacedRefusal> findRaces(clr::Clr& clr, const Provenance& provenance, ArrayRef<Access> accesses) {
    auto onlyField = [&](const Access& access) -> const Place* {
        const Places& places = provenance.of(access.pointer);
        bool isEvident = places.size() == 1 && places.begin()->kind == Place::Field && places.begin()->hasPath() &&
                         places.begin()->offset != Place::anyOffset;
        return isEvident ? &*places.begin() : nullptr;
    };
    Places read;
    for (const Access& access : accesses)
        if (const Place* place = onlyField(access); place && access.flags == RegionUse::Reads)
            read.insert(*place);

    std::vector<PlacedRefusal> races;

    for (const Access& access : accesses) {
        const Place* place = onlyField(access);
        const auto* store = dyn_cast<StoreInst>(access.instruction);
        if (!place || !store || store->isAtomic() || isa<Constant>(store->getValueOperand()) || !read.contains(*place))
            continue;
        const clr::Type* owner = place->owner == Place::statics ? nullptr : provenance.nodes()[place->owner].type;
        const clr::Type& declarer = *clr.field(place->member).owner;
        if (owner && !surelyHas(clr, *owner, clr.field(place->member)) &&
            !isTargetWith(clr, provenance.nodes()[place->owner].path, clr.field(place->member)))
            continue;
        // All empty collections share one enumerator, whose state never really changes.
        if (owner && provenance.nodes()[place->owner].path.source == PlanEntry::Source::Literal &&
            declarer.name.find("Enumerator") != std::string::npos)
            continue;
        Function& function = *access.instruction->getFunction();
        if (function.getName() != itemName || !isForOneItem(store->getParent(), DominatorTree(function)))
            races.push_back({{Reason::Race, place->member}, framesOf(*store)});
    }
    return races;
}

} // namespace kiln
