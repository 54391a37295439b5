// cp.async from global to shared memory, and its groups.
#include "instructions/instruction_set.h"
#include "instructions/lanewise.h"
#include "machine/addressing.h"

namespace kiln::simulator {
namespace {

/// Operand: the bytes to read. The source is the address of the next instruction, which does nothing.
void startCopy(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const unsigned bytes = instruction.count;
    const auto sourceBytes = [&](unsigned lane) {
        return fromRegister<unsigned>(warp.read(instruction.operands[0])[lane]);
    };
    LaneMask reading = 0;
    forEachLane(lanes, [&](unsigned lane) {
        if (sourceBytes(lane) > bytes)
            violation(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a copy of ", bytes, " bytes reads ", sourceBytes(lane));
        reading |= sourceBytes(lane) != 0 ? laneBit(lane) : 0;
    });
    LanePointers destinations;
    LanePointers sources{};
    locate(warp, instruction.address, bytes, Access::Write, lanes, destinations);
    locate(warp, std::next(&instruction)->address, bytes, Access::Read, reading, sources);
    forEachLane(lanes, [&](unsigned lane) {
        warp.copies[lane].start(destinations[lane], bytes, sources[lane], sourceBytes(lane), poison);
    });
}

void commit(Warp& warp, const Instruction& /*instruction*/, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) { warp.copies[lane].commit(); });
}

void wait(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) { warp.copies[lane].wait(instruction.detail); });
}

std::uint64_t immediate(const Statement& statement, const Argument& argument) {
    if (argument.kind != Argument::Kind::Literal)
        statement.reject();
    return argument.literal.bits;
}

void decodeStart(Statement& statement) {
    const bool bypassesL1 = statement.requireOneOf({"ca", "cg"}) == 1;
    statement.requireOneOf({"shared", "shared::cta"});
    statement.requireOneOf({"global"});
    const std::vector<Argument>& arguments = statement.arguments;
    if (arguments.size() != 3)
        statement.requireArguments(4);
    const std::uint64_t bytes = immediate(statement, arguments[2]);
    if (bytes != AsyncCopies::mostBytes && (bypassesL1 || (bytes != 4 && bytes != 8)))
        statement.reject();

    Instruction& copy = statement.emit(startCopy, {statement.source(arguments.back(), typeOf<unsigned>)});
    copy.count = bytes;
    copy.address = statement.address(arguments[0], Space::Shared);
    statement.emit([](Warp&, const Instruction&, LaneMask) {}).address = statement.address(arguments[1], Space::Global);
}

void decodeCopy(Statement& statement) {
    statement.requireArchitecture(80);
    statement.requireOneOf({"async"});
    if (statement.take("commit_group")) {
        statement.requireArguments(0);
        statement.emit(commit);
    } else if (statement.take("wait_group")) {
        statement.requireArguments(1);
        statement.emit(wait).detail = immediate(statement, statement.arguments[0]);
    } else if (statement.take("wait_all")) {
        statement.requireArguments(0);
        statement.emit(commit);
        statement.emit(wait);
    } else {
        decodeStart(statement);
    }
}

} // namespace

Decoders asyncCopyDecoders() {
    return {{"cp", decodeCopy}};
}

} // namespace kiln::simulator
