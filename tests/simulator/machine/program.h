// The decoded form of a PTX module: what the parser makes and a warp runs.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace kiln::simulator {

class Warp;
struct Instruction;

constexpr unsigned warpSize = 32;
using LaneMask = std::uint32_t;
constexpr LaneMask allLanes = ~LaneMask{0};

constexpr LaneMask laneBit(unsigned lane) {
    return LaneMask{1} << lane;
}

template <class Visitor>
void forEachLane(LaneMask lanes, Visitor visit) {
    for (; lanes != 0; lanes &= lanes - 1)
        visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

constexpr std::uint64_t alignUp(std::uint64_t value, std::uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

/// One register across a warp. Readers ignore the bits above their type, so every type shares this form.
using Register = std::array<std::uint64_t, warpSize>;

/// Names a register of the frame, or an entry of the function's table of constants.
struct Operand {
    std::uint32_t index : 31 = 0;
    std::uint32_t isConstant : 1 = 0;
};

/// Registers that every frame has without declaring them.
constexpr Operand frameBaseRegister{0};
constexpr Operand carryRegister{1};
constexpr Operand discardRegister{2};
constexpr Operand stackPointerRegister{3};
constexpr unsigned reservedRegisters = 4;

enum class Space : std::uint8_t { Generic, Global, Shared, Local, Constant, Parameter };

// Where things lie in the generic address space. No process can dereference these addresses.
constexpr std::uint64_t deviceMemoryBase = 0x1'0000'0000'0000;
constexpr std::uint64_t windowSize = 0x100'0000;
constexpr std::uint64_t sharedWindow = 0x1'ff00'0000'0000;
constexpr std::uint64_t localWindow = sharedWindow + (2 * windowSize);
constexpr std::uint64_t parameterWindow = sharedWindow + (4 * windowSize);
constexpr std::uint64_t functionWindow = sharedWindow + (6 * windowSize);

/// Dynamic shared memory lies far from the static variables, so that neither overruns into the other.
constexpr std::uint64_t dynamicSharedOffset = windowSize / 2;

struct Address {
    Operand base;
    bool isNarrow = false; ///< The base is a 32-bit register.
    Space space = Space::Generic;
    std::int64_t offset = 0;
};

using Handler = void (*)(Warp&, const Instruction&, LaneMask);

struct Instruction {
    enum class Guard : std::uint8_t { None, IfTrue, IfFalse };

    Handler run = nullptr;
    Handler inner = nullptr; ///< The operation proper, where `run` first sets a rounding mode or waits for lanes.
    std::uint32_t rank = 0;  ///< Diverged lanes run lowest rank first.
    Operand predicate;
    Guard guard = Guard::None;
    bool endsPath = false;    ///< Unless it is guarded, no lane goes on to the next instruction.
    std::uint8_t count = 0;   ///< Elements of a vector access.
    std::uint32_t detail = 0; ///< A small value that is particular to the handler.
    std::uint32_t line = 0;
    std::array<Operand, 8> operands{}; ///< Results first.
    Address address;
    std::vector<Operand> inputs;        ///< Of an instruction that has too many for `operands`.
    std::vector<std::uint32_t> targets; ///< Where a branch may go.
};

/// A variable's place in a frame or in a kernel's arguments.
struct Slot {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

struct CallSite {
    std::vector<Slot> arguments;
    std::vector<Slot> results;
};

struct Extent {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;

    [[nodiscard]] std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
    bool operator==(const Extent&) const = default;
};

struct Function {
    std::string name;
    bool isKernel = false;
    std::vector<Slot> parameters;
    std::vector<Slot> results;
    std::uint32_t parameterBytes = 0; ///< Of a kernel; other functions keep their parameters in the frame.
    std::uint32_t frameBytes = 0;
    std::uint32_t sharedBytes = 0; ///< Of the static shared variables that it names.
    std::uint32_t registerCount = reservedRegisters;
    std::uint32_t maxThreads = 1024;
    Extent requiredBlock{0, 0, 0};
    std::vector<Instruction> code;
    std::vector<Register> constants;
    std::vector<CallSite> calls;
};

struct DeviceRange {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
};

struct Program {
    unsigned architecture = 0;
    std::deque<Function> functions;
    std::map<std::string, DeviceRange, std::less<>> variables;
    DeviceRange constantBank;
    std::uint32_t sharedBytes = 0; ///< Of all static shared variables, which have one layout for every kernel.
    bool hasNonCoherentLoads = false;
};

} // namespace kiln::simulator
