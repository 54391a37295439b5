using System.Numerics;

namespace Kiln.Tests.Language;

/// <summary>Each item catches its own overflow, so that one launch shows just which inputs overflow.</summary>
public class CheckedTests
{
    [Theory, EachDevice]
    public void ArithmeticOverflowsAtTheLimitsOfItsType(Device device)
    {
        ArithmeticOf<sbyte>(device);
        ArithmeticOf<ushort>(device);
        ArithmeticOf<int>(device);
        ArithmeticOf<uint>(device);
        ArithmeticOf<long>(device);
        ArithmeticOf<ulong>(device);
        ArithmeticOf<nint>(device);
    }

    private static void ArithmeticOf<T>(Device device) where T : struct, IBinaryInteger<T> => device.MatchesClr(run =>
    {
        (T[] a, T[] b) = Pairs(Array.ConvertAll(EdgeLongs, T.CreateTruncating));
        var o = new T?[a.Length, 4];
        run.For(4, a.Length, (operation, i) =>
        {
            try
            {
                o[i, operation] = checked(operation switch
                {
                    0 => a[i] + b[i],
                    1 => a[i] - b[i],
                    2 => a[i] * b[i],
                    _ => -a[i],
                });
            }
            catch (OverflowException)
            {
                o[i, operation] = null;
            }
        });
        return o;
    });

    [Theory, EachDevice]
    public void IntegerConversionsOverflowAtTheLimitsOfTheTarget(Device device) => device.MatchesClr(run =>
    {
        long[] inputs = [.. EdgeLongs, 127, 128, -128, -129, 256, 32767, 32768, -32768, -32769, 65535, 65536];
        var o = new long?[inputs.Length, 18];
        run.For(18, inputs.Length, (conversion, i) =>
        {
            long s64 = inputs[i];
            (ulong u64, int s32, uint u32) = ((ulong)s64, (int)s64, (uint)s64);
            try
            {
                o[i, conversion] = checked(conversion switch
                {
                    0 => (sbyte)s64,
                    1 => (byte)s64,
                    2 => (short)s64,
                    3 => (ushort)s64,
                    4 => (int)s64,
                    5 => (uint)s64,
                    6 => (long)((ulong)s64 >> 1),
                    7 => (sbyte)u64,
                    8 => (int)u64,
                    9 => (uint)u64,
                    10 => (long)u64,
                    11 => (byte)s32,
                    12 => (char)s32,
                    13 => (uint)s32,
                    14 => (long)((ulong)s32 >> 1),
                    15 => (short)u32,
                    16 => (int)u32,
                    _ => (long)((nuint)s32 >> 1),
                });
            }
            catch (OverflowException)
            {
                o[i, conversion] = null;
            }
        });
        return o;
    });

    [Theory, EachDevice]
    public void FloatConversionsTruncateBeforeTheyOverflow(Device device) => device.MatchesClr(run =>
    {
        double[] inputs =
        [
            .. EdgeDoubles, -0.999, 127.9, 128, -128.9, 255.9, 256, 65535.9, -32768.9, -2147483648.9, 2147483648,
            4294967295.9, -9223372036854775808.0, -9223372036854777856.0, 9223372036854774784.0, 18446744073709549568.0,
        ];
        var o = new long?[inputs.Length, 12];
        run.For(12, inputs.Length, (conversion, i) =>
        {
            (double d, float f) = (inputs[i], (float)inputs[i]);
            try
            {
                o[i, conversion] = checked(conversion switch
                {
                    0 => (sbyte)d,
                    1 => (byte)d,
                    2 => (short)d,
                    3 => (ushort)d,
                    4 => (int)d,
                    5 => (uint)d,
                    6 => (long)d,
                    7 => (long)((ulong)d >> 1),
                    8 => (int)f,
                    9 => (uint)f,
                    10 => (long)f,
                    _ => (long)((ulong)f >> 1),
                });
            }
            catch (OverflowException)
            {
                o[i, conversion] = null;
            }
        });
        return o;
    });
}
