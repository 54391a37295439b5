// Runs Kiln's passes, and LLVM's, on the item function of a .ll file and prints the result:
//
//   kiln-opt -mcpu=znver3 -width=8 -passes=vectorize,instcombine kernel.ll

#include "backends/cpu/group_regions.h"
#include "groups/group_code.h"
#include "groups/shared_memory.h"
#include "ir/item.h"
#include "ir/options.h"
#include "ir/pass_runner.h"
#include "objects/flatten_calls.h"
#include "objects/hoist_field_loads.h"
#include "objects/simplify_program.h"
#include "passes/expand_block_operations.h"
#include "passes/infer_alignment.h"
#include "passes/interior.h"
#include "passes/optimize.h"
#include "passes/simplify_checks.h"
#include "passes/size_stack_allocs.h"
#include "shader/expand_integers.h"
#include "shader/legalize_integers.h"
#include "shader/shader.h"
#include "simd/defer_atomics.h"
#include "simd/legalize_masks.h"
#include "simd/linearize.h"
#include "simd/prepare.h"
#include "simd/shapes.h"
#include "simd/split_vectors.h"
#include "simd/vectorize.h"
#include "support/llvm_errors.h"

#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;
using namespace kiln;

namespace {

cl::OptionCategory category("kiln-opt options");
cl::opt<std::string> input(cl::Positional, cl::desc("<input.ll>"), cl::init("-"), cl::cat(category));
cl::list<std::string> passNames("passes", cl::CommaSeparated, cl::desc("Kiln's or LLVM's passes"), cl::cat(category));
cl::opt<std::string> cpu("mcpu", cl::desc("The processor; by default this one"), cl::cat(category));
cl::opt<unsigned> rank("rank", cl::desc("The number of indices"), cl::init(1), cl::cat(category));
cl::opt<unsigned> width("width", cl::desc("The vector width; by default the chosen one"), cl::cat(category));
cl::opt<bool> counted("counted", cl::desc("Vectorise for a tail of `count` lanes"), cl::cat(category));
cl::list<int32_t> captured("captured", cl::CommaSeparated, cl::desc("The classes of captured objects"),
                           cl::cat(category));
cl::opt<uint32_t> stackLimit("stack-limit", cl::desc("The bytes for recursion"), cl::init(Options().stackLimit),
                             cl::cat(category));
cl::list<uint32_t> groupSize("group", cl::CommaSeparated, cl::desc("The size of a group"), cl::cat(category));
cl::opt<uint32_t> subgroupSize("subgroup", cl::desc("The hardware's subgroups, for a shader with ones of 8"),
                               cl::cat(category));
cl::opt<bool> smallArrays("small-arrays", cl::desc("A shader's arrays are below 4 GiB"), cl::cat(category));
cl::list<uint32_t> matrices("matrices", cl::CommaSeparated, cl::desc("A shader's cooperative matrices: M,N,K"),
                            cl::cat(category));

struct Context {
    PassRunner& runner;
    TargetMachine& target;
    bool printsModule = true;

