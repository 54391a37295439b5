#include "backends/cpu/specializing_program.h"
#include "cpu_kernel.h"

#include <gtest/gtest.h>

#include <thread>

namespace kiln {
namespace {

/// Reports which program ran through the fault's site.
struct NumberedProgram final : Program {
    explicit NumberedProgram(uint64_t number) : number(number) {}
    bool run(const Launch& /*launch*/, Fault& fault) override {
        fault.site = number;
        return true;
    }
    uint64_t number;
};

class Specializing : public testing::Test {
protected:
    static constexpr uint64_t general = 1000;

    uint64_t programFor(uint64_t bound) {
        Launch launch = {};
        launch.arguments = &bound;
        Fault fault = {};
        program.run(launch, fault);
        return fault.site;
    }

    uint64_t settledProgramFor(uint64_t bound) {
        programFor(bound);
        programFor(bound);
        return programFor(bound);
    }

    SpecializingProgram program{
        std::make_shared<NumberedProgram>(general),
        {{.slot = 0, .bits = 32}},
        [](const SlotConstants& constants) { return std::make_shared<NumberedProgram>(constants[0].value_or(0)); },
        std::chrono::nanoseconds(0),
        Compiling::InLaunch};
};

TEST_F(Specializing, AVariantRunsOnlyForItsOwnValue) {
    EXPECT_EQ(settledProgramFor(3), 3U);
    EXPECT_EQ(programFor(4), general);
    EXPECT_EQ(programFor(3), 3U);
}

TEST_F(Specializing, LargeBoundsAndAFifthValueStayGeneral) {
    EXPECT_EQ(settledProgramFor(500), general);
    for (const uint64_t bound : {1, 2, 3, 4})
        EXPECT_EQ(settledProgramFor(bound), bound);
    EXPECT_EQ(settledProgramFor(5), general);
}

TEST(SpecializingInBackground, LaunchesGoOnDuringTheCompile) {
    std::promise<void> gate;
    const auto compile = [opened = gate.get_future().share()](const SlotConstants& /*constants*/) {
        opened.wait();
        return std::make_shared<NumberedProgram>(2);
    };
    SpecializingProgram program(std::make_shared<NumberedProgram>(1), {{.slot = 0, .bits = 32}}, compile, {},
                                Compiling::InBackground);
    const auto launchOnce = [&] {
        const uint64_t bound = 3;
        Launch launch = {};
        launch.arguments = &bound;
        Fault fault = {};
        program.run(launch, fault);
        return fault.site;
    };
    for (int launch = 0; launch < 100; launch++)
        ASSERT_EQ(launchOnce(), 1U);
    gate.set_value();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (launchOnce() == 1 && std::chrono::steady_clock::now() < deadline)
        std::this_thread::yield();
    EXPECT_EQ(launchOnce(), 2U);
}

TEST(Recompiling, BakesInTheBoundAndTheDivisorButNothingElse) {
    const CpuCode code = compileText(R"(
define void @kiln.item(i32 %i, ptr %results, i32 %rounds, i32 %divisor, i32 %offset) {
entry:
  %quotient = udiv i32 %i, %divisor
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %offset, %entry ], [ %mixed, %loop ]
  %doubled = shl i32 %value, 1
  %mixed = add i32 %doubled, %quotient
  %next = add i32 %round, 1
  %again = icmp slt i32 %next, %rounds
  br i1 %again, label %loop, label %done
done:
  %at = getelementptr i32, ptr %results, i32 %i
  store i32 %mixed, ptr %at
  ret void
})",
                                     1, {});
    const std::array<uint64_t, 4> arguments = {0, 3, 70, 1};
    Launch launch = {};
    launch.arguments = arguments.data();
    SlotConstants constants;
    for (const UsefulSlot& useful : code.usefulSlots)
        constants.push_back(useful.constantIn(launch));
    const CpuCode special = recompileFor(constants, CpuCode::parse(code.serialize()), {}, Processor::host());
    std::vector<int> results(300);
    ASSERT_FALSE(runCode(special, {300, 1, 1}, {slot(results.data()), 9, 9, 5}));
    for (int i = 0; i < 300; i++)
        ASSERT_EQ(results[i], 5 * 8 + i / 70 * 7) << i;
}

} // namespace
} // namespace kiln
