// Logic, shifts and bit fields.
#include "instructions/instruction_set.h"
#include "instructions/lanewise.h"

#include <algorithm>
#include <functional>

namespace kiln::simulator {
namespace {

using Bits = std::uint64_t;
using Word = std::uint32_t;

constexpr Bits lowBits(unsigned count) {
    return count >= widthOf<Bits> ? ~Bits{0} : (Bits{1} << count) - 1;
}

void requireWord(Statement& statement) {
    statement.requireOneOf({"b32"});
}

void takeLogicType(Statement& statement) {
    statement.requireOneOf({"pred", "b16", "b32", "b64"});
}

template <class Operation>
void decodeLogic(Statement& statement) {
    takeLogicType(statement);
    decodeAs(statement, [](Bits a, Bits b) { return Operation{}(a, b); });
}

void decodeNot(Statement& statement) {
    takeLogicType(statement);
    decodeAs(statement, [](Bits a) { return ~a; });
}

void decodeIsZero(Statement& statement) {
    withInteger(statement, statement.takeType(), [&]<class T>(T) { decodeAs(statement, [](T a) { return a == 0; }); });
}

void decodeTruthTable(Statement& statement) {
    requireWord(statement);
    decodeAs(statement, [](Word a, Word b, Word c, Word table) {
        Word result = 0;
        for (unsigned row = 0; row < 8; ++row)
            if ((table >> row & 1) != 0)
                result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
        return result;
    });
}

// Unlike a CPU, a GPU clamps the count of a shift.
void decodeShiftLeft(Statement& statement) {
    statement.requireOneOf({"b16", "b32", "b64"});
    decodeAs(statement, [](Bits a, Word count) { return count < widthOf<Bits> ? a << count : 0; });
}

template <class T>
T shiftRight(T value, Word count) {
    if (count < widthOf<T>)
        return static_cast<T>(value >> count);
    return static_cast<T>(std::cmp_less(value, 0) ? -1 : 0);
}

void decodeShiftRight(Statement& statement) {
    withInteger(statement, statement.takeType(),
                [&]<class T>(T) { decodeAs(statement, [](T a, Word count) { return shiftRight(a, count); }); });
}

/// Emits what `.clamp` or `.wrap` does to a count of bits, and puts the result in the argument's place.
void limitCount(Statement& statement, std::size_t argument, bool clamps) {
    const Handler limit = clamps ? lanewise([](Word count) { return std::min<Word>(count, 32); })
                                 : lanewise([](Word count) { return count % 32; });
    const Operand count = statement.source(statement.arguments[argument], typeOf<Word>);
    statement.arguments[argument] = Argument::ofRegister(emitStep(statement, limit, count));
}

bool takeClamp(Statement& statement) {
    return statement.requireOneOf({"clamp", "wrap"}) == 0;
}

void decodeFunnelShift(Statement& statement) {
    requireWord(statement);
    statement.requireArguments(4);
    limitCount(statement, 3, takeClamp(statement));
    if (statement.requireOneOf({"l", "r"}) == 0)
        decodeAs(statement, [](Word low, Word high, Word count) { return (Bits{high} << 32 | low) << count >> 32; });
    else
        decodeAs(statement, [](Word low, Word high, Word count) { return (Bits{high} << 32 | low) >> count; });
}

void decodeMask(Statement& statement) {
    requireWord(statement);
    statement.requireArguments(3);
    const bool clamps = takeClamp(statement);
    limitCount(statement, 1, clamps);
    limitCount(statement, 2, clamps);
    decodeAs(statement, [](Word start, Word length) { return lowBits(length) << start; });
}

template <class T>
T extractField(T value, unsigned start, unsigned length) {
    if (length == 0)
        return 0;
    const unsigned unused = widthOf<T> - std::min(length, widthOf<T>);
    return static_cast<T>(toRegister(shiftRight(value, start)) << unused) >> unused;
}

void decodeExtend(Statement& statement) {
    statement.requireArguments(3);
    limitCount(statement, 2, takeClamp(statement));
    withType<std::int32_t, Word>(statement, statement.takeType(), [&]<class T>(T) {
        decodeAs(statement, [](T a, Word length) { return extractField(a, 0, length); });
    });
}

void decodeExtractField(Statement& statement) {
    withLongInteger(statement, statement.takeType(), [&]<class T>(T) {
        decodeAs(statement,
                 [](T a, std::uint8_t start, std::uint8_t length) { return extractField(a, start, length); });
    });
}

void decodeInsertField(Statement& statement) {
    statement.requireOneOf({"b32", "b64"});
    decodeAs(statement, [](Bits field, Bits base, std::uint8_t start, std::uint8_t length) {
        if (start >= widthOf<Bits>)
            return base;
        const Bits mask = lowBits(length) << start;
        return (base & ~mask) | (field << start & mask);
    });
}

template <class Operation>
void decodeOnWholeValue(Statement& statement, Operation /*withoutCaptures*/) {
    withType<Word, Bits>(statement, statement.takeType(),
                         [&]<class T>(T) { decodeAs(statement, [](T a) { return Operation{}(a); }); });
}

void decodePopulationCount(Statement& statement) {
    decodeOnWholeValue(statement, [](auto a) { return std::popcount(a); });
}

void decodeLeadingZeros(Statement& statement) {
    decodeOnWholeValue(statement, [](auto a) { return std::countl_zero(a); });
}

void decodeReverse(Statement& statement) {
    decodeOnWholeValue(statement, []<class T>(T a) { return __builtin_bitreverse64(a) >> (64 - widthOf<T>); });
}

/// The position of the highest bit that is not a sign bit, or -1.
template <class T>
int highestBit(T value) {
    return static_cast<int>(std::bit_width(toRegister(std::cmp_less(value, 0) ? static_cast<T>(~value) : value))) - 1;
}

void decodeFindHighestBit(Statement& statement) {
    withLongInteger(statement, statement.takeType(), [&]<class T>(T) {
        if (statement.take("shiftamt"))
            decodeAs(statement, [](T a) { return highestBit(a) < 0 ? -1 : int{widthOf<T>} - 1 - highestBit(a); });
        else
            decodeAs(statement, [](T a) { return highestBit(a); });
    });
}

void decodeFindSetBit(Statement& statement) {
    requireWord(statement);
    decodeAs(statement, [](Word mask, int base, int ordinal) {
        int remaining = std::max(std::abs(ordinal), 1);
        for (int bit = base; bit >= 0 && bit < 32; bit += ordinal > 0 ? 1 : -1) {
            if ((mask >> bit & 1) != 0 && --remaining == 0)
                return bit;
            if (ordinal == 0)
                break;
        }
        return -1;
    });
}

void decodePermute(Statement& statement) {
    requireWord(statement);
    statement.requireArguments(4);
    // Each mode is a table of four general selectors, of which the operand picks one.
    constexpr std::array<Bits, 6> modes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                        0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
    if (const std::optional<unsigned> mode = statement.takeOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}))
        statement.arguments[3] = Argument::ofRegister(
            emitStep(statement, lanewise([](Bits table, Word choice) { return table >> (16 * (choice % 4)); }),
                     statement.builder.constant(modes[*mode]), statement.source(statement.arguments[3], typeOf<Word>)));