    Function& item() const { return itemFunction(runner.module()); }
};

void printShapes(Context& context) {
    const BlockOrder order(context.item());
    Shapes(order).print(outs());
}

void linearizeItem(Context& context) {
    const BlockOrder order(context.item());
    Shapes shapes(order);
    linearize(order, shapes, ConstantInt::getTrue(context.item().getContext()));
}

/// The vector function takes the item's place, so that later passes run on it.
void vectorizeItem(Context& context) {
    Function& item = context.item();
    const unsigned chosen = chooseWidth(item, rank, context.target, width);
    const VectorFunction result = vectorize(item, rank, context.target, chosen, counted ? Lanes::Counted : Lanes::All);
    uint64_t scratchBytes = result.scratchBytes;
    if (canDeferAtomics(item))
        scratchBytes = deferAtomics(*result.function, result.function->getArg(item.arg_size() + 1), scratchBytes);
    outs() << "; width " << chosen << ", scratch " << scratchBytes << "\n";
    result.function->takeName(&item);
    result.function->setLinkage(GlobalValue::ExternalLinkage);
    context.runner.changed("vectorize");
    item.eraseFromParent();
}

Signature signatureOf(Context& context) {
    Signature signature;
    signature.rank = rank;
    signature.slotCount = context.item().arg_size() - rank;
    for (size_t axis = 0; axis < signature.group.size.size() && !groupSize.empty(); axis++)
        signature.group.size.at(axis) = axis < groupSize.size() ? groupSize[axis] : 1;
    signature.group.subgroupSize = 8;
    return signature;
}

void layOutShared(Context& context) {
    GroupShape group;
    layOutSharedMemory(context.runner.module(), group);
    outs() << "; " << group.fixedSharedBytes << " fixed bytes\n";
}

void splitItemAtBarriers(Context& context) {
    const Signature signature = signatureOf(context);
    splitAtBarriers(makeGroupItem(context.item(), signature), signature.group);
}

/// Prints the general version's source, for a device that promises the least.
void printShader(Context& context, shader::Dialect dialect) {
    const Signature signature = signatureOf(context);
    shader::Target target;
    target.dialect = dialect;
    target.subgroupSize = subgroupSize;
    target.arraysAreBelow4GiB = smallArrays;
    if (matrices.size() == 3)
        target.matrices = {matrices[0], matrices[1], matrices[2]};
    Dump dump;
    outs() << shader::compileKernel(*CloneModule(context.runner.module()), signature, {}, target, dump).general.source;
    context.printsModule = false;
}

/// Each field has 8 bytes, classes from 100 are arrays of i32, and site 1 is that of an array's index.
ObjectModel simpleModel() {
    constexpr int32_t firstArray = 100;
    return {
        .fieldBytes = [](int32_t) { return 8; },
        .mayHave = [](int32_t objectClass, int32_t) { return objectClass < firstArray; },
        .elementBytes = [](int32_t objectClass) { return objectClass < firstArray ? 0 : 4; },
        .capturedIn = [](int32_t) { return CapturedClasses{{captured.begin(), captured.end()}}; },
        .onlyTestsForNull = [](uint32_t site) { return site == 1; },
    };
}

const std::map<std::string, void (*)(Context&)> passes = {
    {"simplify-program", [](Context& context) { simplifyProgram(context.runner, simpleModel()); }},
    {"hoist-field-loads",
     [](Context& context) { hoistFieldLoads(*std::prev(context.item().arg_end()), context.runner.analyses()); }},
    {"flatten-calls", [](Context& context) { flattenCalls(context.item(), stackLimit, 0); }},
    {"size-stack-allocs",
     [](Context& context) { sizeStackAllocs(context.item(), context.runner.analyses(), Options().stackLimit); }},
    {"expand-block-operations",
     [](Context& context) { expandBlockOperations(context.item(), context.runner.analyses()); }},
    {"infer-alignment", [](Context& context) { inferAlignment(context.item(), context.runner.analyses()); }},
    {"simplify-checks", [](Context& context) { simplifyChecks(context.item(), context.runner.analyses()); }},
    {"optimize-item", [](Context& context) { optimizeItem(context.runner); }},
    {"interior", [](Context& context) { splitInterior(context.item(), rank, Edges::Excluded); }},
    {"hoist-checks", [](Context& context) { hoistChecks(context.runner); }},
    {"expand-integers", [](Context& context) { shader::expandIntegers(context.item()); }},
    {"legalize-integers", [](Context& context) { shader::legalizeIntegers(context.item()); }},
    {"glsl", [](Context& context) { printShader(context, shader::Dialect::Glsl); }},
    {"opencl", [](Context& context) { printShader(context, shader::Dialect::OpenCl); }},
    {"drop-idle-barriers", [](Context& context) { dropIdleBarriers(context.item(), context.runner.analyses()); }},
    {"lay-out-shared-memory", layOutShared},
    {"split-at-barriers", splitItemAtBarriers},
    {"prepare", [](Context& context) { prepare(context.item()); }},
    {"print-shapes", printShapes},
    {"linearize", linearizeItem},
    {"vectorize", vectorizeItem},
    {"split-vectors", [](Context& context) { splitVectors(context.item(), context.target); }},
    {"legalize-masks", [](Context& context) { legalizeMasks(context.item(), context.target); }},
};

std::unique_ptr<TargetMachine> makeTarget() {
    InitializeNativeTarget();
    const Triple triple(sys::getProcessTriple());
    std::string error;
    const Target* target = TargetRegistry::lookupTarget(triple, error);
    if (!target)
        throw InternalError(error);
    const StringRef name = cpu.empty() ? sys::getHostCPUName() : StringRef(cpu);
    return std::unique_ptr<TargetMachine>(target->createTargetMachine(triple, name, "", {}, Reloc::PIC_));
}

int run() {
    const auto llvmContext = makeContext();
    llvmContext->setDiscardValueNames(false);
    SMDiagnostic diagnostic;
    const auto module = parseIRFile(input, diagnostic, *llvmContext);
    if (!module) {
        diagnostic.print("kiln-opt", errs());
        return 1;
    }
    const auto target = makeTarget();
    module->setTargetTriple(target->getTargetTriple());
    module->setDataLayout(target->createDataLayout());
    verify(*module, "parsing");

    Dump dump;
    PassRunner runner(*module, dump, target.get());
    Context context{runner, *target};
    for (const std::string& name : passNames) {
        if (const auto pass = passes.find(name); pass != passes.end()) {
            pass->second(context);
            runner.changed(name);
        } else {
            runner.run(name, name);
        }
    }
    if (context.printsModule)
        outs() << *module;
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    cl::HideUnrelatedOptions(category);
    cl::ParseCommandLineOptions(argc, argv, "Runs Kiln's passes on LLVM IR\n");
    try {
        return run();
    } catch (const std::exception& error) {
        errs() << "kiln-opt: " << error.what() << "\n";
        return 1;
    }
}
