#include "gpu/launch_test.h"

namespace kiln {
namespace {

/// Values are kept sign-extended, which preserves both their signed and their unsigned order.
using Bits = unsigned __int128;
using Signed = __int128;
constexpr unsigned maxBits = 128;

Bits signExtend(Bits value, unsigned bits) {
    return static_cast<Signed>(value << (maxBits - bits)) >> (maxBits - bits);
}

Bits zeroExtend(Bits value, unsigned bits) {
    return value << (maxBits - bits) >> (maxBits - bits);
}

Bits divide(Signed dividend, Signed divisor) {
    if (divisor == -1)
        return -static_cast<Bits>(dividend);
    return divisor == 0 ? 0 : dividend / divisor;
}

} // namespace

bool LaunchTest::holds(const kiln_launch& launch) const {
    if (llvm::any_of(alignedSlots, [&](uint32_t slot) { return launch.arguments[slot] % alignment != 0; }))
        return false;

    llvm::SmallVector<Bits, 128> values;
    auto evaluate = [&](const Step& step) -> Bits {
        auto [a, b, c] = step.operands;
        switch (step.operation) {
            using enum Operation;
        case Constant: return static_cast<int64_t>(llvm::Make_64(b, a));
        case Extent: return launch.extent[a];
        case Slot: return launch.arguments[a];
        case Add: return values[a] + values[b];
        case Subtract: return values[a] - values[b];
        case Multiply: return values[a] * values[b];
        case DivideSigned: return divide(static_cast<Signed>(values[a]), static_cast<Signed>(values[b]));
        case And: return values[a] & values[b];
        case Or: return values[a] | values[b];
        case Xor: return values[a] ^ values[b];
        case ShiftLeft: return values[a] << (values[b] % maxBits);
        case ShiftRightSigned: return static_cast<Signed>(values[a]) >> (values[b] % maxBits);
        case ShiftRightUnsigned: return zeroExtend(values[a], step.bits) >> (values[b] % maxBits);
        case Resize: return values[a];
        case ZeroExtend: return zeroExtend(values[a], steps[a].bits);
        case Equal: return values[a] == values[b];
        case LessSigned: return static_cast<Signed>(values[a]) < static_cast<Signed>(values[b]);
        case LessUnsigned: return values[a] < values[b];
        case Select: return values[a] ? values[b] : values[c];
        }
        return 0;
    };
    for (const Step& step : steps)
        values.push_back(signExtend(evaluate(step), step.bits));
    return values.empty() || values.back() != 0;
}

} // namespace kiln
