// Each function reduces its argument to a short interval and evaluates a minimax polynomial there. The coefficients,
// lowest power first, were fitted for least relative error of the result, which they keep under 0.1 ULP.

#include "backends/cpu/inline_math.h"

#include "backends/cpu/real.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <numbers>

using namespace llvm;

namespace kiln {
namespace {

struct Polynomial {
    std::initializer_list<double> forFloat, forDouble;

    /// Horner's rule over pairs of terms, which halves the chain of dependent operations.
    Real operator()(Real x) const {
        const ArrayRef<double> terms = x.isFloat() ? forFloat : forDouble;
        auto pair = [&](size_t first) {
            const Real even = x.constant(terms[first]);
            return first + 1 < terms.size() ? fma(x, x.constant(terms[first + 1]), even) : even;
        };
        const Real square = x * x;
        size_t first = (terms.size() - 1) / 2 * 2;
        Real sum = pair(first);
        for (; first > 0; first -= 2)
            sum = fma(sum, square, pair(first - 2));
        return sum;
    }
};

/// (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2
const Polynomial expTail = {{0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558bp-5, 0x1.123988p-7, 0x1.6a4d48p-10},
                            {0x1.000000000000ap-1, 0x1.55555555554ffp-3, 0x1.55555555506a1p-5, 0x1.11111111266f8p-7,
                             0x1.6c16c1847fa6cp-10, 0x1.a01a01316f5a3p-13, 0x1.a0199943560c3p-16, 0x1.71df156fb86dcp-19,
                             0x1.28ae18fd4b6ddp-22, 0x1.ad98abe7ddd98p-26}};
/// For floats (log(1 + f) - f) / f^2; for doubles (2 atanh(s) - 2s) / s^3, in s^2.
const Polynomial logTail = {{-0x1.fffff8p-2, 0x1.555548p-2, -0x1.00042ep-2, 0x1.99a81ap-3, -0x1.5429c8p-3,
                             0x1.2223f4p-3, -0x1.0ed446p-3, 0x1.0a05eap-3, -0x1.3e4a02p-4},
                            {0x1.5555555555592p-1, 0x1.999999997ff19p-2, 0x1.24924941e198ap-2, 0x1.c71c5213d9313p-3,
                             0x1.74663d1381966p-3, 0x1.39a1e3a3399e5p-3, 0x1.2f03fa947e621p-3}};
/// (sin(r) - r) / r^3, in r^2, for |r| <= pi / 4
const Polynomial sinTail = {{-0x1.555556p-3, 0x1.111174p-7, -0x1.a0592ep-13, 0x1.7c16fap-19},
                            {-0x1.5555555555549p-3, 0x1.111111110f8a5p-7, -0x1.a01a019c15d94p-13, 0x1.71de357acaf14p-19,
                             -0x1.ae5e684e97e84p-26, 0x1.5d9388d175dd7p-33}};
/// (cos(r) - 1 + r^2 / 2) / r^4, in r^2
const Polynomial cosTail = {{0x1.55554ap-5, -0x1.6c0c22p-10, 0x1.99e4ecp-16},
                            {0x1.555555555554cp-5, -0x1.6c16c16c1521fp-10, 0x1.a01a019cbf57bp-16,
                             -0x1.27e4f812a3daap-22, 0x1.1ee9f13e10accp-29, -0x1.8fb12245fad0ap-37}};

unsigned fractionBits(Real like) {
    return like.isFloat() ? 23 : 52;
}

Real exponentBias(Real like) {
    return like.constant(127, 1023);
}

/// Adding this rounds a small number to an integer, which is then in the low bits.
Real rounder(Real like) {
    return like.constant(0x1.8p23, 0x1.8p52);
}

/// What ln(2) loses in being rounded.
Real ln2Rest(Real like) {
    return like.constant(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56);
}

/// x 2^n by AVX-512's instruction, for whole registers.
Real scale(Real x, Real n) {
    IRBuilderBase& builder = x.builder();
    const unsigned lanes = x.isFloat() ? 16 : 8, count = cast<FixedVectorType>(x.value()->getType())->getNumElements();
    constexpr uint32_t currentRounding = 4;
    SmallVector<Value*> parts;
    for (unsigned start = 0; start < count; start += lanes) {
        auto part = [&](Real whole) {
            return builder.CreateShuffleVector(whole.value(), createSequentialMask(start, lanes, 0));
        };
        Value* factor = part(x);
        parts.push_back(builder.CreateIntrinsic(
            x.isFloat() ? Intrinsic::x86_avx512_mask_scalef_ps_512 : Intrinsic::x86_avx512_mask_scalef_pd_512,
            {factor, part(n), factor, Constant::getAllOnesValue(builder.getIntNTy(lanes)),
             builder.getInt32(currentRounding)}));
    }
    return x.with(parts.size() == 1 ? parts[0] : concatenateVectors(builder, parts));
}

/// e^x = 2^n e^r
Real exp(Real x, bool hasAvx512) {
    IRBuilderBase& builder = x.builder();
    const Real least = x.constant(-120, -800), most = x.constant(90, 711);
    x = choose(least > x, least, x);
    x = choose(most < x, most, x);
    const Real shifted = fma(x, x.constant(std::numbers::log2e), rounder(x)), n = shifted - rounder(x);
    const Real high = fma(n, -x.constant(std::numbers::ln2), x), low = n * -ln2Rest(x), r = high + low;
    const Real power = high + fma(r * r, expTail(r), low) + x.constant(1);
    if (hasAvx512 && x.value()->getType()->getPrimitiveSizeInBits() % 512 == 0)
        return scale(power, n);

    // 2^n may be out of range where the result is not, so it is applied in halves.
    Value* half = fma(n, x.constant(0.5), rounder(x) + exponentBias(x)).bits();
    Value* rest = builder.CreateSub(
        builder.CreateAdd(shifted.bits(), (rounder(x) + exponentBias(x) + exponentBias(x)).bits()), half);
    auto twoToThe = [&](Value* biased) { return x.withBits(builder.CreateShl(biased, fractionBits(x))); };
    return power * twoToThe(half) * twoToThe(rest);
}

/// log(x) = e ln(2) + log(1 + f) for a normal x > 0 that has been multiplied by 2^scale.
Real logOfNormal(Real x, Real scale) {
    IRBuilderBase& builder = x.builder();
    const Real one = x.constant(1);
    Value* least = x.constant(std::numbers::sqrt2 / 2).bits();
    Value* moved = builder.CreateAdd(x.bits(), builder.CreateSub(one.bits(), least));
    Value* biased = builder.CreateLShr(moved, fractionBits(x));
    const Real e = x.withBits(builder.CreateOr(biased, rounder(x).bits())) - (rounder(x) + exponentBias(x) + scale);
    Value* fraction = builder.CreateAnd(moved, maskTrailingOnes<uint64_t>(fractionBits(x)));
    const Real f = x.withBits(builder.CreateAdd(fraction, least)) - one;

    Real rest = e * ln2Rest(x);
    if (x.isFloat()) {
        rest = fma(f * f, logTail(f), rest);
    } else {
        const Real s = f / (f + x.constant(2)), square = s * s, halfF = f * x.constant(0.5);
        rest = fma(-halfF, f, fma(s, fma(square, logTail(square), halfF * f), rest));
    }
    return fma(e, x.constant(std::numbers::ln2), f + rest);
}

Real log(Real x) {
    const Real zero = x.constant(0), infinity = x.constant(INFINITY);
    Value* isSubnormal = x < x.constant(0x1p-126, 0x1p-1022);
    const Real usual =
        logOfNormal(choose(isSubnormal, x * x.constant(0x1p64), x), choose(isSubnormal, x.constant(64), zero));
    const Real special = choose(x < zero, x.constant(NAN), choose(x.equals(zero), -infinity, x));
    return choose(x.builder().CreateAnd(x > zero, x < infinity), usual, special);
}

/// sin(x + quarterTurns pi/2), from x = n pi/2 + r + low.
InlineResult sine(Real x, unsigned quarterTurns) {
    IRBuilderBase& builder = x.builder();
    const Real shifted = fma(x, x.constant(2 / std::numbers::pi), rounder(x)), n = shifted - rounder(x);
    const Real second = x.constant(-0x1.777a5cp-25, 0x1.1a62633145c07p-54);
    const Real third = x.constant(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110);
    const Real rough = fma(n, -x.constant(std::numbers::pi / 2), x), r = fma(n, -second, rough);
    const Real low = fma(n, -third, fma(n, -second, rough - r));
    // Where nearly all bits cancel, `rough - r` is not exact.
    Value* cancels = abs(r) < abs(n * (second * x.constant(2.5)));
    Value* doubtful = builder.CreateOr(cancels, builder.CreateNot(abs(x) < x.constant(0x1p16, 0x1p32)));

    const Real one = x.constant(1), square = r * r, minusHalfR = r * x.constant(-0.5);
    const Real nearCos = fma(minusHalfR, r, one), lost = fma(minusHalfR, r, one - nearCos);
    const Real sin = r + fma(r * square, sinTail(square), low * nearCos);
    const Real cos = nearCos + fma(square * square, cosTail(square), fma(-r, low, lost));

    Value* quadrant = builder.CreateAdd(shifted.bits(), ConstantInt::get(x.bits()->getType(), quarterTurns));
    const unsigned top = quadrant->getType()->getScalarSizeInBits() - 1;
    const Real magnitude = choose(builder.CreateIsNeg(builder.CreateShl(quadrant, top)), cos, sin);
    Value* sign = builder.CreateAnd(builder.CreateShl(quadrant, top - 1), x.constant(-0.0).bits());
    return {x.withBits(builder.CreateXor(magnitude.bits(), sign)).value(), doubtful};
}

// These two have bits to spare, as they compute a float with doubles.

InlineResult floatPower(Real x, Real y, bool hasAvx512) {
    IRBuilderBase& builder = x.builder();
    const Real base = x.to(builder.getDoubleTy()), infinity = x.constant(INFINITY);
    const Real power =
        exp(y.to(builder.getDoubleTy()) * logOfNormal(base, base.constant(0)), hasAvx512).to(builder.getFloatTy());
    Value* isUsual = builder.CreateAnd({x > x.constant(0), x < infinity, abs(y) < infinity});
    return {power.value(), builder.CreateNot(isUsual)};
}

Real floatTanh(Real x, bool hasAvx512) {
    const Real wide = x.to(x.builder().getDoubleTy()), one = wide.constant(1);
    return (one - wide.constant(2) / (exp(wide + wide, hasAvx512) + one)).to(x.builder().getFloatTy());
}

} // namespace

InlineResult emitInlineMath(IRBuilderBase& builder, MathFunction function, ArrayRef<Value*> arguments, bool hasAvx512) {
    const Real x(builder, arguments[0]);
    switch (function) {
    case MathFunction::Exp: return {exp(x, hasAvx512).value()};
    case MathFunction::Log: return {log(x).value()};
    case MathFunction::Sin: return sine(x, 0);
    case MathFunction::Cos: return sine(x, 1);
    case MathFunction::Pow: return x.isFloat() ? floatPower(x, x.with(arguments[1]), hasAvx512) : InlineResult{};
    case MathFunction::Tanh: return {x.isFloat() ? floatTanh(x, hasAvx512).value() : nullptr};
    default: return {};
    }
}

} // namespace kiln
