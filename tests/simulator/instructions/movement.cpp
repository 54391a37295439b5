// Moves, loads, stores and conversions of addresses.
#include "instructions/instruction_set.h"
#include "instructions/lanewise.h"
#include "instructions/ordering.h"
#include "machine/addressing.h"

#include <cstring>

namespace kiln::simulator {
namespace {

using Bits = std::uint64_t;

/// mov.b64 whole, {low, high}
void decodePack(Statement& statement, Type type) {
    const std::span<const Argument> parts = statement.arguments[1].parts();
    const Operand width = statement.builder.constant(widthOf<std::byte> * type.size / parts.size());
    Operand whole = statement.source(parts.back(), {});
    for (std::size_t i = parts.size() - 1; i-- > 0;) {
        const Operand wider = i == 0 ? statement.destination(statement.arguments[0]) : statement.builder.scratch();
        statement.emit(lanewise([](Bits high, Bits low, unsigned shift) {
                           return high << shift | (low & ((Bits{1} << shift) - 1));
                       }),
                       {wider, whole, statement.source(parts[i], {}), width});
        whole = wider;
    }
}

/// mov.b64 {low, high}, whole
void decodeUnpack(Statement& statement, Type type) {
    const std::span<const Argument> parts = statement.arguments[0].parts();
    const Operand whole = statement.source(statement.arguments[1], type);
    for (std::size_t i = 0; i < parts.size(); ++i)
        statement.emit(lanewise([](Bits a, unsigned shift) { return a >> shift; }),
                       {statement.destination(parts[i]), whole,
                        statement.builder.constant(i * widthOf<std::byte> * type.size / parts.size())});
}

void decodeMove(Statement& statement) {
    const Type type = statement.takeType();
    statement.requireArguments(2);
    const std::vector<Argument>& arguments = statement.arguments;
    if (arguments[0].parts().size() > 1)
        decodeUnpack(statement, type);
    else if (arguments[1].parts().size() > 1)
        decodePack(statement, type);
    else
        emitCopy(statement, statement.destination(arguments[0]), statement.source(arguments[1], type));
}

template <class T>
void load(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    LanePointers pointers;
    locate(warp, instruction.address, sizeof(T) * instruction.count, static_cast<Access>(instruction.detail), lanes,
           pointers);
    for (unsigned i = 0; i < instruction.count; ++i) {
        Register& target = warp.write(instruction.operands[i]);
        forEachLane(lanes, [&](unsigned lane) {
            T value;
            std::memcpy(&value, pointers[lane] + (i * sizeof(T)), sizeof(T));
            target[lane] = toRegister(value);
        });
    }
}

template <class T>
void store(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    LanePointers pointers;
    locate(warp, instruction.address, sizeof(T) * instruction.count, Access::Write, lanes, pointers);
    for (unsigned i = 0; i < instruction.count; ++i) {
        const Register& source = warp.read(instruction.operands[i]);
        forEachLane(lanes, [&](unsigned lane) {
            const T value = fromRegister<T>(source[lane]);
            std::memcpy(pointers[lane] + (i * sizeof(T)), &value, sizeof(T));
        });
    }
}

void takeCacheHints(Statement& statement) {
    statement.take("weak");
    statement.take("mmio");
    statement.takeOneOf({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
    statement.takeOneOf(
        {"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"});
    statement.takeOneOf({"L2::evict_normal", "L2::evict_first", "L2::evict_last"});
    statement.takeOneOf({"L2::64B", "L2::128B", "L2::256B"});
    if (statement.take("L2::cache_hint") && statement.arguments.size() == 3)
        statement.arguments.pop_back();
}

void decodeAccess(Statement& statement) {
    const bool isStore = statement.opcode() == "st";
    const bool isOrdered = takeOrdering(statement);
    takeCacheHints(statement);
    statement.requireArguments(2);
    const Type type = statement.takeType();
    const Space space = statement.takeSpace();
    const std::optional<unsigned> vector = statement.takeOneOf({"v2", "v4", "v8"});
    const unsigned count = vector ? 2U << *vector : 1;
    const std::span<const Argument> values = statement.arguments[isStore ? 1 : 0].parts();
    const Argument& place = statement.arguments[isStore ? 0 : 1];
    if (values.size() != count || count * type.size > 32 || place.kind != Argument::Kind::Memory)
        statement.reject();

    Access access = Access::Read;
    if (!isStore && ((space == Space::Global && statement.take("nc")) || statement.opcode() == "ldu")) {
        access = Access::NonCoherentRead;
        statement.builder.program.hasNonCoherentLoads = true;
    }
    decltype(Instruction::operands) operands;
    for (unsigned i = 0; i < count; ++i)
        operands[i] = isStore ? statement.source(values[i], type) : statement.destination(values[i]);

    withAnyInteger(statement, type.isFloat() ? Type{Type::Kind::Unsigned, type.size} : type, [&]<class T>(T) {
        Instruction& instruction = statement.emit(isStore ? store<std::make_unsigned_t<T>> : load<T>);
        instruction.operands = operands;
        instruction.count = static_cast<std::uint8_t>(count);
        instruction.detail = static_cast<std::uint32_t>(access);
        instruction.address = statement.address(place, space);
    });
    if (isOrdered && !isStore)
        statement.emit([](Warp& warp, const Instruction&, LaneMask) { warp.poll(); });
}

/// Where a state space lies among generic addresses.
DeviceRange takeWindow(Statement& statement) {
    switch (statement.takeSpace()) {
    case Space::Global: return {0, sharedWindow};
    case Space::Shared: return {sharedWindow, windowSize};
    case Space::Local: return {localWindow, windowSize};
    case Space::Parameter: return {parameterWindow, windowSize};
    case Space::Constant: return statement.builder.program.constantBank;
    case Space::Generic: break;
    }
    statement.reject();
}

void decodeConvertAddress(Statement& statement) {
    statement.requireOneOf({"u64"});
    statement.requireArguments(2);
    const std::uint64_t window = takeWindow(statement).address;
    statement.emit(lanewise([](Bits address, Bits shift) { return address + shift; }),
                   {statement.destination(statement.arguments[0]), statement.source(statement.arguments[1], {}),
                    statement.builder.constant(statement.take("to") ? -window : window)});
}

void decodeIsInSpace(Statement& statement) {
    statement.requireArguments(2);
    const DeviceRange window = takeWindow(statement);
    statement.emit(lanewise([](Bits address, Bits start, Bits size) { return address - start < size; }),
                   {statement.destination(statement.arguments[0]), statement.source(statement.arguments[1], {}),
                    statement.builder.constant(window.address), statement.builder.constant(window.size)});
}

void decodePrefetch(Statement& statement) {
    statement.takeSpace();
    statement.requireOneOf({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
}

void decodeFence(Statement& statement) {
    takeOrdering(statement);
}

} // namespace

Decoders movementDecoders() {
    return {
        {"mov", decodeMove},          {"ld", decodeAccess},           {"ldu", decodeAccess},
        {"st", decodeAccess},         {"cvta", decodeConvertAddress}, {"isspacep", decodeIsInSpace},
        {"prefetch", decodePrefetch}, {"prefetchu", decodePrefetch},  {"fence", decodeFence},
        {"membar", decodeFence},
    };
}

} // namespace kiln::simulator
