#include "backends/cpu/group_rows.h"

#include "backends/cpu/entry_points.h"
#include "backends/cpu/group_loops.h"
#include "backends/cpu/group_memory.h"
#include "backends/cpu/stream_stores.h"
#include "passes/interior.h"
#include "passes/optimize.h"
#include "simd/widen_subgroups.h"

using namespace llvm;

namespace kiln {
namespace {

bool isRepeated(const SplitItem& split, unsigned number) {
    SetVector<unsigned> later;
    later.insert_range(split.regions[number].exits);
    for (size_t next = 0; next < later.size(); next++)
        if (later[next] != BarrierRegion::end)
            later.insert_range(split.regions[later[next]].exits);
    return number != BarrierRegion::end && later.contains(number);
}

/// In a loop over tiles, whether a tile reaches past an edge depends on the iteration. So each asks anew.
void addRegionInteriors(PassRunner& passes, SplitItem& split) {
    for (auto [number, region] : enumerate(split.regions)) {
        if (!isRepeated(split, number))
            continue;
        const Interior interior = splitInterior(*region.function, BarrierRegion::rank, Edges::OfFixedBox);
        region.interior = interior.item;
        region.guard = &guardWholeBox(*interior.guard, 0, region.extent);
    }
    passes.changed("region-interiors");
    passes.run("tidy", "function(instsimplify,simplifycfg,adce)");
    for (BarrierRegion& region : split.regions) {
        const std::optional<bool> answer = region.guard ? constantAnswer(*region.guard) : std::nullopt;
        if (!answer)
            continue;
        if (*answer)
            std::swap(region.function, region.interior);
        for (Function** unused : {&region.interior, &region.guard})
            std::exchange(*unused, nullptr)->eraseFromParent();
    }
    passes.changed("region-interiors");
}

/// Returns the row function.
Function* addRow(StringRef name, Function& group, const Signature& signature, unsigned width) {
    auto* type =
        FunctionType::get(Type::getVoidTy(group.getContext()), group.getFunctionType()->params().drop_back(2), false);
    Function* asItem = Function::Create(type, GlobalValue::ExternalLinkage, "", group.getParent());
    const Row row = addRowFunction(name, group, *asItem, signature, 1, Lanes::All);
    asItem->eraseFromParent();
    streamGroupStores(row, width);
    return row.function;
}

} // namespace

CodeTraits addGroupRows(PassRunner& passes, const Signature& signature, const TargetMachine& target,
                        unsigned requestedWidth) {
    const GroupItem general = makeGroupItem(itemFunction(passes.module()), signature);
    passes.changed("group-item");
    passes.run("tidy", "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg)");

    const Interior interior = splitInterior(*general.function, general.indexCount(), Edges::Excluded);
    SmallVector<uint32_t> locals(ArrayRef(signature.group.size).take_front(signature.rank));
    locals.push_back(signature.group.itemCount());
    Function& guard = guardWholeBox(*interior.guard, signature.rank, locals);
    passes.changed("interior");
    passes.run("tidy", "function(instsimplify,simplifycfg)");
    SmallVector<std::pair<StringRef, GroupItem>> versions = {{interiorRowName, {interior.item, general.rank}}};
    if (constantAnswer(guard) == true)
        general.function->eraseFromParent();
    else
        versions.emplace_back(generalRowName, general);
    addGuardFunction(guard, signature.rank);

    SmallVector<SplitItem, 2> splits;
    for (const auto& [name, item] : versions)
        splits.push_back(splitAtBarriers(item, signature.group));
    passes.changed("split-at-barriers");
    optimizeItem(passes);
    addRegionInteriors(passes, splits.front());
    hoistChecks(passes, GuardScope::Gang);
    passes.run("unroll", "function(loop(loop-unroll-full),simplifycfg,loop-mssa(licm))");

    CodeTraits traits;
    for (const auto& [version, split] : zip_equal(versions, splits)) {
        const auto& [name, item] = version;
        const GroupFunction group = addGroupFunction(item, split, signature.group, target, requestedWidth);
        item.function->eraseFromParent();
        traits.scratchBytes = std::max(traits.scratchBytes, group.scratchBytes);
        traits.generalSize = std::max(traits.generalSize, group.width);
        Function* row = addRow(name, *group.function, signature, group.width);
        if (versions.size() == 1)
            GlobalAlias::create(generalRowName, row);
    }
    return traits;
}

void finishGroupRows(PassRunner& passes, const TargetMachine& target, CodeTraits& traits) {
    bool hasPermutes = false;
    for (Function& function : passes.module())
        hasPermutes |= !function.isDeclaration() && lowerPermutes(function, target);
    if (hasPermutes) {
        passes.changed("lower-permutes");
        passes.run("tidy", "function(instcombine<no-verify-fixpoint>)");
    }
    traits.scratchBytes = placeGroupMemory(passes.module(), traits.scratchBytes);
    passes.changed("place-group-memory");
}

kiln_launch launchOfGroups(const kiln_launch& launch, const Signature& signature,
                           SmallVectorImpl<uint64_t>& arguments) {
    kiln_launch groups = launch;
    arguments.assign(launch.arguments, launch.arguments + signature.slotCount);
    for (unsigned axis = 0; axis < signature.rank; axis++) {
        groups.extent[axis] /= signature.group.size.at(axis);
        arguments.push_back(groups.extent[axis]);
    }
    groups.arguments = arguments.data();
    return groups;
}

} // namespace kiln