    decodeAs(statement, [](Word low, Word high, Word selectors) {
        Word result = 0;
        for (unsigned i = 0; i < 4; ++i, selectors >>= 4) {
            const auto byte = static_cast<std::int8_t>((Bits{high} << 32 | low) >> (8 * (selectors & 7)));
            result |= Word{static_cast<std::uint8_t>((selectors & 8) != 0 ? byte >> 7 : byte)} << (8 * i);
        }
        return result;
    });
}

} // namespace

Decoders bitDecoders() {
    return {
        {"and", decodeLogic<std::bit_and<>>},
        {"or", decodeLogic<std::bit_or<>>},
        {"xor", decodeLogic<std::bit_xor<>>},
        {"not", decodeNot},
        {"cnot", decodeIsZero},
        {"lop3", decodeTruthTable},
        {"shl", decodeShiftLeft},
        {"shr", decodeShiftRight},
        {"shf", decodeFunnelShift},
        {"bmsk", decodeMask},
        {"szext", decodeExtend},
        {"bfe", decodeExtractField},
        {"bfi", decodeInsertField},
        {"popc", decodePopulationCount},
        {"clz", decodeLeadingZeros},
        {"brev", decodeReverse},
        {"bfind", decodeFindHighestBit},
        {"fns", decodeFindSetBit},
        {"prmt", decodePermute},
    };
}

} // namespace kiln::simulator
