#include "backends/cpu/group_rows.h"

#include "backends/cpu/entry_points.h"
#include "backends/cpu/group_loops.h"
#include "backends/cpu/group_memory.h"
#include "passes/interior.h"
#include "passes/optimize.h"
#include "simd/widen_subgroups.h"

using namespace llvm;

namespace kiln {
namespace {

bool alwaysHolds(const Function& guard) {
    const Value* result = cast<ReturnInst>(guard.back().getTerminator())->getReturnValue();
    return PatternMatch::match(result, PatternMatch::m_One());
}

/// Returns the row function.
Function* addRow(StringRef name, Function& group, const Signature& signature) {
    auto* type =
        FunctionType::get(Type::getVoidTy(group.getContext()), group.getFunctionType()->params().drop_back(2), false);
    Function* asItem = Function::Create(type, GlobalValue::ExternalLinkage, "", group.getParent());
    const Row row = addRowFunction(name, group, *asItem, signature, 1, Lanes::All);
    asItem->eraseFromParent();
    return row.function;
}

} // namespace

CodeTraits addGroupRows(PassRunner& passes, const Signature& signature, const TargetMachine& target,
                        unsigned requestedWidth) {
    const GroupItem general = makeGroupItem(itemFunction(passes.module()), signature);
    passes.changed("group-item");
    passes.run("tidy", "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg)");

    const Interior interior = splitInterior(*general.function, general.indexCount(), Edges::Excluded);
    Function& guard = guardWholeGroups(*interior.guard, signature);
    passes.changed("interior");
    passes.run("tidy", "function(instsimplify,simplifycfg)");
    SmallVector<std::pair<StringRef, GroupItem>> versions = {{interiorRowName, {interior.item, general.rank}}};
    if (alwaysHolds(guard))
        general.function->eraseFromParent();
    else
        versions.emplace_back(generalRowName, general);
    addGuardFunction(guard, signature.rank);

    SmallVector<SplitItem, 2> splits;
    for (const auto& [name, item] : versions)
        splits.push_back(splitAtBarriers(item, signature.group));
    passes.changed("split-at-barriers");
    optimizeItem(passes);
    hoistChecks(passes, GuardScope::Gang);
    passes.run("unroll", "function(loop(loop-unroll-full),simplifycfg,loop-mssa(licm))");

    CodeTraits traits;
    for (const auto& [version, split] : zip_equal(versions, splits)) {
        const auto& [name, item] = version;
        const GroupFunction group = addGroupFunction(item, split, signature.group, target, requestedWidth);
        item.function->eraseFromParent();
        traits.scratchBytes = std::max(traits.scratchBytes, group.scratchBytes);
        traits.generalSize = std::max(traits.generalSize, group.width);
        Function* row = addRow(name, *group.function, signature);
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
