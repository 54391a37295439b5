// Integer arithmetic. What wraps is computed in 64 bits whatever the type, since readers ignore the upper bits.
#include "instructions/instruction_set.h"
#include "instructions/lanewise.h"

#include <algorithm>
#include <limits>

namespace kiln::simulator {
namespace {

using Bits = std::uint64_t;

template <class T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, __int128_t, std::int64_t>,
                                std::conditional_t<sizeof(T) == 8, __uint128_t, std::uint64_t>>;

std::int32_t saturate(std::int64_t value) {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, INT32_MIN, INT32_MAX));
}

Type takeInteger(Statement& statement) {
    const Type type = statement.takeType();
    withInteger(statement, type, [](auto) {});
    return type;
}

/// Operands: result, carry out, left, right, carry in. Hardware subtracts by adding the complement, so the
/// flag is then the opposite of a borrow, and nvcc's 128-bit division relies on that.
template <class T, bool Subtracts>
void addWithCarry(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) {
        const auto input = [&](unsigned i) {
            return Wide<T>{fromRegister<T>(warp.read(instruction.operands[i])[lane])};
        };
        const Wide<T> total = input(2) + static_cast<T>(Subtracts ? ~input(3) : input(3)) + (input(4) & 1);
        warp.write(instruction.operands[0])[lane] = static_cast<Bits>(total);
        warp.write(instruction.operands[1])[lane] = static_cast<Bits>(total >> widthOf<T>) & 1;
    });
}

/// Emits the last step of add, sub or mad, or of their forms that take a carry.
template <bool Subtracts>
void emitSum(Statement& statement, Type type, Operand left, Operand right) {
    const Operand result = statement.destination(statement.arguments.front());
    const bool takesCarry = statement.opcode().ends_with('c');
    const bool givesCarry = statement.take("cc");
    if (takesCarry || givesCarry) {
        withLongInteger(statement, type, [&]<class T>(T) {
            statement.emit(addWithCarry<std::make_unsigned_t<T>, Subtracts>,
                           {result, givesCarry ? carryRegister : discardRegister, left, right,
                            takesCarry ? carryRegister : statement.builder.constant(Subtracts ? 1 : 0)});
        });
    } else if (type == typeOf<std::int32_t> && statement.take("sat")) {
        statement.emit(lanewise([](std::int32_t a, std::int32_t b) {
                           return saturate(Subtracts ? std::int64_t{a} - b : std::int64_t{a} + b);
                       }),
                       {result, left, right});
    } else {
        statement.emit(lanewise([](Bits a, Bits b) { return Subtracts ? a - b : a + b; }), {result, left, right});
    }
}

template <bool Subtracts>
void decodeAdd(Statement& statement) {
    const Type type = takeInteger(statement);
    statement.requireArguments(3);
    const Operand left = statement.source(statement.arguments[1], type);
    emitSum<Subtracts>(statement, type, left, statement.source(statement.arguments[2], type));
}

template <class T>
std::int64_t low24(T value) {
    return static_cast<T>(static_cast<std::uint32_t>(value) << 8) >> 8;
}

Handler takeProduct(Statement& statement, Type type) {
    enum Part : std::uint8_t { Low, High, Whole };
    const unsigned part = statement.requireOneOf({"lo", "hi", "wide"});
    const bool is24Bit = statement.opcode().ends_with("24");
    if (part == Whole && (is24Bit || type.size == sizeof(Bits)))
        statement.reject();

    Handler product = nullptr;
    if (is24Bit)
        withType<std::int32_t, std::uint32_t>(statement, type, [&]<class T>(T) {
            product = part == High ? lanewise([](T a, T b) { return low24(a) * low24(b) >> 16; })
                                   : lanewise([](T a, T b) { return low24(a) * low24(b); });
        });
    else
        withInteger(statement, type, [&]<class T>(T) {
            product = part == High ? lanewise([](T a, T b) { return static_cast<T>(Wide<T>{a} * b >> widthOf<T>); })
                                   : lanewise([](T a, T b) { return static_cast<Bits>(Wide<T>{a} * b); });
        });
    return product;
}

