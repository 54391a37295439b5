#include "passes/optimize.h"

#include "passes/fold_byte_functions.h"
#include "passes/merge_latches.h"
#include "passes/simplify_checks.h"

using namespace llvm;

namespace kiln {
namespace {

bool runOnEachFunction(PassRunner& passes, StringRef step, PassRunner::FunctionPass pass) {
    bool changed = false;
    for (Function& function : passes.module())
        if (!function.isDeclaration())
            changed |= passes.run(step, function, pass);
    return changed;
}

void tidy(PassRunner& passes) {
    passes.run("tidy", "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)");
    if (runOnEachFunction(passes, "simplify-checks", simplifyChecks))
        passes.run("tidy", "function(simplifycfg)");
}

} // namespace

void optimizeItem(PassRunner& passes) {
    runOnEachFunction(passes, "merge-latches", mergeLatches);
    tidy(passes);
    passes.run("loops", "function(loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,"
                        "loop(loop-deletion,loop-unroll-full),sroa)");
    // Partial redundancy elimination would merge neighbouring items' addresses in phis, and hide their strides.
    passes.run("redundancy", "function(gvn<no-pre;no-load-pre>,correlated-propagation,dse,adce)");
    runOnEachFunction(passes, "fold-byte-functions", foldByteFunctions);
    tidy(passes);
}

void hoistChecks(PassRunner& passes, GuardScope scope) {
    // A loop's bounds are often loads, which can leave the loop once the checks in front of them are gone.
    passes.run("invariants", "function(loop-mssa(licm))");
    auto version = [&](Function& function, FunctionAnalysisManager& analyses) {
        return versionLoops(function, analyses, scope);
    };
    if (!runOnEachFunction(passes, "version-loops", version))
        return;
    passes.run("invariants", "function(adce,loop-mssa(licm))");
    tidy(passes);
}

} // namespace kiln
