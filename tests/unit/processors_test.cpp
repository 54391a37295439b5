#include "backends/cpu/machine_code.h"
#include "cpu_kernel.h"

#include <gtest/gtest.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/TargetSelect.h>

#include <numeric>

namespace kiln {
namespace {

constexpr int itemCount = 203, rowLength = 23, tableLength = 29;

/// The body of `@kiln.item(i32 %i, ptr %in, ptr %table, ptr %out, i32 %n)`, which leaves an i32 in %result.
struct Kernel {
    const char* name;
    const char* body;
};

const std::array kernels = {
    Kernel{"DivergentLoop", R"(
  br label %loop
loop:
  %value = phi i32 [ %own, %entry ], [ %half, %loop ]
  %steps = phi i32 [ 0, %entry ], [ %result, %loop ]
  %half = lshr i32 %value, 1
  %result = add i32 %steps, 1
  %more = icmp ugt i32 %half, 9
  br i1 %more, label %loop, label %done
done:)"},
    Kernel{"CheckedTable", R"(
  %entry.number = urem i32 %own, 29
  %ok = icmp ult i32 %entry.number, 29
  call void (i1, i32, ...) @kiln.check(i1 %ok, i32 1)
  %entry.at = getelementptr i32, ptr %table, i32 %entry.number
  %result = load i32, ptr %entry.at)"},
    Kernel{"RowLoop", R"(
  %start = mul nsw i32 %i, %n
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %index = add nsw i32 %start, %k
  %wide = zext nneg i32 %index to i64
  %element.at = getelementptr i32, ptr %in, i64 %wide
  %element = load i32, ptr %element.at
  %real = sitofp i32 %element to float
  %total = fadd float %sum, %real
  %next = add nsw i32 %k, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = bitcast float %total to i32)"},
    Kernel{"DivisionAndConversion", R"(
  %long = sext i32 %own to i64
  %square = mul i64 %long, %long
  %divisor = zext i32 %n to i64
  %quotient = sdiv i64 %square, %divisor
  %real = sitofp i64 %quotient to double
  %result = call i32 @llvm.fptosi.sat.i32.f64(double %real))"},
    Kernel{"MaskedBytes", R"(
  %odd = trunc i32 %own to i1
  br i1 %odd, label %read, label %done
read:
  %byte.at = getelementptr i8, ptr %in, i32 %i
  %byte = load i8, ptr %byte.at
  %word = zext i8 %byte to i32
  br label %done
done:
  %result = phi i32 [ %word, %read ], [ 7, %entry ])"},
    Kernel{"Math", R"(
  %real = uitofp i32 %i to float
  %small = fmul float %real, 0.03125
  %angle = call float @kiln.math.atan.f32(float %small)
  %power = call float @kiln.math.exp.f32(float %angle)
  %scaled = fmul float %power, 16.0
  %result = fptosi float %scaled to i32)"},
};

std::string textOf(const Kernel& kernel) {
    return std::string(R"(
declare void @kiln.check(i1, i32, ...)
declare float @kiln.math.atan.f32(float) memory(none) nounwind willreturn
declare float @kiln.math.exp.f32(float) memory(none) nounwind willreturn
define void @kiln.item(i32 %i, ptr noalias readonly %in, ptr noalias readonly dereferenceable(116) %table,
                       ptr noalias %out, i32 %n) {
entry:
  %own.at = getelementptr i32, ptr %in, i32 %i
  %own = load i32, ptr %own.at)") +
           kernel.body + R"(
  %out.at = getelementptr i32, ptr %out, i32 %i
  store i32 %result, ptr %out.at
  ret void
})";
}

std::vector<uint32_t> resultsOf(const CpuCode& code) {
    std::vector<uint32_t> in(size_t{itemCount} * rowLength), table(tableLength), out(itemCount);
    for (const auto [index, value] : llvm::enumerate(in))
        value = static_cast<uint32_t>(index * 2654435761U) >> (index % 23);
    std::iota(table.begin(), table.end(), 1000);
    EXPECT_FALSE(runCode(code, {itemCount, 1, 1}, {slot(in.data()), slot(table.data()), slot(out.data()), rowLength}));
    return out;
}

class Processors : public testing::TestWithParam<Kernel> {};

TEST_P(Processors, EachLevelOfX86GivesTheResultsOfScalarCode) {
    if (!createTargetMachine(Processor::host())->getTargetTriple().isX86())
        GTEST_SKIP() << "Needs an x86 host.";
    const std::string text = textOf(GetParam());
    const std::vector<uint32_t> expected = resultsOf(compileText(text, 1, {.vectorWidth = 1}));
    for (const auto& [name, feature] : {std::pair("x86-64", "sse2"), std::pair("x86-64-v2", "sse4.2"),
                                        std::pair("x86-64-v3", "avx2"), std::pair("x86-64-v4", "avx512vl")}) {
        const CpuCode code = compileText(text, 1, {.vectorWidth = 16}, processorNamed(name));
        if (Processor::host().has(feature))
            EXPECT_EQ(resultsOf(code), expected) << name;
    }
}

TEST_P(Processors, NeonCodeNeedsOnlyItsOwnMathFunctions) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    const Processor arm = {"neoverse-n1", "+neon", "aarch64-unknown-linux-gnu"};
    for (const uint32_t width : {0, 8}) {
        const CpuCode code = compileText(textOf(GetParam()), 1, {.vectorWidth = width}, arm);
        const auto object = valueOrThrow(llvm::object::ObjectFile::createObjectFile({code.object, "kernel"}));
        EXPECT_EQ(object->getArch(), llvm::Triple::aarch64);
        for (const llvm::object::SymbolRef& symbol : object->symbols()) {
            const llvm::StringRef name = valueOrThrow(symbol.getName());
            if (valueOrThrow(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined)
                EXPECT_TRUE(name.ends_with("advsimd")) << name.str();
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Kernels, Processors, testing::ValuesIn(kernels),
                         [](const auto& info) { return info.param.name; });

} // namespace
} // namespace kiln
