#include "passes/interior.h"

#include "passes/dependents.h"
#include "passes/guard.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// Guesses which way the tests of x against a fixed edge go for most items. A wrong guess costs only time.
class EdgeTests {
public:
    /// Tests that `isWanted` rejects are left alone.
    EdgeTests(Argument& x, const DominatorTree& dominators, Guard& guard, function_ref<bool(Instruction&)> isWanted)
        : dominators_(dominators), guard_(guard), isWanted_(isWanted) {
        moving_.insert(&x);
        const auto onX = dependentsOf(x);
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(x.getParent()))
            for (Instruction& instruction : *block)
                if (movesWithX(instruction, onX))
                    moving_.insert(&instruction);
    }

    void assumeAway(Instruction& instruction) {
        if (auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction)) {
            for (auto [value, edge] : {std::pair(clamp->getLHS(), clamp->getRHS()), {clamp->getRHS(), clamp->getLHS()}})
                if (isEdge(value, edge) && isWanted_(*clamp))
                    guard_.assumeGives(*clamp, value, value, CmpInst::getNonStrictPredicate(clamp->getPredicate()),
                                       edge);
        } else if (auto* test = dyn_cast<ICmpInst>(&instruction); test && test->isEquality()) {
            assume({test, test->getPredicate() == CmpInst::ICMP_NE});
        } else if (auto* select = dyn_cast<SelectInst>(&instruction)) {
            const bool first = moving_.contains(select->getTrueValue());
            if (moving_.contains(select) && first != moving_.contains(select->getFalseValue()))
                assume({select->getCondition(), first});
        } else if (auto* branch = dyn_cast<BranchInst>(&instruction); branch && branch->isConditional()) {
            const size_t first = accessesBehind(*branch, 0), second = accessesBehind(*branch, 1);
            if (first != second)
                assume({branch->getCondition(), first > second});
        }
    }

private:
    /// Whether the value is x, scaled, shifted or clamped.
    bool movesWithX(Instruction& instruction, const SetVector<Instruction*>& onX) {
        const auto moves = count_if(instruction.operands(), [&](Value* operand) { return moving_.contains(operand); });
        if (moves != 1 || !instruction.getType()->isIntegerTy())
            return false;
        if (isa<SelectInst>(instruction))
            return guard_.isInvariant(instruction.getOperand(1)) || guard_.isInvariant(instruction.getOperand(2));
        // The column x - x / width * width meets its edges in every row.
        if (any_of(instruction.operands(), [&](Value* operand) {
                return !moving_.contains(operand) && onX.contains(dyn_cast<Instruction>(operand));
            }))
            return false;
        return isa<SExtInst, ZExtInst, MinMaxIntrinsic>(instruction) ||
               match(&instruction, m_AddLike(m_Value(), m_Value())) ||
               match(&instruction, m_Sub(m_Value(), m_Value())) ||
               match(&instruction, m_Shl(m_Value(), m_Constant())) ||
               match(&instruction, m_Mul(m_Value(), m_Constant()));
    }

    bool isEdge(Value* value, Value* edge) { return moving_.contains(value) && guard_.isInvariant(edge); }

    void assume(Condition condition) {
        Conditions parts;
        addConjuncts(condition, parts);
        for (auto [value, truth] : parts) {
            auto* test = dyn_cast<ICmpInst>(value);
            if (!test)
                continue;
            Value *left = test->getOperand(0), *right = test->getOperand(1);
            const CmpInst::Predicate predicate = truth ? test->getPredicate() : test->getInversePredicate();
            if (predicate != CmpInst::ICMP_EQ && (isEdge(left, right) || isEdge(right, left)) && isWanted_(*test) &&
                decided_.insert(test).second)
                guard_.assumeGives(*test, ConstantInt::getBool(test->getType(), truth), left, predicate, right);
        }
    }

    /// The loads and stores that run only if the branch goes to that successor.
    size_t accessesBehind(BranchInst& branch, unsigned successor) const {
        BasicBlock* target = branch.getSuccessor(successor);
        if (!dominators_.dominates(BasicBlockEdge(branch.getParent(), target), target))
            return 0;
        SmallVector<BasicBlock*> blocks;
        dominators_.getDescendants(target, blocks);
        size_t count = 0;
        for (const BasicBlock* block : blocks)
            count += count_if(*block, IsaPred<LoadInst, StoreInst>);
        return count;
    }

    const DominatorTree& dominators_;
    Guard& guard_;
    function_ref<bool(Instruction&)> isWanted_;
    SmallPtrSet<Value*, 16> moving_;
    SmallPtrSet<Value*, 8> decided_;
};

