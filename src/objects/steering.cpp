#include "objects/steering.h"

#include "passes/branch_regions.h"

using namespace llvm;

namespace kiln::objects {

DenseSet<const Value*> findSteeringValues(ArrayRef<Function*> members) {
    const auto recurses = [&](const Instruction& step) { return is_contained(members, definedCallee(step)); };
    SetVector<const Value*> values;
    for (Function* member : members) {
        const PostDominatorTree postDominators(*member);
        for (BasicBlock& block : *member)
            if (block.getTerminator()->getNumSuccessors() > 1 &&
                any_of(blocksDecidedBy(block, postDominators), [&](BasicBlock* arm) { return any_of(*arm, recurses); }))
                values.insert(block.getTerminator());
    }

    for (size_t next = 0; next < values.size(); next++) {
        const auto* instruction = dyn_cast<Instruction>(values[next]);
        if (const auto* parameter = dyn_cast<Argument>(values[next])) {
            for (const User* user : parameter->getParent()->users())
                if (const auto* call = cast<CallInst>(user); is_contained(members, call->getFunction()))
                    values.insert(call->getArgOperand(parameter->getArgNo()));
        } else if (instruction && recurses(*instruction)) {
            for (const BasicBlock& block : *definedCallee(*instruction))
                if (isa<ReturnInst>(block.getTerminator()))
                    values.insert(block.getTerminator());
        } else if (instruction) {
            values.insert_range(instruction->operand_values());
        }
    }
    return {values.begin(), values.end()};
}

} // namespace kiln::objects
