// atom and red.
#include "instructions/float_formats.h"
#include "instructions/instruction_set.h"
#include "instructions/ordering.h"
#include "machine/addressing.h"

#include <atomic>

namespace kiln::simulator {
namespace {

/// Operands: the old value, and one or two inputs. Host threads may share page-locked memory, so it is a real atomic.
template <class T, class Operation>
void update(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    LanePointers pointers;
    locate(warp, instruction.address, sizeof(T), Access::Write, lanes, pointers);
    forEachLane(lanes, [&](unsigned lane) {
        const T first = fromRegister<T>(warp.read(instruction.operands[1])[lane]);
        const T second = fromRegister<T>(warp.read(instruction.operands[2])[lane]);
        const std::atomic_ref<T> target(*reinterpret_cast<T*>(pointers[lane]));
        T old = target.load();
        while (!target.compare_exchange_weak(old, static_cast<T>(Operation{}(old, first, second)))) {
        }
        warp.write(instruction.operands[0])[lane] = toRegister(old);
    });
    warp.poll();
}

template <class T, class Operation>
Handler updateWith(Operation /*withoutCaptures*/) {
    return update<T, Operation>;
}

template <class T>
Handler takeIntegerOperation(Statement& statement) {
    const std::array operations{
        updateWith<T>([](T old, T a, T) { return toRegister(old) + toRegister(a); }),
        updateWith<T>([](T old, T a, T) { return old & a; }),
        updateWith<T>([](T old, T a, T) { return old | a; }),
        updateWith<T>([](T old, T a, T) { return old ^ a; }),
        updateWith<T>([](T old, T a, T) { return std::min(old, a); }),
        updateWith<T>([](T old, T a, T) { return std::max(old, a); }),
        updateWith<T>([](T old, T limit, T) { return old >= limit ? 0 : old + 1; }),
        updateWith<T>([](T old, T limit, T) { return old == 0 || old > limit ? limit : old - 1; }),
        updateWith<T>([](T, T a, T) { return a; }),
    };
    return operations[statement.requireOneOf({"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch"})];
}

template <Type Format>
Handler addNarrow() {
    return updateWith<std::uint16_t>([](std::uint16_t old, std::uint16_t a, std::uint16_t) {
        return narrow(widen(old, Format) + widen(a, Format), Format);
    });
}

Handler takeFloatOperation(Statement& statement, Type type, Space space) {
    statement.requireOneOf({"add"});
    if (type.size == 2) {
        statement.requireOneOf({"noftz"});
        return type == halfType ? addNarrow<halfType>() : addNarrow<brainFloatType>();
    }
    if (type == typeOf<double>)
        return updateWith<double>([](double old, double a, double) { return old + a; });
    if (space == Space::Shared)
        return updateWith<float>([](float old, float a, float) { return canonical(old + a); });
    // In global memory, hardware flushes subnormals.
    return updateWith<float>(
        [](float old, float a, float) { return canonical(flushSubnormal(flushSubnormal(old) + flushSubnormal(a))); });
}

void decodeAtomic(Statement& statement) {
    takeOrdering(statement);
    const Type type = statement.takeType();
    const Space space = statement.takeSpace();
    if (space != Space::Generic && space != Space::Global && space != Space::Shared)
        statement.reject();
    std::vector<Argument>& arguments = statement.arguments;
    if (statement.opcode() == "red")
        arguments.insert(arguments.begin(), Argument::ofRegister(discardRegister));
    const bool compares = statement.take("cas");
    statement.requireArguments(compares ? 4 : 3);

    Handler run = nullptr;
    if (compares)
        withInteger(statement, type, [&]<class T>(T) {
            run = updateWith<T>([](T old, T expected, T desired) { return old == expected ? desired : old; });
        });
    else if (type.isFloat())
        run = takeFloatOperation(statement, type, space);
    else
        withLongInteger(statement, type, [&]<class T>(T) { run = takeIntegerOperation<T>(statement); });
    Instruction& instruction =
        statement.emit(run, {statement.destination(arguments[0]), statement.source(arguments[2], type),
                             statement.source(arguments.back(), type)});
    instruction.address = statement.address(arguments[1], space);
}

} // namespace

Decoders atomicDecoders() {
    return {{"atom", decodeAtomic}, {"red", decodeAtomic}};
}

} // namespace kiln::simulator
