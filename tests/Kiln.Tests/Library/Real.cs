using System.Numerics;

namespace Kiln.Tests.Library;

/// <summary>
/// A fixed-point number with 200 bits below the least double. It is the oracle for transcendental functions, because
/// the C library under .NET is itself off by more than one ULP in places.
/// </summary>
internal readonly record struct Real(BigInteger Scaled)
{
    private const int FractionBits = 1280;

    public static readonly Real Ln2 = 2 * InverseTangentSeries((Real)1 / 3, sign: 1);

    public static readonly Real Pi = 4 * Atan(1);

    public int Sign => Scaled.Sign;

    /// <summary>The power of two at or below the magnitude.</summary>
    public int Exponent => (int)BigInteger.Abs(Scaled).GetBitLength() - 1 - FractionBits;

    public static implicit operator Real(double value)
    {
        int exponent = value == 0 ? 0 : Math.ILogB(value) - 52;
        return new(new BigInteger(Math.ScaleB(value, -exponent)) << (FractionBits + exponent));
    }

    public static explicit operator double(Real x) =>
        Math.ScaleB((double)(x.Scaled >> (FractionBits + x.Exponent - 62)), x.Exponent - 62);

    public static Real operator -(Real x) => new(-x.Scaled);

    public static Real operator +(Real a, Real b) => new(a.Scaled + b.Scaled);

    public static Real operator -(Real a, Real b) => new(a.Scaled - b.Scaled);

    public static Real operator *(Real a, Real b) => new(a.Scaled * b.Scaled >> FractionBits);

    public static Real operator /(Real a, Real b) => new((a.Scaled << FractionBits) / b.Scaled);

    public static Real operator /(Real a, int b) => new(a.Scaled / b);

    public static Real operator <<(Real x, int bits) => new(x.Scaled << bits);

    public static Real Abs(Real x) => new(BigInteger.Abs(x.Scaled));

    public static Real Sqrt(Real x)
    {
        if (x.Sign == 0)
            return x;
        Real root = (Real)Math.Sqrt((double)(x << -(x.Exponent & ~1))) << (x.Exponent >> 1);
        for (int correctBits = 50; correctBits < 2 * FractionBits; correctBits *= 2)
            root = (root + x / root) / 2;
        return root;
    }

    public static Real Exp(Real x)
    {
        if ((double)x < -FractionBits)
            return 0;
        int doublings = (int)(double)(x / Ln2);
        return ExponentialTerms(x - doublings * Ln2).Aggregate((sum, term) => sum + term) << doublings;
    }

    public static Real Log(Real x)
    {
        Real mantissa = x << -x.Exponent;
        return x.Exponent * Ln2 + 2 * InverseTangentSeries((mantissa - 1) / (mantissa + 1), sign: 1);
    }

    public static Real Sin(Real x) => ExponentialTerms(new(x.Scaled % (2 * Pi).Scaled))
        .Select((term, power) => (power % 4) switch { 1 => term, 3 => -term, _ => default })
        .Aggregate((sum, term) => sum + term);

    public static Real Cos(Real x) => Sin(x + Pi / 2);

    /// <summary>The angle of the point (x, y), which must not lie on the negative x axis.</summary>
    public static Real Atan2(Real y, Real x)
    {
        int scale = -Math.Max(x.Exponent, y.Exponent);
        (x, y) = (x << scale, y << scale);
        if (x.Sign < 0)
            return (y.Sign < 0 ? -Pi : Pi) - Atan2(y, -x);

        // Each step halves the angle, until the series is quick.
        const int Halvings = 4;
        for (int step = 0; step < Halvings; step++)
            x += Sqrt(x * x + y * y);
        return InverseTangentSeries(y / x, sign: -1) << Halvings;
    }

    public static Real Atan(Real x) => Atan2(x, 1);

    private static IEnumerable<Real> ExponentialTerms(Real x)
    {
        Real term = 1;
        for (int power = 1; term.Sign != 0; term = term * x / power++)
            yield return term;
    }

    /// <summary>x + x³/3 + x⁵/5 + ..., which is atanh; or with alternating signs, which is atan.</summary>
    private static Real InverseTangentSeries(Real x, int sign)
    {
        Real sum = 0, ratio = sign * x * x;
        for (int power = 1; (x / power).Sign != 0; power += 2)
            (sum, x) = (sum + x / power, x * ratio);
        return sum;
    }
}
