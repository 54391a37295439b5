#include "runtime/front_end.h"

#include "captures/bind.h"
#include "groups/group_code.h"
#include "groups/shared_memory.h"
#include "ir/element_index.h"
#include "ir/intrinsics.h"
#include "ir/markers.h"
#include "ir/pass_runner.h"
#include "ir/source_lines.h"
#include "objects/flatten_calls.h"
#include "objects/hoist_field_loads.h"
#include "objects/simplify_program.h"
#include "passes/expand_block_operations.h"
#include "passes/infer_alignment.h"
#include "passes/simplify_checks.h"
#include "passes/size_stack_allocs.h"
#include "passes/tidy_checks.h"
#include "runtime/lacked_features.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace kiln {
namespace {

const std::string tidy = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg";

std::vector<PlacedRefusal> survivingRefusals(const Imported& imported) {
    std::vector<PlacedRefusal> refusals;
    for (Function& function : *imported.module)
        for (Marker::Kind kind : {Marker::Refusal, Marker::RefusedValue})
            for (auto [call, number] : findMarkers(function, kind))
                refusals.push_back({imported.refusals[number], framesOf(*call)});
    return refusals;
}

/// Optimising a kernel that is past a limit would take long, and could not make it whole.
std::vector<PlacedRefusal> firstCallPastLimit(const Imported& imported) {
    for (Function& function : *imported.module)
        for (auto [call, number] : findMarkers(function, Marker::Refusal))
            if (imported.refusals[number].reason == imported.passedLimit)
                return {{imported.refusals[number], framesOf(*call)}};
    return {};
}

/// A launch makes sure that it knows every class, so once the plan says which to look at, no dispatch can miss.
bool dropUnknownClassChecks(Function& function, FunctionAnalysisManager& /*analyses*/) {
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* check = dyn_cast<CheckCall>(&instruction);
        if (check && PatternMatch::match(check->site(), PatternMatch::m_SpecificInt(unknownClassSite))) {
            check->eraseFromParent();
            changed = true;
        }
    }
    return changed;
}

bool hasPrivateMemory(Function& item) {
    return any_of(item.getEntryBlock(), [](const Instruction& instruction) { return isa<AllocaInst>(instruction); });
}

std::optional<SourceLine> usersLine(clr::Clr& clr, const Frame& frame) {
    if (clr.method(frame.method).owner->has(clr::Type::Library))
        return std::nullopt;
    auto [path, line] = clr.sourcePosition(frame.method, frame.offset);
    return SourceLine{clr.displayName(frame.method), std::move(path), line};
}

} // namespace

