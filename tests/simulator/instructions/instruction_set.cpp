#include "instructions/instruction_set.h"

#include "instructions/lanewise.h"

#include <algorithm>

namespace kiln::simulator {
namespace {

Decoder findDecoder(const Statement& statement) {
    static const Decoders floats = floatDecoders();
    static const Decoders others = [] {
        Decoders all;
        for (auto family : {integerDecoders, bitDecoders, comparisonDecoders, conversionDecoders, movementDecoders,
                            atomicDecoders, controlDecoders, collectiveDecoders, matrixDecoders, asyncCopyDecoders})
            all.merge(family());
        return all;
    }();

    const bool isFloat = std::ranges::any_of(statement.modifiers, [](std::string_view modifier) {
        return Type::named(modifier).value_or(Type{}).isFloat();
    });
    const Decoders& decoders = isFloat && floats.contains(statement.opcode()) ? floats : others;
    const auto found = decoders.find(statement.opcode());
    if (found == decoders.end())
        statement.reject();
    return found->second;
}

void decodeScalar(Statement& statement) {
    findDecoder(statement)(statement);
    if (!statement.modifiers.empty())
        statement.reject();
}

/// Decodes an instruction on a packed pair, such as add.f16x2, as two on its halves.
void decodePacked(Statement& statement, Type half) {
    const Operand width = statement.builder.constant(std::uint64_t{8} * half.size);
    const std::span<const Argument> results = statement.arguments.front().parts();
    const bool givesPredicates = statement.opcode() == "setp";
    // cvt packs two whole inputs, the upper half first.
    const bool takesWholeInputs = statement.opcode() == "cvt";
    if (takesWholeInputs)
        statement.requireArguments(3);

    std::array<Operand, 2> halves;
    for (unsigned i = 0; i < halves.size(); ++i) {
        Statement part = statement;
        halves[i] = statement.builder.scratch();
        if (takesWholeInputs)
            part.arguments = {{}, statement.arguments[2 - i]};
        else
            for (Argument& input : std::span(part.arguments).subspan(1))
                input = Argument::ofRegister(emitStep(
                    part, lanewise([](std::uint64_t pair, unsigned shift) { return pair >> shift; }),
                    part.source(input, typeOf<std::uint64_t>), i == 0 ? statement.builder.constant(0) : width));
        part.arguments.front() = Argument::ofRegister(halves[i]);
        decodeScalar(part);
    }

    if (givesPredicates) {
        for (unsigned i = 0; i < std::min(results.size(), halves.size()); ++i)
            emitCopy(statement, statement.destination(results[i]), halves[i]);
        return;
    }
    statement.emit(lanewise([](std::uint64_t low, std::uint64_t high, unsigned shift) {
                       return (low & ((std::uint64_t{1} << shift) - 1)) | (high << shift);
                   }),
                   {statement.destination(results.front()), halves[0], halves[1], width});
}

} // namespace

void decode(Statement& statement) {
    const bool staysWhole =
        statement.opcode() == "atom" || statement.opcode() == "red" || statement.opcode() == "ldmatrix";
    for (std::string_view& modifier : statement.modifiers) {
        if (!modifier.ends_with("x2") || staysWhole || statement.arguments.empty())
            continue;
        modifier.remove_suffix(2);
        const std::optional<Type> half = Type::named(modifier);
        if (!half || half->size == sizeof(double))
            statement.reject();
        decodePacked(statement, *half);
        return;
    }
    decodeScalar(statement);
}

} // namespace kiln::simulator
