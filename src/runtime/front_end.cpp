#include "runtime/front_end.h"

#include "captures/bind.h"
#include "ir/markers.h"
#include "ir/pass_runner.h"
#include "passes/expand_block_operations.h"
#include "passes/form_checks.h"
#include "passes/infer_alignment.h"
#include "passes/size_stack_allocs.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace kiln {
namespace {

const std::string tidy = "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg";

std::vector<PlacedRefusal> survivingRefusals(Function& item, const Imported& imported) {
    std::vector<PlacedRefusal> refusals;
    for (auto [call, number] : findMarkers(item, Marker::Refusal))
        refusals.push_back({imported.refusals[number], framesOf(*call)});
    return refusals;
}

bool hasPrivateMemory(Function& item) {
    return any_of(item.getEntryBlock(), [](const Instruction& instruction) { return isa<AllocaInst>(instruction); });
}

} // namespace

Prepared prepare(Imported& imported, clr::Clr& clr, const Options& options, std::string_view device, Dump& dump) {
    Module& module = *imported.module;
    Function* item = &itemFunction(module);
    Prepared result;
    result.signature.rank = item->arg_size();
    result.signature.longIndex = item->getArg(0)->getType()->isIntegerTy(64);

    PassRunner passes(module, dump);
    passes.changed("import");
    passes.run("inline", "cgscc(inline,function(" + tidy + ")),globaldce");
    if (!survivingRefusals(*item, imported).empty())
        passes.run("fold", "function(sccp,gvn,jump-threading,correlated-propagation," + tidy + ")");
    refuseIfAny(clr, device, survivingRefusals(*item, imported));

    Bindings bindings = bindCaptures(*item, clr);
    refuseIfAny(clr, device, bindings.refusals);
    passes.changed("bind-captures");
    passes.run("drop-passed-checks", *item, dropPassedChecks);
    passes.run("tidy", "function(" + tidy + ")");
    passes.run("size-stack-allocs", *item, [&](Function& function, FunctionAnalysisManager& analyses) {
        return sizeStackAllocs(function, analyses, options.stackLimit);
    });
    passes.run("form-checks", *item, formChecks);
    // Small private arrays become registers once the loops over them are unrolled.
    if (hasPrivateMemory(*item))
        passes.run("unroll", "function(simplifycfg,loop(loop-rotate,loop-unroll-full),instsimplify," + tidy + ")");
    result.sites = numberFaultSites(*item);
    passes.changed("number-fault-sites");
    passes.run("dead-code", "function(adce)");

    result.plan = makeParameters(module, bindings, result.signature).encode();
    item = &itemFunction(module);
    StripDebugInfo(module);
    passes.changed("make-parameters");
    passes.run("expand-block-operations", *item, expandBlockOperations);
    passes.run("infer-alignment", *item, inferAlignment);
    passes.run("prepared", "strip,strip-dead-prototypes,globaldce");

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
    result.plan = in.readText();
    result.bitcode = in.readText();
    while (!in.atEnd())
        result.sites.push_back({in.read<uint32_t>(), in.readList<Frame>()});
    return result;
}

} // namespace kiln
