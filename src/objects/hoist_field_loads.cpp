#include "objects/hoist_field_loads.h"

#include "ir/heap.h"
#include "objects/merges.h"

#include <llvm/Analysis/AliasAnalysis.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kiln {
namespace {

/// Each load is compared with each write of its loop.
constexpr size_t mostWrites = 64;

class Hoister {
public:
    Hoister(Argument& heap, AAResults& aliases) : heap_(heap), aliases_(aliases) {}

    void hoistFrom(Loop& loop) {
        SmallVector<LoadInst*> loads;
        SmallVector<Instruction*> writes;
        for (BasicBlock* block : loop.blocks())
            for (Instruction& instruction : *block) {
                if (instruction.mayWriteToMemory() && !heap_.onlyReadsMemory())
                    writes.push_back(&instruction);
                else if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->isSimple())
                    loads.push_back(load);
            }
        BasicBlock* before = loop.getLoopPredecessor();
        if (!before || writes.size() > mostWrites)
            return;
        for (LoadInst* load : loads) {
            Value* object = objectOf(*load);
            auto changesIt = [&](Instruction* write) {
                return isModSet(aliases_.getModRefInfo(write, MemoryLocation::get(load)));
            };
            bool moved = false;
            if (object && loop.isLoopInvariant(object) && isAlwaysReference(*object) && none_of(writes, changesIt) &&
                loop.makeLoopInvariant(load->getPointerOperand(), moved, before->getTerminator())) {
                load->moveBefore(before->getTerminator()->getIterator());
                hoisted_.insert(load);
            }
        }
    }

    bool changed() const { return !hoisted_.empty(); }

private:
    /// The reference, if this reads the header or one of the first fields of an object.
    Value* objectOf(LoadInst& load) const {
        APInt offset(64, 0);
        Value* start = load.getPointerOperand()->stripAndAccumulateConstantOffsets(load.getDataLayout(), offset, true);
        Value* object = nullptr;
        auto masked = m_And(m_TruncOrSelf(m_Value(object)), m_SpecificInt(heap::referenceMask));
        const uint64_t bytes = load.getDataLayout().getTypeStoreSize(load.getType());
        const bool isNear = offset.ule(heap::zeroBytes - bytes);
        return isNear && match(start, m_PtrAdd(m_Specific(&heap_), m_ZExtOrSelf(masked))) ? object : nullptr;
    }

    /// Whether a value is a reference or null even on the paths that do not use it as one.
    bool isAlwaysReference(Value& object) const {
        return all_of(objects::Sources(object).leaves, [&](Value* leaf) {
            if (auto* load = dyn_cast<LoadInst>(leaf))
                return !hoisted_.contains(load) && isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
            return isa<Argument, ConstantInt>(leaf);
        });
    }

    Argument& heap_;
    AAResults& aliases_;
    SmallPtrSet<LoadInst*, 16> hoisted_;
};

} // namespace

bool hoistFieldLoads(Argument& heap, FunctionAnalysisManager& analyses) {
    Function& item = *heap.getParent();
    Hoister hoister(heap, analyses.getResult<AAManager>(item));
    // From the outside in, so that a load is known to be early before any that depends on it is looked at.
    for (Loop* loop : analyses.getResult<LoopAnalysis>(item).getLoopsInPreorder())
        hoister.hoistFrom(*loop);
    return hoister.changed();
}

} // namespace kiln
