#include "simd/uniform_memory.h"

#include "passes/branch_regions.h"
#include "simd/shapes.h"

#include <llvm/ADT/DepthFirstIterator.h>

using namespace llvm;

namespace kiln {
namespace {

bool hasUniformOperands(const Shapes& shapes, ArrayRef<Instruction*> accesses) {
    return all_of(accesses, [&](const Instruction* access) {
        return all_of(access->operand_values(), [&](const Value* operand) { return shapes.isUniform(operand); });
    });
}

/// Whether a lane that misses a store is done with the array: it never gets to another access.
bool isStoredInStep(const BlockOrder& order, const Shapes& shapes, ArrayRef<Instruction*> accesses) {
    df_iterator_default_set<BasicBlock*> beforeAccess;
    SmallPtrSet<BasicBlock*, 8> storing;
    for (Instruction* access : accesses) {
        for ([[maybe_unused]] BasicBlock* block : inverse_depth_first_ext(access->getParent(), beforeAccess)) {
        }
        if (isa<LoadInst>(access))
            continue;
        storing.insert(access->getParent());
        // Lanes that leave a loop wait for the others, even if their ways lead straight back into it.
        for (const Loop* loop = order.loops()[access->getParent()]; loop; loop = loop->getParentLoop())
            if (shapes.isDivergent(loop))
                return false;
    }

    Function& function = order.function();
    const PostDominatorTree postDominators(function);
    return none_of(function, [&](BasicBlock& block) {
        const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
        return branch && branch->isConditional() && !shapes.isUniform(branch->getCondition()) &&
               all_of(successors(&block), [&](BasicBlock* way) { return beforeAccess.contains(way); }) &&
               any_of(blocksDecidedBy(block, postDominators), [&](BasicBlock* arm) { return storing.contains(arm); });
    });
}

} // namespace

// Optimistic: all are taken for uniform, and each that turns out not to be may take others with it.
SmallVector<AllocaInst*> findUniformArrays(Function& function, PrivateArrays arrays) {
    if (arrays.empty())
        return {};
    const BlockOrder order(function);
    for (size_t before = 0; !arrays.empty() && before != arrays.size();) {
        before = arrays.size();
        SmallVector<const Value*> perLane;
        for (Instruction& instruction : function.getEntryBlock())
            if (auto* alloca = dyn_cast<AllocaInst>(&instruction); alloca && !arrays.contains(alloca))
                perLane.push_back(alloca);
        const Shapes shapes(order, perLane);
        arrays.remove_if([&](const auto& array) {
            return !hasUniformOperands(shapes, array.second) || !isStoredInStep(order, shapes, array.second);
        });
    }
    return to_vector(arrays.keys());
}

} // namespace kiln
