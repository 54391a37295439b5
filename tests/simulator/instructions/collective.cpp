// What the threads of a warp or a block do together: barriers, shuffles, votes, matches and reductions.
#include "instructions/instruction_set.h"
#include "instructions/lanewise.h"
#include "machine/grid.h"

#include <algorithm>
#include <functional>

namespace kiln::simulator {
namespace {

using Word = std::uint32_t;

/// The operands of an instruction that lanes run together.
enum ExchangeOperand : std::uint8_t { Result, ResultPredicate, Members, Offer, FirstInput, SecondInput };

void offer(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    warp.exchange(lanes, warp.read(instruction.operands[Members]), warp.read(instruction.operands[Offer]));
}

/// Decodes `opcode.sync result|predicate, offer, inputs..., members`.
void emitExchange(Statement& statement, Handler complete, Type offerType, std::size_t inputCount = 0) {
    statement.requireOneOf({"sync"});
    statement.requireArguments(inputCount + 3);
    const std::vector<Argument>& arguments = statement.arguments;
    const std::span<const Argument> results = arguments.front().parts();
    const auto input = [&](std::size_t i) {
        return i < inputCount ? statement.source(arguments[2 + i], {}) : Operand{};
    };
    Instruction& instruction = statement.emit(
        offer, {statement.destination(results.front()),
                results.size() > 1 ? statement.destination(results[1]) : discardRegister,
                statement.source(arguments.back(), {}), statement.source(arguments[1], offerType), input(0), input(1)});
    instruction.inner = complete;
}

void broadcast(Warp& warp, Operand target, LaneMask lanes, std::uint64_t value) {
    forEachLane(lanes, [&](unsigned lane) { warp.write(target)[lane] = value; });
}

enum class Shuffle : std::uint8_t { Up, Down, Butterfly, Index };

template <Shuffle Mode>
void shuffle(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) {
        const auto self = static_cast<int>(lane);
        const auto operand = static_cast<int>(warp.read(instruction.operands[FirstInput])[lane] % warpSize);
        const auto bounds = static_cast<int>(warp.read(instruction.operands[SecondInput])[lane] & 0x1f1f);
        const int segmentMask = bounds >> 8;
        const int segment = self & segmentMask;
        const int bound = segment | (bounds & 0x1f & ~segmentMask);
        const std::array sources{self - operand, self + operand, self ^ operand, segment | (operand & ~segmentMask)};
        const int source = sources[static_cast<unsigned>(Mode)];
        const bool isInRange = Mode == Shuffle::Up ? source >= bound : source <= bound;

        const auto from = static_cast<unsigned>(isInRange ? source : self);
        const bool isDefined = (warp.participants() & laneBit(from)) != 0;
        warp.write(instruction.operands[Result])[lane] = isDefined ? warp.offered()[from] : poisonedRegister;
        warp.write(instruction.operands[ResultPredicate])[lane] = toRegister(isInRange);
    });
}

void decodeShuffle(Statement& statement) {
    using enum Shuffle;
    constexpr std::array modes{shuffle<Up>, shuffle<Down>, shuffle<Butterfly>, shuffle<Index>};
    statement.requireOneOf({"b32"});
    emitExchange(statement, modes[statement.requireOneOf({"up", "down", "bfly", "idx"})], {}, 2);
}

template <class Outcome>
Handler vote(Outcome /*withoutCaptures*/) {
    return [](Warp& warp, const Instruction& instruction, LaneMask lanes) {
        const LaneMask ayes = Warp::ballot(warp.offered()) & warp.participants();
        broadcast(warp, instruction.operands[Result], lanes, toRegister(Outcome{}(ayes, warp.participants())));
    };
}

void decodeVote(Statement& statement) {
    const std::array modes{
        vote([](LaneMask ayes, LaneMask voters) { return ayes == voters; }),
        vote([](LaneMask ayes, LaneMask) { return ayes != 0; }),
        vote([](LaneMask ayes, LaneMask voters) { return ayes == voters || ayes == 0; }),
        vote([](LaneMask ayes, LaneMask) { return ayes; }),
    };
    statement.requireOneOf({"pred", "b32"});
    emitExchange(statement, modes[statement.requireOneOf({"all", "any", "uni", "ballot"})], typeOf<bool>);
}