/// A span of an array takes its address from one of two branches, the other being for a null array. Ruling that one
/// out shows which array the span's accesses touch.
void assumeSpanIsOfAnArray(PHINode& address, const DominatorTree& dominators, Guard& guard) {
    for (auto [value, from] : zip_equal(address.incoming_values(), address.blocks())) {
        const Conditions forNull = isa<ConstantPointerNull>(value) ? conditionsOnEntry(from, dominators) : Conditions{};
        auto* test = forNull.size() == 1 ? dyn_cast<ICmpInst>(forNull[0].value) : nullptr;
        if (!test || !isa<Argument>(test->getOperand(0)) || !match(test->getOperand(1), m_Zero()) ||
            test->getPredicate() != (forNull[0].truth ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE) ||
            !guard.isInvariant(test))
            continue;
        guard.assumeGives(*test, ConstantInt::getBool(test->getType(), !forNull[0].truth), test->getOperand(0),
                          CmpInst::ICMP_NE, test->getOperand(1));
    }
}

/// Declares the guard, and says how its parameters bound those of the item.
Function* createGuard(Function& item, unsigned rank, SmallVectorImpl<Interval>& bounds) {
    SmallVector<Type*> types;
    for (const Argument& parameter : item.args())
        types.append(parameter.getArgNo() < rank ? 2 : 1, parameter.getType());
    auto* type = FunctionType::get(Type::getInt1Ty(item.getContext()), types, false);
    Function* guard = Function::Create(type, item.getLinkage(), "kiln.interior.guard", item.getParent());
    for (unsigned index = 0; index < item.arg_size(); index++)
        bounds.push_back(index < rank ? Interval{guard->getArg(2 * index), guard->getArg(2 * index + 1)}
                                      : Interval::point(guard->getArg(rank + index)));
    return guard;
}

} // namespace

Interior splitInterior(Function& item, unsigned rank, Edges edges) {
    ValueToValueMapTy copies;
    Function* interior = CloneFunction(&item, copies);
    interior->setName("kiln.interior");
    DominatorTree dominators(*interior);
    LoopInfo loops(dominators);
    simplifyLoops(dominators, loops);

    SmallVector<Interval> parameters;
    Function* test = createGuard(item, rank, parameters);
    IRBuilder<> builder(BasicBlock::Create(item.getContext(), "entry", test));
    ReturnInst* result = builder.CreateRet(builder.getTrue());

    Guard guard({dominators, loops, nullptr, parameters}, result);
    DenseSet<Instruction*> onSlots;
    if (edges == Edges::OfFixedBox)
        for (Argument& slot : drop_begin(interior->args(), rank))
            onSlots.insert_range(dependentsOf(slot));
    const auto isWanted = [&](Instruction& test) { return edges == Edges::Excluded || onSlots.erase(&test); };
    SmallVector<EdgeTests, 1> tests;
    for (const unsigned axis : seq(edges == Edges::Included ? 0 : edges == Edges::Excluded ? 1 : rank))
        tests.emplace_back(*interior->getArg(axis), dominators, guard, isWanted);
    for (Instruction& instruction : instructions(*interior)) {
        if (auto* check = dyn_cast<CheckCall>(&instruction))
            guard.assumePasses(*check);
        else if (auto* phi = dyn_cast<PHINode>(&instruction))
            assumeSpanIsOfAnArray(*phi, dominators, guard);
        else
            for (EdgeTests& alongAxis : tests)
                alongAxis.assumeAway(instruction);
    }
    result->setOperand(0, guard.finish());
    guard.simplify();
    return {interior, test};
}

} // namespace kiln
