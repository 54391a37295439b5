#include "backends/cuda/codegen/widen.h"

#include "backends/cuda/entry_layout.h"
#include "gpu/launch_test.h"
#include "ir/accesses.h"

using namespace llvm;

namespace kiln::cuda {

std::vector<uint32_t> widenAccesses(Function& entry, PassRunner& passes) {
    auto regions = to_vector(make_filter_range(make_pointer_range(drop_begin(entry.args(), FirstSlot)),
                                               [](Argument* slot) { return slot->getType()->isPointerTy(); }));
    AttributeList original = entry.getAttributes();
    for (Argument* region : regions)
        region->addAttr(Attribute::getWithAlignment(entry.getContext(), Align(LaunchTest::alignment)));
    SmallVector<std::pair<WeakVH, Align>> accesses;
    passes.changed("suppose-aligned");
    auto& evolution = passes.analyses().getResult<ScalarEvolutionAnalysis>(entry);
    for (Instruction& access : instructions(entry)) {
        if (!isa<LoadInst, StoreInst>(access))
            continue;
        Align stated = getLoadStoreAlignment(&access);
        accesses.emplace_back(&access, stated);
        uint32_t zeros = evolution.getMinTrailingZeros(evolution.getSCEV(accessedPointer(access)));
        setLoadStoreAlignment(&access, std::max(stated, Align(1 << std::min(zeros, Log2_64(LaunchTest::alignment)))));
    }

    passes.run("widen", "function(load-store-vectorizer)");

    // What was not widened supposes nothing.
    entry.setAttributes(original);
    for (auto& [access, alignment] : accesses)
        if (access)
            setLoadStoreAlignment(access, alignment);

    std::set<uint32_t> slots;
    for (Instruction& access : instructions(entry)) {
        if (!isa<LoadInst, StoreInst>(access) || !getLoadStoreType(&access)->isVectorTy())
            continue;
        for (const Value* object : objectsOf(accessedPointer(access))) {
            bool unknown = !isa<Argument, AllocaInst, GlobalVariable>(object);
            for (Argument* region : regions)
                if (unknown || object == region)
                    slots.insert(region->getArgNo() - FirstSlot);
        }
    }
    return {slots.begin(), slots.end()};
}

} // namespace kiln::cuda
