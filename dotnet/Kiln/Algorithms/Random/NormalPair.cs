using System.Numerics;

namespace Kiln.Algorithms;

/// <summary>
/// The Box-Muller transform. The logarithm, sine and cosine are power series in plain arithmetic, which rounds alike
/// on every device, as those of <see cref="Math"/> do not.
/// </summary>
internal static class NormalPair
{
    public static (float, float) Of(uint radial, uint angular)
    {
        // In (0, 1], and finer near zero, from where the tails come.
        float uniform = ((int)(radial >> 1) + 0.5f) * (1f / (1L << 31));
        int bits = BitConverter.SingleToInt32Bits(uniform);
        int exponent = (bits - BitConverter.SingleToInt32Bits(0.70710678f)) >> 23;
        float angle = (((int)angular >> 9) + 0.5f) * (MathF.PI / 2 / (1 << 23));
        return Point(BitConverter.Int32BitsToSingle(bits - (exponent << 23)), exponent, angle, angular);
    }

    public static (double, double) Of(ulong radial, ulong angular)
    {
        double uniform = ((long)(radial >> 1) + 0.5) * (0.5 / (1L << 62));
        long bits = BitConverter.DoubleToInt64Bits(uniform);
        long exponent = (bits - BitConverter.DoubleToInt64Bits(0.7071067811865476)) >> 52;
        double angle = (((long)angular >> 12) + 0.5) * (Math.PI / 2 / (1L << 52));
        return Point(BitConverter.Int64BitsToDouble(bits - (exponent << 52)), (int)exponent, angle, (uint)angular);
    }

    /// <summary>The point at distance sqrt(-2 log(mantissa * 2^exponent)) from the origin.</summary>
    /// <param name="mantissa">Within a factor of sqrt(2) of one.</param>
    /// <param name="exponent">At most zero.</param>
    /// <param name="angle">Within an eighth of a turn of zero.</param>
    /// <param name="quadrant">Its two lowest bits mirror the point into one of four quarters of the plane.</param>
    private static (T, T) Point<T>(T mantissa, int exponent, T angle, uint quadrant)
        where T : IFloatingPointIeee754<T>
    {
        T logarithm = T.CreateTruncating(exponent) * T.CreateTruncating(0.6931471805599453) + Log(mantissa);
        T radius = T.Sqrt(T.Zero - (logarithm + logarithm));
        radius = (quadrant & 1) == 0 ? radius : -radius;
        T x = radius * Cos(angle), y = radius * Sin(angle);
        return (quadrant & 2) == 0 ? (x, y) : (y, x);
    }

    /// <summary>log x = 2 atanh((x - 1) / (x + 1)).</summary>
    private static T Log<T>(T x) where T : IFloatingPointIeee754<T>
    {
        T s = (x - T.One) / (x + T.One), z = s * s;
        T tail = typeof(T) == typeof(float) ? T.CreateTruncating(1.0 / 9) : Horner(z, 1.0 / 9, 1.0 / 11, 1.0 / 13,
            Horner(z, 1.0 / 15, 1.0 / 17, 1.0 / 19, T.CreateTruncating(1.0 / 21)));
        return (s + s) * (T.One + z * Horner(z, 1.0 / 3, 1.0 / 5, 1.0 / 7, tail));
    }

    private static T Sin<T>(T x) where T : IFloatingPointIeee754<T>
    {
        const double C9 = 1.0 / 362880, C11 = -C9 / 110, C13 = -C11 / 156, C15 = -C13 / 210, C17 = -C15 / 272;
        T z = x * x, tail = T.CreateTruncating(C9);
        if (typeof(T) != typeof(float))
            tail += z * Horner(z, C11, C13, C15, T.CreateTruncating(C17));
        return x + x * z * Horner(z, -1.0 / 6, 1.0 / 120, -1.0 / 5040, tail);
    }

    private static T Cos<T>(T x) where T : IFloatingPointIeee754<T>
    {
        const double C8 = 1.0 / 40320, C10 = -C8 / 90, C12 = -C10 / 132, C14 = -C12 / 182, C16 = -C14 / 240;
        T z = x * x, tail = T.CreateTruncating(C8);
        if (typeof(T) != typeof(float))
            tail += z * Horner(z, C10, C12, C14, T.CreateTruncating(C16));
        return T.One + z * Horner(z, -1.0 / 2, 1.0 / 24, -1.0 / 720, tail);
    }

    /// <summary>a + b z + c z^2 + tail z^3.</summary>
    private static T Horner<T>(T z, double a, double b, double c, T tail) where T : IFloatingPointIeee754<T> =>
        T.CreateTruncating(a) + z * (T.CreateTruncating(b) + z * (T.CreateTruncating(c) + z * tail));
}
