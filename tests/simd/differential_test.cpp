// Runs random items side by side and one at a time, and compares all that they do.
// KILN_SIMD_SEEDS=N tries more of them.

#include "ir/pass_runner.h"
#include "kiln/kiln.h"
#include "random_item.h"
#include "simd/defer_atomics.h"
#include "simd/legalize_masks.h"
#include "simd/split_vectors.h"
#include "simd/vectorize.h"
#include "support/llvm_errors.h"

#include <gtest/gtest.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/TargetSelect.h>

#include <sys/mman.h>

using namespace llvm;

namespace kiln::testing {
namespace {

using Gang = bool(unsigned x, int a, int b, const void* input, void* output, void* totals, kiln_fault* fault,
                  void* scratch, unsigned count);

/// Random bytes between two unmapped stretches, so that a stray read crashes.
class GuardedInput {
public:
    GuardedInput()
        : mapping_(static_cast<char*>(mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
        mprotect(data(), inputBytes, PROT_READ | PROT_WRITE);
        for (const unsigned index : seq(inputBytes))
            data()[index] = static_cast<char>(index * index * 0x9E3779B1 >> 24);
    }
    GuardedInput(const GuardedInput&) = delete;
    GuardedInput& operator=(const GuardedInput&) = delete;
    ~GuardedInput() { munmap(mapping_, mapped); }

    char* data() const { return mapping_ + inputBytes; }

private:
    static constexpr size_t mapped = 3 * inputBytes;
    char* mapping_;
};

/// One seed's item at width 1 and at a width, processor and kind of lanes that the seed picks too.
class Trial {
public:
    explicit Trial(unsigned seed)
        : width_(widths.at(seed % widths.size())), lanes_(seed % 3 ? Lanes::All : Lanes::Counted) {
        auto host = valueOrThrow(orc::JITTargetMachineBuilder::detectHost());
        auto assumed = host;
        // The code for another processor's instructions is still IR that the host can run. Wide masked accesses that
        // it lacks would take minutes to compile.
        if (host.getTargetTriple().isX86() && seed / 3 % 3 != 0)
            assumed.setCPU(seed / 3 % 3 == 1 && width_ <= 8 ? "skylake-avx512" : "nehalem").setFeatures("");
        const auto target = valueOrThrow(assumed.createTargetMachine());

        auto context = makeContext();
        auto module = std::make_unique<Module>("trial", *context);
        module->setTargetTriple(target->getTargetTriple());
        module->setDataLayout(target->createDataLayout());
        Dump dump("seed" + std::to_string(seed));
        PassRunner passes(*module, dump, target.get());
        Function& item = addRandomItem(*module, seed);
        passes.changed("generate");

        add(vectorize(item, 1, *target, 1, Lanes::Counted), "scalar")->addFnAttr(Attribute::OptimizeNone);
        module->getFunction("scalar")->addFnAttr(Attribute::NoInline);
        constexpr StringLiteral optimize = "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";
        if (seed % 5 < 3)
            passes.run("before", optimize);
        VectorFunction result = vectorize(item, 1, *target, width_, lanes_);
        if (canDeferAtomics(item))
            result.scratchBytes =
                deferAtomics(*result.function, result.function->getArg(item.arg_size() + 1), result.scratchBytes);
        Function* vector = add(result, "vector");
        passes.changed("vectorize");
        item.eraseFromParent();
        passes.run("after", optimize);
        legalizeMasks(*vector, *target);
        splitVectors(*vector, *target);
        passes.changed("lower");

        jit_ = valueOrThrow(orc::LLJITBuilder().setJITTargetMachineBuilder(host).create());
        throwIfFailed(jit_->addIRModule({std::move(module), std::move(context)}));
        scalar_ = valueOrThrow(jit_->lookup("scalar")).toPtr<Gang>();
        vector_ = valueOrThrow(jit_->lookup("vector")).toPtr<Gang>();
    }

    void compare(const GuardedInput& input, unsigned x, int a, int b) {
        const unsigned count = lanes_ == Lanes::All ? width_ : 1 + (x + a * a) % width_;
        x = std::min(x, maxItems - count);
        std::vector<char> expected(planeCount * planeBytes, 1);
        std::vector<char> actual = expected;
        const auto run = [&](Gang* gang, unsigned first, unsigned lanes, std::vector<char>& output, kiln_fault& fault) {
            char* totals = &output[(planeCount - 1) * planeBytes];
            return gang(first, a, b, input.data(), output.data(), totals, &fault, scratch_.data(), lanes);
        };
        std::map<int64_t, kiln_fault> faults;
        for (const unsigned item : seq(x, x + count))
            if (kiln_fault fault = {}; !run(scalar_, item, 1, expected, fault))
                faults[item] = fault;

        kiln_fault fault = {};
        ASSERT_EQ(run(vector_, x, count, actual, fault), faults.empty());
        if (faults.empty()) {
            ASSERT_EQ(std::ranges::mismatch(actual, expected).in1 - actual.begin(), std::ssize(actual)) << "x " << x;
            return;
        }
        ASSERT_TRUE(faults.contains(fault.index[0]));
        ASSERT_EQ(fault.site, faults[fault.index[0]].site);
        ASSERT_EQ(fault.words[0], faults[fault.index[0]].words[0]);
    }

private:
    /// The widest take long to compile.
    static constexpr std::array widths = {8U, 4U, 16U, 2U, 8U, 32U, 4U, 16U, 8U, 4U, 8U, 16U, 64U};

    Function* add(const VectorFunction& result, StringRef name) {
        EXPECT_LE(result.scratchBytes, scratch_.size());
        result.function->setName(name);
        result.function->setLinkage(GlobalValue::ExternalLinkage);
        result.function->addRetAttr(Attribute::ZExt);
        return result.function;
    }

    alignas(scratchAlignment) std::array<char, 128 * 1024> scratch_ = {};
    unsigned width_;
    Lanes lanes_;
    std::unique_ptr<orc::LLJIT> jit_;
    Gang* scalar_ = nullptr;
    Gang* vector_ = nullptr;
};

class Differential : public ::testing::TestWithParam<unsigned> {};

TEST_P(Differential, LanesDoWhatItemsDoAlone) {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    const GuardedInput input;
    const auto trial = std::make_unique<Trial>(GetParam());
    for (unsigned x = 0; x < maxItems && !HasFailure(); x += 13)
        for (const auto& [a, b] : {std::pair(1, 0), {-2, 5}, {3, 1}})
            trial->compare(input, x, a, b);
}

INSTANTIATE_TEST_SUITE_P(
    Seeds, Differential,
    ::testing::Range<unsigned>(0, std::stoi(sys::Process::GetEnv("KILN_SIMD_SEEDS").value_or("108"))));

} // namespace
} // namespace kiln::testing
