#include "backends/cpu/cpu_device.h"
#include "captures/plan.h"
#include "runtime/kernel.h"
#include "runtime/kernel_image.h"

#include <gtest/gtest.h>

namespace kiln {
namespace {

using namespace clr;
using namespace std::string_view_literals;

std::string encode(std::optional<std::string_view> text, std::initializer_list<int32_t> numbers) {
    ByteWriter writer;
    if (text)
        writer.writeText(*text);
    for (int32_t number : numbers)
        writer.write(number);
    return writer.bytes();
}

/// Plays the CLR for `class Closure { int[] squares; void Body(int i) => squares[i] = i * i; }`.
class SquaresOracle final : public Oracle {
public:
    std::string ask(Question question, int32_t first, int32_t /*second*/) override {
        switch (question) {
        case Question::Body: return encode({}, {Body});
        case Question::Classes: return encode({}, {0});
        case Question::Method: return encode("Body", {0, Closure, Void, 1, Int32, 0});
        case Question::MethodBody: return encode("\x02\x7B\x01\x00\x00\x04\x03\x03\x03\x5A\x9E\x2A"sv, {0, 0, 0});
        case Question::Token: return encode({}, {Squares});
        case Question::Field: return encode("squares", {0, Closure, IntArray, 0});
        case Question::CoreType: return encode({}, {Int32});
        case Question::Relative: return encode({}, {0});
        case Question::Type: return describe(first);
        case Question::DisplayName: return "Closure.Body";
        default: throw QuestionFailed();
        }
    }

private:
    enum : int32_t { Body = 1, Closure, Void, Int32, IntArray, Squares };

    static std::string describe(Handle type) {
        auto shaped = [](TypeKind kind, int32_t size, Handle element) {
            return encode("", {static_cast<int32_t>(kind), 0, size, element ? 1 : 0, element, 0});
        };
        switch (type) {
        case Void: return shaped(TypeKind::Void, 0, 0);
        case Int32: return shaped(TypeKind::I32, 4, 0);
        case IntArray: return shaped(TypeKind::Array, 8, Int32);
        default: return shaped(TypeKind::Class, 8, 0);
        }
    }
};

constexpr kiln_request request{.rank = 1,
                               .long_index = 0,
                               .fast_math = 0,
                               .bounds_checks = 1,
                               .stack_limit = 0,
                               .vector_width = 0,
                               .group_size = {}};

/// Follows the kernel's plan as the .NET side would.
std::optional<Fault> run(Kernel& kernel, int64_t count, std::vector<int32_t>& squares) {
    ByteReader plan(kernel.plan());
    plan.readList<PlanEntry>();
    std::vector<uint64_t> arguments;
    for (const PlanEntry& slot : plan.readList<PlanEntry>())
        arguments.push_back(slot.source == PlanEntry::Source::Data      ? reinterpret_cast<uint64_t>(squares.data())
                            : slot.source == PlanEntry::Source::Measure ? squares.size()
                                                                        : 1);
    kiln_region region{squares.data(), squares.size() * sizeof(int32_t), nullptr};
    Launch launch{};
    launch.extent[0] = count;
    launch.extent[1] = launch.extent[2] = 1;
    launch.arguments = arguments.data();
    launch.regions = &region;
    Fault fault{};
    return kernel.run(launch, fault) ? std::nullopt : std::optional(fault);
}

TEST(Replay, CompilesFromRecordedAnswersAlone) {
    SquaresOracle oracle;
    Recording recording(oracle);
    Kernel original(cpuDevice(), request, recording);
    Recording replay(recording.save());
    Kernel replayed(cpuDevice(), request, replay);
    EXPECT_EQ(replayed.plan(), original.plan());

    std::vector<int32_t> squares(5);
    EXPECT_FALSE(run(replayed, 5, squares));
    EXPECT_EQ(squares, (std::vector<int32_t>{0, 1, 4, 9, 16}));

    std::optional<Fault> fault = run(replayed, 6, squares);
    ASSERT_TRUE(fault);
    EXPECT_EQ(fault->index[0], 5);
    std::string report = replayed.report(fault->site);
    ByteReader in(report);
    EXPECT_EQ(in.readList<Frame>(), (std::vector<Frame>{{1, 10}}));
    EXPECT_EQ(in.read<SiteKind>(), SiteKind::ArrayIndex);
}

TEST(Replay, RejectsTypesThatContainThemselves) {
    /// Type 1 is an array of itself, and 2 is a struct whose one field, 3, is of type 2.
    struct CyclicOracle final : Oracle {
        std::string ask(Question question, int32_t first, int32_t /*second*/) override {
            const auto array = static_cast<int32_t>(TypeKind::Array), value = static_cast<int32_t>(TypeKind::Struct);
            switch (question) {
            case Question::Layout: return encode({}, {0, 1, 3});
            case Question::Field: return encode("self", {0, 2, 2, 0});
            default: return first == 1 ? encode("", {array, 0, 8, 1, 1, 0}) : encode("", {value, 0, 8, 0, 0, 0});
            }
        }
    } oracle;
    Clr clr(oracle);
    EXPECT_THROW(clr.type(1), InternalError);
    const Type& nested = clr.type(2);
    EXPECT_THROW(clr.layout(nested), InternalError);
}

TEST(Replay, ADamagedImageIsRefused) {
    SquaresOracle oracle;
    std::string image = saveKernel(Kernel(cpuDevice(), request, oracle), cpuDevice(), request);
    std::vector<int32_t> squares(3);
    EXPECT_FALSE(run(*loadKernel(image, cpuDevice(), request), 3, squares));
    EXPECT_EQ(squares, (std::vector<int32_t>{0, 1, 4}));

    EXPECT_THROW(loadKernel(image.substr(0, image.size() - 1), cpuDevice(), request), CompileError);
    image[image.size() / 2] ^= 1;
    EXPECT_THROW(loadKernel(image, cpuDevice(), request), CompileError);
}

TEST(Replay, SaysWhenAnAnswerIsMissing) {
    Recording empty(""sv);
    EXPECT_THROW(Kernel(cpuDevice(), request, empty), InternalError);
}

} // namespace
} // namespace kiln