Prepared prepare(Imported& imported, clr::Clr& clr, const Options& options, std::string_view device, Dump& dump) {
    Module& module = *imported.module;
    Function* item = &itemFunction(module);
    Prepared result;
    result.signature.rank = item->arg_size();
    result.signature.longIndex = item->getArg(0)->getType()->isIntegerTy(64);

    if (imported.passedLimit)
        refuseIfAny(clr, device, firstCallPastLimit(imported));
    PassRunner passes(module, dump);
    result.signature.group = imported.group;
    markConvergent(module);
    passes.changed("import");
    simplifyProgram(passes, modelOf(imported, clr));
    if (!survivingRefusals(imported).empty())
        passes.run("fold", "function(sccp,gvn,jump-threading,correlated-propagation,adce," + tidy + "),globaldce");
    refuseIfAny(clr, device, survivingRefusals(imported));

    refuseIfAny(clr, device, findUninlinedCollectives(module));
    bindGlobalIndices(*item);
    Bindings bindings = bindCaptures(module, clr);
    refuseIfAny(clr, device, bindings.refusals);
    bindings.plan.openTypes = imported.openTypes;
    passes.changed("bind-captures");
    passes.runOnAll("drop-unknown-class-checks", dropUnknownClassChecks);
    passes.runOnAll("drop-passed-checks", dropPassedChecks);
    passes.run("tidy", "function(" + tidy + "),globaldce");
    if (imported.group) {
        const SharedLayout shared = layOutSharedMemory(module, result.signature.group);
        refuseIfAny(clr, device, shared.refusals);
        result.sharedArray = shared.largest;
        passes.changed("lay-out-shared-memory");
        passes.runOnAll("drop-passed-checks", dropPassedChecks);
        passes.run("tidy", "function(" + tidy + ")");
    }
    result.heaviest = findHeaviestPlaces(module, clr, options.stackLimit);
    passes.runOnAll("size-stack-allocs", [&](Function& function, FunctionAnalysisManager& analyses) {
        return sizeStackAllocs(function, analyses, options.stackLimit);
    });
    passes.runOnAll("simplify-checks", simplifyChecks);
    passes.runOnAll("close-dead-ends", closeDeadEnds);
    // Small private arrays become registers once the loops over them are unrolled.
    if (hasPrivateMemory(*item))
        passes.run("unroll", "function(simplifycfg,loop(loop-rotate,loop-unroll-full),instsimplify," + tidy + ")");
    refuseIfAny(clr, device, findLackedFeatures(module, clr, options.lacks));
    result.sites = numberFaultSites(module);
    if (dump.keepsLines())
        keepSourceLines(module, [&](const Frame& frame) { return usersLine(clr, frame); });
    else
        StripDebugInfo(module);
    passes.changed("number-fault-sites");
    const bool isForCpu = imported.dependsOnDeviceKind && options.deviceKind == DeviceKind::Cpu;
    if (flattenCalls(*item, options.stackLimit, overflowSite, isForCpu ? Frames::SteeringApart : Frames::Whole)) {
        bindGlobalIndices(*item);
        passes.changed("flatten-calls");
        passes.run("tidy", "function(" + tidy + ")");
        passes.run("close-dead-ends", *item, closeDeadEnds);
    }
    if (passes.run("name-elements", *item, [](Function& function, auto&) { return nameElementsInChecks(function); }))
        passes.run("tidy", "function(" + tidy + ")");
    passes.run("dead-code", "function(adce)");

    result.plan = makeParameters(module, bindings, result.signature).encode();
    item = &itemFunction(module);
    numberSharedSlots(*item, result.signature);
    shareWrittenRegions(*item);
    passes.changed("make-parameters");
    passes.run("drop-idle-barriers", *item, dropIdleBarriers);
    passes.run("expand-block-operations", *item, expandBlockOperations);
    for (const RegionUse& region : result.signature.regions)
        if (region.flags & RegionUse::Heap)
            passes.run("hoist-field-loads", *item, [&](Function& function, FunctionAnalysisManager& analyses) {
                return hoistFieldLoads(*function.getArg(result.signature.rank + region.slot), analyses);
            });
    passes.run("infer-alignment", *item, inferAlignment);
    passes.run("prepared", "strip-nondebug,strip-dead-prototypes,globaldce");

    raw_string_ostream stream(result.bitcode);
    WriteBitcodeToFile(module, stream);
    return result;
}

std::string Prepared::save() const {
    ByteWriter writer;
    for (uint32_t number :
         {signature.rank, uint32_t{signature.longIndex}, uint32_t{signature.usesHostPointers}, signature.slotCount})
        writer.write(number);
    writer.writeList(signature.regions);
    writer.write(signature.group.size);
    writer.write(signature.group.subgroupSize);
    writer.write(signature.group.fixedSharedBytes);
    writer.writeList(signature.group.launchSharedBytes);
    writer.writeList(sharedArray);
    for (const std::vector<Frame>& frames : heaviest)
        writer.writeList(frames);
    writer.writeText(plan);
    writer.writeText(bitcode);
    for (const FaultSite& site : sites) {
        writer.write(site.imported);
        writer.writeList(site.frames);
    }
    return writer.bytes();
}

Prepared Prepared::load(std::string_view saved) {
    ByteReader in(saved);
    Prepared result;
    result.signature = {in.read<uint32_t>(), in.read<uint32_t>() != 0, in.read<uint32_t>() != 0, in.read<uint32_t>(),
                        in.readList<RegionUse>()};
    result.signature.group = {in.read<std::array<uint32_t, 3>>(), in.read<uint32_t>(), in.read<uint32_t>(),
                              in.readList<LaunchStep>()};
    result.sharedArray = in.readList<Frame>();
    for (std::vector<Frame>& frames : result.heaviest)
        frames = in.readList<Frame>();
    result.plan = in.readText();
    result.bitcode = in.readText();
    while (!in.atEnd())
        result.sites.push_back({in.read<uint32_t>(), in.readList<Frame>()});
    return result;
}

} // namespace kiln
