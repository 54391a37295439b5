// The tensor cores: ldmatrix, and mma on 16-bit floats with single-precision sums.
#include "instructions/float_formats.h"
#include "instructions/instruction_set.h"
#include "machine/addressing.h"

#include <cstring>

namespace kiln::simulator {
namespace {

/// A matrix of 8 by 8 is one register across the warp: four lanes to a row, and two elements to a lane.
constexpr unsigned side = 8;
constexpr unsigned lanesPerRow = 4;
constexpr unsigned sumsPerLane = 4;

void awaitWarp(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
    Register members;
    members.fill(allLanes);
    warp.exchange(lanes, members, members);
}

/// The instructions are `.aligned`, and undefined in a warp of which a thread has exited.
void requireWholeWarp(LaneMask lanes) {
    if (lanes != allLanes)
        violation(CUDA_ERROR_ILLEGAL_INSTRUCTION, "only lanes ", Hex{lanes}, " run a matrix instruction");
}

void takeCommonModifiers(Statement& statement, unsigned architecture) {
    statement.requireArchitecture(architecture);
    statement.requireOneOf({"sync"});
    statement.requireOneOf({"aligned"});
}

std::span<const Argument> registersOf(const Statement& statement, const Argument& list, std::size_t count) {
    if (list.kind != Argument::Kind::List || list.elements.size() != count)
        statement.reject();
    return list.elements;
}

template <bool Transposes>
void loadMatrices(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    requireWholeWarp(lanes);
    LanePointers rows;
    locate(warp, instruction.address, side * sizeof(std::uint16_t), Access::Read,
           allLanes >> (warpSize - (side * instruction.count)), rows);
    for (unsigned matrix = 0; matrix < instruction.count; ++matrix) {
        const auto at = [&](unsigned outer, unsigned inner) {
            std::uint16_t element = 0;
            std::memcpy(&element,
                        rows[(side * matrix) + (Transposes ? inner : outer)] +
                            (sizeof element * (Transposes ? outer : inner)),
                        sizeof element);
            return std::uint64_t{element};
        };
        forEachLane(lanes, [&](unsigned lane) {
            const unsigned outer = lane / lanesPerRow, inner = 2 * (lane % lanesPerRow);
            warp.write(instruction.operands[matrix])[lane] = at(outer, inner) | (at(outer, inner + 1) << 16);
        });
    }
}

void decodeLoadMatrices(Statement& statement) {
    takeCommonModifiers(statement, 75);
    statement.requireOneOf({"m8n8"});
    statement.requireOneOf({"b16"});
    statement.requireOneOf({"shared", "shared::cta"});
    statement.requireArguments(2);
    const unsigned count = 1U << statement.requireOneOf({"x1", "x2", "x4"});
    Instruction& instruction = statement.emit(awaitWarp);
    instruction.inner = statement.take("trans") ? loadMatrices<true> : loadMatrices<false>;
    instruction.count = count;
    instruction.address = statement.address(statement.arguments[1], Space::Shared);
    const std::span<const Argument> results = registersOf(statement, statement.arguments[0], count);
    for (unsigned i = 0; i < count; ++i)
        instruction.operands[i] = statement.destination(results[i]);
}

/// `inputs` are A's matrices (upper, lower, upper, lower), then B's, then C's sums. `count` is the depth over 8.
template <Type Format>
void multiplyAdd(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    requireWholeWarp(lanes);
    const unsigned blocks = instruction.count;
    std::array<std::array<std::array<double, side>, side>, 6> matrices{};
    for (unsigned matrix = 0; matrix < 3 * blocks; ++matrix)
        for (unsigned i = 0; i < side * side; ++i)
            matrices[matrix][i / side][i % side] = widen(
                static_cast<std::uint16_t>(warp.read(instruction.inputs[matrix])[i / 2] >> (16 * (i % 2))), Format);

    std::array<Register, sumsPerLane> results;
    for (unsigned i = 0; i < sumsPerLane; ++i) {
        forEachLane(lanes, [&](unsigned lane) {
            const unsigned row = lane / lanesPerRow, column = (2 * (lane % lanesPerRow)) + (i % 2);
            double sum = fromRegister<float>(warp.read(instruction.inputs[(3 * blocks) + i])[lane]);
            for (unsigned block = 0; block < blocks; ++block)
                for (unsigned k = 0; k < side; ++k)
                    sum += matrices[(2 * block) + (i / 2)][row][k] * matrices[(2 * blocks) + block][column][k];
            results[i][lane] = toRegister(canonical(static_cast<float>(sum)));
        });
    }
    for (unsigned i = 0; i < sumsPerLane; ++i)
        warp.write(instruction.operands[i]) = results[i];
}

void decodeMultiplyAdd(Statement& statement) {
    const std::size_t blocks = 1 + statement.requireOneOf({"m16n8k8", "m16n8k16"});
    statement.requireOneOf({"row"});
    statement.requireOneOf({"col"});
    const std::array types{statement.takeType(), statement.takeType(), statement.takeType(), statement.takeType()};
    const Type format = types[1];
    if (types != std::array{typeOf<float>, format, format, typeOf<float>} ||
        (format != halfType && format != brainFloatType))
        statement.reject();
    takeCommonModifiers(statement, blocks == 1 && format == halfType ? 75 : 80);
    statement.requireArguments(4);

    std::vector<Operand> inputs;
    const std::array<std::size_t, 4> counts{sumsPerLane, 2 * blocks, blocks, sumsPerLane};
    for (unsigned list = 1; list < counts.size(); ++list)
        for (const Argument& input : registersOf(statement, statement.arguments[list], counts[list]))
            inputs.push_back(statement.source(input, list == 3 ? typeOf<float> : typeOf<std::uint32_t>));
    Instruction& instruction = statement.emit(awaitWarp);
    instruction.inner = format == halfType ? multiplyAdd<halfType> : multiplyAdd<brainFloatType>;
    instruction.count = blocks;
    instruction.inputs = std::move(inputs);
    for (unsigned i = 0; const Argument& result : registersOf(statement, statement.arguments[0], sumsPerLane))
        instruction.operands[i++] = statement.destination(result);
}

} // namespace

Decoders matrixDecoders() {
    return {{"ldmatrix", decodeLoadMatrices}, {"mma", decodeMultiplyAdd}};
}

} // namespace kiln::simulator