template <class T, bool All>
void match(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) {
        LaneMask alike = 0;
        forEachLane(warp.participants(), [&](unsigned other) {
            if (fromRegister<T>(warp.offered()[other]) == fromRegister<T>(warp.offered()[lane]))
                alike |= laneBit(other);
        });
        const bool isUnanimous = alike == warp.participants();
        warp.write(instruction.operands[Result])[lane] = All && !isUnanimous ? 0 : alike;
        warp.write(instruction.operands[ResultPredicate])[lane] = toRegister(isUnanimous);
    });
}

void decodeMatch(Statement& statement) {
    withType<Word, std::uint64_t>(statement, statement.takeType(), [&]<class T>(T) {
        emitExchange(statement, statement.requireOneOf({"any", "all"}) == 0 ? match<T, false> : match<T, true>, {});
    });
}

template <class T, class Operation>
void reduce(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const LaneMask participants = warp.participants();
    T total = fromRegister<T>(warp.offered()[std::countr_zero(participants)]);
    forEachLane(participants & (participants - 1),
                [&](unsigned lane) { total = Operation{}(total, fromRegister<T>(warp.offered()[lane])); });
    broadcast(warp, instruction.operands[Result], lanes, toRegister(total));
}

void decodeReduce(Statement& statement) {
    withType<std::int32_t, Word>(statement, statement.takeType(), [&]<class T>(T) {
        constexpr std::array operations{
            reduce<Word, std::plus<>>,    reduce<Word, std::bit_and<>>,          reduce<Word, std::bit_or<>>,
            reduce<Word, std::bit_xor<>>, reduce<T, decltype(std::ranges::min)>, reduce<T, decltype(std::ranges::max)>};
        emitExchange(statement, operations[statement.requireOneOf({"add", "and", "or", "xor", "min", "max"})], {});
    });
}

void decodeActiveMask(Statement& statement) {
    statement.requireOneOf({"b32"});
    statement.emitWithInputs([](Warp& warp, const Instruction& instruction,
                                LaneMask lanes) { broadcast(warp, instruction.operands[Result], lanes, lanes); },
                             {});
}

void decodeWarpBarrier(Statement& statement) {
    statement.requireArguments(1);
    const Argument members = statement.arguments.front();
    statement.arguments = {Argument::ofRegister(discardRegister), members, members};
    emitExchange(statement, [](Warp&, const Instruction&, LaneMask) {}, {});
}

/// Operands: result, barrier, number of threads, vote.
template <bool Waits>
void arrive(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const auto uniform = [&](unsigned i) {
        return fromRegister<Word>(warp.read(instruction.operands[i])[std::countr_zero(lanes)]);
    };
    const LaneMask ayes = Warp::ballot(warp.read(instruction.operands[3])) & lanes;
    if (Waits)
        warp.waitAtBarrier(lanes, uniform(1));
    warp.block.arrive(uniform(1), uniform(2), std::popcount(lanes), std::popcount(ayes));
}

void decodeBarrier(Statement& statement) {
    if (statement.take("warp")) {
        decodeWarpBarrier(statement);
        return;
    }
    enum Kind : std::uint8_t { Wait, Pass, Reduce };
    statement.take("cta");
    statement.take("aligned");
    const unsigned kind = statement.requireOneOf({"sync", "arrive", "red"});
    const Operand zero = statement.builder.constant(0);
    std::span<const Argument> inputs = statement.arguments;
    if (inputs.size() < (kind == Reduce ? 3 : 1))
        statement.reject();

    Operand result = discardRegister;
    Operand aye = zero;
    unsigned reduction = 0;
    if (kind == Reduce) {
        statement.requireOneOf({"u32", "pred"});
        reduction = statement.requireOneOf({"popc", "and", "or"});
        result = statement.destination(inputs.front());
        aye = statement.source(inputs.back(), typeOf<bool>);
        inputs = inputs.subspan(1, inputs.size() - 2);
    }
    const Operand barrier = statement.source(inputs[0], {});
    const Operand threads = inputs.size() > 1 ? statement.source(inputs[1], {}) : zero;
    statement.emit(kind == Pass ? arrive<false> : arrive<true>, {result, barrier, threads, aye}).detail = reduction;
}

} // namespace

Decoders collectiveDecoders() {
    return {
        {"shfl", decodeShuffle},          {"vote", decodeVote},   {"match", decodeMatch},    {"redux", decodeReduce},
        {"activemask", decodeActiveMask}, {"bar", decodeBarrier}, {"barrier", decodeBarrier}};
}

} // namespace kiln::simulator
