#include "import/il.h"
#include "support/error.h"

#include <gtest/gtest.h>

namespace kiln::il {
namespace {

using namespace std::string_view_literals;

TEST(Il, WidensShortForms) {
    // ldarg.1; ldc.i4.m1; ldc.i4.s -7; stloc.s 9; ldloc.3; ret
    Code code = decode("\x03\x15\x1F\xF9\x13\x09\x09\x2A"sv);
    std::vector<std::pair<Op, int64_t>> read;
    for (const Instruction& instruction : code)
        read.emplace_back(instruction.op, instruction.operand);
    EXPECT_EQ(read,
              (decltype(read){
                  {Op::Ldarg, 1}, {Op::LdcI4, -1}, {Op::LdcI4, -7}, {Op::Stloc, 9}, {Op::Ldloc, 3}, {Op::Ret, 0}}));
}

TEST(Il, NamesBranchTargetsByIndex) {
    // nop; switch (+2, -14); br.s -2; ret
    Code code = decode("\x00\x45\x02\x00\x00\x00\x02\x00\x00\x00\xF2\xFF\xFF\xFF\x2B\xFE\x2A"sv);
    ASSERT_EQ(code.size(), 4U);
    EXPECT_EQ(code[1].targets, (std::vector<uint32_t>{3, 0}));
    EXPECT_EQ(code[2].op, Op::Br);
    EXPECT_EQ(code[2].targets, std::vector<uint32_t>{2});
}

TEST(Il, RejectsMalformedCode) {
    EXPECT_THROW(decode("\x20\x01"sv), InternalError) << "an operand is cut short";
    EXPECT_THROW(decode("\x00"sv), InternalError) << "it runs past the end";
    EXPECT_THROW(decode("\x2B\x01\x1F\x00\x2A"sv), InternalError) << "it branches into an instruction";
}

} // namespace
} // namespace kiln::il
