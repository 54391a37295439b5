#include "objects/merges.h"

#include "objects/liveness.h"

using namespace llvm;

namespace kiln::objects {
namespace {

bool isMerge(const Value* value) {
    return isa<PHINode, SelectInst, FreezeInst>(value);
}

/// The same choice among values of another type, which are yet to be filled in.
Instruction* emptyCopy(Instruction& merge, Type* type) {
    Value* unset = PoisonValue::get(type);
    if (auto* select = dyn_cast<SelectInst>(&merge))
        return SelectInst::Create(select->getCondition(), unset, unset, "", merge.getIterator());
    auto* phi = dyn_cast<PHINode>(&merge);
    if (!phi)
        return new FreezeInst(unset, "", merge.getIterator());
    PHINode* copy = PHINode::Create(type, phi->getNumIncomingValues(), "", merge.getIterator());
    for (BasicBlock* from : phi->blocks())
        copy->addIncoming(unset, from);
    return copy;
}

} // namespace

bool isMerged(const Use& use) {
    return isMerge(use.getUser()) && !(isa<SelectInst>(use.getUser()) && use.getOperandNo() == 0);
}

Sources::Sources(Value& value) {
    auto add = [&](Value* source) {
        return isMerge(source) ? merges.insert(cast<Instruction>(source)) : leaves.insert(source);
    };
    add(&value);
    for (size_t i = 0; i < merges.size(); i++) // NOLINT(modernize-loop-convert): it grows
        for (const Use& use : merges[i]->operands())
            if (isMerged(use))
                add(use.get());
}

bool isNothing(const Value* value) {
    return isa<UndefValue>(value) || PatternMatch::match(value, PatternMatch::m_Zero());
}

DenseMap<Value*, Value*> mirror(const Merges& merges, Type* type, function_ref<Value*(Value&, Instruction&)> forLeaf) {
    DenseMap<Value*, Value*> copies;
    for (Instruction* merge : merges)
        copies[merge] = emptyCopy(*merge, type);
    // A phi must have one value for a block that it lists twice.
    DenseMap<std::pair<Value*, Instruction*>, Value*> leaves;
    for (Instruction* merge : merges) {
        auto* copy = cast<Instruction>(copies.at(merge));
        for (const Use& use : make_filter_range(merge->operands(), isMerged)) {
            Value* source = copies.lookup(use.get());
            if (!source) {
                Instruction* before = placeOf(copy->getOperandUse(use.getOperandNo()));
                Value*& leaf = leaves[{use.get(), before}];
                source = leaf ? leaf : leaf = forLeaf(*use.get(), *before);
            }
            copy->setOperand(use.getOperandNo(), source);
        }
    }
    return copies;
}

Value* mapSources(Value& value, const Sources& sources, Type* type, Instruction& user,
                  function_ref<Value*(Value&, Instruction&)> forLeaf) {
    return isMerge(&value) ? mirror(sources.merges, type, forLeaf).at(&value) : forLeaf(value, user);
}

} // namespace kiln::objects