void decodeMultiply(Statement& statement) {
    const Type type = statement.takeType();
    statement.emitWithInputs(takeProduct(statement, type), std::array{type, type});
}

void decodeMultiplyAdd(Statement& statement) {
    const Type type = statement.takeType();
    statement.requireArguments(4);
    const auto input = [&](unsigned i) { return statement.source(statement.arguments[i], type); };
    const Operand product = emitStep(statement, takeProduct(statement, type), input(1), input(2));
    emitSum<false>(statement, type, product, input(3));
}

/// Hardware does not trap on the quotients that C++ leaves undefined; a division by zero gives all ones.
template <bool Remainder>
void decodeDivide(Statement& statement) {
    withInteger(statement, statement.takeType(), [&]<class T>(T) {
        decodeAs(statement, [](T a, T b) -> Bits {
            if (b == 0)
                return ~Bits{0};
            if (std::is_signed_v<T> && b == static_cast<T>(-1))
                return Remainder ? 0 : -toRegister(a);
            return toRegister(Remainder ? a % b : a / b);
        });
    });
}

template <bool Greatest>
void decodeExtreme(Statement& statement) {
    withInteger(statement, statement.takeType(), [&]<class T>(T) {
        if (std::is_signed_v<T> && statement.take("relu"))
            decodeAs(statement, [](T a, T b) { return std::max<T>(Greatest ? std::max(a, b) : std::min(a, b), 0); });
        else
            decodeAs(statement, [](T a, T b) { return (a > b) == Greatest ? a : b; });
    });
}

void decodeAbsolute(Statement& statement) {
    withType<std::int16_t, std::int32_t, std::int64_t>(statement, statement.takeType(), [&]<class T>(T) {
        decodeAs(statement, [](T a) { return a < 0 ? -toRegister(a) : toRegister(a); });
    });
}

void decodeNegate(Statement& statement) {
    takeInteger(statement);
    decodeAs(statement, [](Bits a) { return -a; });
}

void decodeAbsoluteDifference(Statement& statement) {
    withInteger(statement, statement.takeType(), [&]<class T>(T) {
        decodeAs(statement,
                 [](T a, T b, Bits sum) { return sum + toRegister(std::max(a, b)) - toRegister(std::min(a, b)); });
    });
}

/// Element `index` of those that are packed into 32 bits, with the signedness of T.
template <class T>
std::int64_t element(T packed, unsigned index, unsigned width) {
    return static_cast<T>(static_cast<std::uint32_t>(packed) << (32 - ((index + 1) * width))) >> (32 - width);
}

template <unsigned Terms, unsigned FirstByte>
void decodeDotProduct(Statement& statement) {
    withType<std::int32_t, std::uint32_t>(statement, statement.takeType(), [&]<class A>(A) {
        withType<std::int32_t, std::uint32_t>(statement, statement.takeType(), [&]<class B>(B) {
            decodeAs(statement, [](A a, B b, Bits sum) {
                for (unsigned i = 0; i < Terms; ++i)
                    sum += toRegister(element(a, i, 32 / Terms) * element(b, FirstByte + i, 8));
                return sum;
            });
        });
    });
}

void decodeTwoWayDotProduct(Statement& statement) {
    if (statement.requireOneOf({"lo", "hi"}) == 0)
        decodeDotProduct<2, 0>(statement);
    else
        decodeDotProduct<2, 2>(statement);
}

} // namespace

Decoders integerDecoders() {
    return {
        {"add", decodeAdd<false>},         {"addc", decodeAdd<false>},       {"sub", decodeAdd<true>},
        {"subc", decodeAdd<true>},         {"mul", decodeMultiply},          {"mul24", decodeMultiply},
        {"mad", decodeMultiplyAdd},        {"madc", decodeMultiplyAdd},      {"mad24", decodeMultiplyAdd},
        {"div", decodeDivide<false>},      {"rem", decodeDivide<true>},      {"min", decodeExtreme<false>},
        {"max", decodeExtreme<true>},      {"abs", decodeAbsolute},          {"neg", decodeNegate},
        {"sad", decodeAbsoluteDifference}, {"dp4a", decodeDotProduct<4, 0>}, {"dp2a", decodeTwoWayDotProduct},
    };
}

} // namespace kiln::simulator
