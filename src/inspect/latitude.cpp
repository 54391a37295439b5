#include "inspect/latitude.h"

#include "inspect/regions.h"
#include "ir/accesses.h"

#include <llvm/ADT/SCCIterator.h>

using namespace llvm;

namespace kiln {
namespace {

class Flow {
public:
    Flow(Function& item, const Signature& signature) : item_(item), signature_(signature), postDominators_(item) {}

    Latitude solve() {
        const ReversePostOrderTraversal<Function*> blocks(&item_);
        do {
            changed_ = false;
            for (BasicBlock* block : blocks)
                for (Instruction& instruction : *block)
                    visit(instruction);
        } while (changed_);

        Latitude result = {{}, throws_, mayWait()};
        for (const RegionUse& region : signature_.regions) {
            const Value* parameter = item_.getArg(signature_.rank + region.slot);
            const bool isShared = updates_.contains(parameter) || updates_.contains(anywhere);
            result.regions.push_back(memory_.lookup(parameter) | memory_.lookup(anywhere) |
                                     (isShared ? Latitude::Shared : 0) | (region.reads() ? Latitude::Reread : 0));
        }
        return result;
    }

private:
    /// Stands for the memory behind a pointer whose origin is unknown.
    static constexpr const Value* anywhere = nullptr;

    /// A loop that ends on what an atomic operation gives, unless it retries an exchange, which succeeds when alone.
    bool mayWait() const {
        for (auto cycle = scc_begin(&item_); !cycle.isAtEnd(); ++cycle) {
            bool observes = false, retries = false, endsOnOrder = false;
            for (BasicBlock* block : cycle.hasCycle() ? ArrayRef(*cycle) : ArrayRef<BasicBlock*>()) {
                for (const Instruction& instruction : *block) {
                    observes |= (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
                    retries |=
                        isa<AtomicCmpXchgInst>(instruction) && instruction.getOperand(1) != instruction.getOperand(2);
                }
                endsOnOrder |= (values_.lookup(block->getTerminator()) & Latitude::Ordered) &&
                               any_of(successors(block), [&](BasicBlock* next) { return !is_contained(*cycle, next); });
            }
            if (observes && endsOnOrder && !retries)
                return true;
        }
        return false;
    }

    bool raise(uint32_t& flags, uint32_t more) {
        const bool grows = (more & ~flags) != 0;
        flags |= more;
        changed_ |= grows;
        return grows;
    }

    void visit(Instruction& instruction) {
        if (takesArena(instruction, signature_))
            return;
        uint32_t flags = control_.lookup(instruction.getParent()) | originOf(instruction);
        for (const Value* operand : instruction.operand_values())
            flags |= values_.lookup(operand);
        if (Value* address = accessedPointer(instruction))
            flags |= access(instruction, address, flags);
        else if (isa<CheckCall>(instruction))
            raise(throws_, control_.lookup(instruction.getParent()) | values_.lookup(instruction.getOperand(0)));
        else if (isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory())
            for (const Value* operand : cast<CallInst>(instruction).args())
                flags |= operand->getType()->isPointerTy() ? access(instruction, operand, flags) : 0;
        if (raise(values_[&instruction], flags) && instruction.isTerminator() && instruction.getNumSuccessors() > 1)
            spreadOverBranch(*instruction.getParent(), flags);
    }

    static uint32_t originOf(const Instruction& instruction) {
        if (const auto* math = dyn_cast<MathCall>(&instruction); math && math->function() != MathFunction::Fmod)
            return Latitude::Approximate;
        if (isa<FPMathOperator>(instruction) && instruction.getFastMathFlags().any())
            return Latitude::Approximate;
        if (isa<BitCastInst>(instruction) && instruction.getOperand(0)->getType()->isFloatingPointTy())
            return Latitude::FloatBits;
        // LLVM stores a float as it is, where the user's code stores its bits.
        if (isa<StoreInst>(instruction) && instruction.getOperand(0)->getType()->isFloatingPointTy())
            return Latitude::FloatBits;
        return 0;
    }

    /// Notes what the instruction stores, and returns what it loads.
    uint32_t access(const Instruction& instruction, const Value* address, uint32_t flags) {
        const bool synchronises = instruction.isAtomic() || instruction.isVolatile();
        uint32_t loaded = synchronises ? Latitude::Ordered : 0;
        for (const Value* object : objectsOf(address)) {
            if (isa<LoadInst, IntToPtrInst>(object))
                object = anywhere;
            if (!isa<LoadInst>(instruction)) {
                const uint32_t stored =
                    flags | (synchronises && !commutes(instruction, object) ? Latitude::Ordered : 0);
                raise(memory_[object], stored);
                raise(allMemory_, stored);
            }
            loaded |= object == anywhere ? allMemory_ : memory_.lookup(object) | memory_.lookup(anywhere);
        }
        return loaded;
    }

    /// Whether this and the other atomic updates of `object` leave the same value in every order.
    bool commutes(const Instruction& instruction, const Value* object) {
        const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
        if (!update || update->isFloatingPointOperation() || update->getOperation() == AtomicRMWInst::Xchg)
            return false;
        const auto operation =
            update->getOperation() == AtomicRMWInst::Sub ? AtomicRMWInst::Add : update->getOperation();
        return updates_.try_emplace(object, operation).first->second == operation;
    }

    /// The branch decides what runs before its paths meet again, and what the phis there choose.
    void spreadOverBranch(BasicBlock& branch, uint32_t flags) {
        const DomTreeNode* node = postDominators_.getNode(&branch);
        const BasicBlock* join = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
        SetVector<BasicBlock*> reached(succ_begin(&branch), succ_end(&branch));
        for (size_t i = 0; i < reached.size(); i++) {
            BasicBlock* block = reached[i];
            if (block == join) {
                for (PHINode& phi : block->phis())
                    raise(values_[&phi], flags);
            } else {
                raise(control_[block], flags);
                reached.insert_range(successors(block));
            }
        }
    }

    Function& item_;
    const Signature& signature_;
    PostDominatorTree postDominators_;
    DenseMap<const Value*, uint32_t> values_, memory_;
    DenseMap<const BasicBlock*, uint32_t> control_;
    DenseMap<const Value*, AtomicRMWInst::BinOp> updates_;
    uint32_t allMemory_ = 0, throws_ = 0;
    bool changed_ = false;
};

} // namespace

Latitude findLatitude(Function& item, const Signature& signature) {
    return Flow(item, signature).solve();
}

} // namespace kiln
