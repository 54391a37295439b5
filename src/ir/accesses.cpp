#include "ir/accesses.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace kiln {

void makePlain(Instruction& atomic) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&atomic))
        lowerAtomicRMWInst(update);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&atomic))
        lowerAtomicCmpXchgInst(exchange);
    else if (auto* load = dyn_cast<LoadInst>(&atomic))
        load->setAtomic(AtomicOrdering::NotAtomic);
    else
        cast<StoreInst>(atomic).setAtomic(AtomicOrdering::NotAtomic);
}

} // namespace kiln
