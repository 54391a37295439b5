using System.Buffers.Binary;
using System.Numerics;

namespace Kiln.Tests.Library;

public class PrimitiveMethodTests
{
    private static ulong[] Words => [0, 1, ulong.MaxValue, .. Bits(64, 1).Select((bits, i) => bits >> i << i % 7)];

    [Theory, EachDevice]
    public void BitsOfLongsAreCounted(Device device) => device.MatchesClr(run =>
    {
        ulong[] x = Words;
        var o = new (int, int, int, int, bool, ulong)[x.Length];
        run.For(o.Length, i => o[i] = (BitOperations.PopCount(x[i]), BitOperations.LeadingZeroCount(x[i]),
            BitOperations.TrailingZeroCount(x[i]), BitOperations.Log2(x[i]), BitOperations.IsPow2(x[i]),
            BitOperations.RoundUpToPowerOf2(x[i])));
        return o;
    });

    [Theory, EachDevice]
    public void BitsOfIntsAreCounted(Device device) => device.MatchesClr(run =>
    {
        uint[] x = Array.ConvertAll(Words, word => (uint)word);
        var o = new (int, int, int, int, int, uint)[x.Length];
        run.For(o.Length, i => o[i] = (BitOperations.PopCount(x[i]), BitOperations.LeadingZeroCount(x[i]),
            BitOperations.TrailingZeroCount(x[i]), BitOperations.TrailingZeroCount((int)x[i]), BitOperations.Log2(x[i]),
            BitOperations.RoundUpToPowerOf2(x[i])));
        return o;
    });

    [Theory, EachDevice]
    public void BitsAreRotatedAndBytesReversed(Device device) => device.MatchesClr(run =>
    {
        ulong[] x = Words;
        var o = new (ulong, ulong, uint, uint, ulong, int, short)[x.Length];
        run.For(o.Length, i => o[i] = (BitOperations.RotateLeft(x[i], i - 2), BitOperations.RotateRight(x[i], i),
            BitOperations.RotateLeft((uint)x[i], i), BitOperations.RotateRight((uint)x[i], 7),
            BinaryPrimitives.ReverseEndianness(x[i]), BinaryPrimitives.ReverseEndianness((int)x[i]),
            BinaryPrimitives.ReverseEndianness((short)x[i])));
        return o;
    });

    [Theory, EachDevice]
    public void Crc32CTakesEveryWidth(Device device) => device.MatchesClr(run =>
    {
        ulong[] x = Words;
        var o = new (uint, uint, uint, uint)[x.Length];
        run.For(o.Length, i => o[i] = (BitOperations.Crc32C(1, (byte)x[i]), BitOperations.Crc32C(2, (ushort)x[i]),
            BitOperations.Crc32C(3, (uint)x[i]), BitOperations.Crc32C((uint)i, x[i])));
        return o;
    });

    [Theory, EachDevice]
    public void IntegersHaveTheirOwnMethods(Device device)
    {
        MethodsOf<byte>(device);
        MethodsOf<short>(device);
        MethodsOf<int>(device);
        MethodsOf<ulong>(device);
    }

    private static void MethodsOf<T>(Device device) where T : IBinaryInteger<T> => device.MatchesClr(run =>
    {
        T[] x = Array.ConvertAll(Words, T.CreateTruncating);
        var o = new ((T, T, T, T, T, T), (bool, bool, int, int, int))[x.Length];
        run.For(o.Length, i => o[i] = (
            (T.PopCount(x[i]), T.LeadingZeroCount(x[i]), T.TrailingZeroCount(x[i]), T.RotateLeft(x[i], i),
                T.MaxMagnitude(x[i], x[^(i + 1)]), T.Clamp(x[i], T.One, T.CreateChecked(100))),
            (T.IsEvenInteger(x[i]), T.IsPow2(x[i]), T.Sign(x[i]), x[i].CompareTo(x[5]), x[i].GetHashCode())));
        return o;
    });

    [Theory, EachDevice]
    public void FloatingPointNumbersAreClassified(Device device)
    {
        Classify(device, EdgeFloats);
        Classify(device, EdgeDoubles);
    }

    private static void Classify<T>(Device device, T[] x) where T : IBinaryFloatingPointIeee754<T> =>
        device.MatchesClr(run =>
        {
            var o = new ((bool, bool, bool, bool, bool), (bool, bool, bool, bool))[x.Length];
            run.For(o.Length, i => o[i] = (
                (T.IsNaN(x[i]), T.IsFinite(x[i]), T.IsInfinity(x[i]), T.IsNormal(x[i]), T.IsSubnormal(x[i])),
                (T.IsNegative(x[i]), T.IsInteger(x[i]), T.IsOddInteger(x[i]), T.IsPow2(x[i]))));
            return o;
        });

    [Theory, EachDevice]
    public void FloatingPointNumbersHaveTheirOwnMethods(Device device)
    {
        MethodsOf(device, [0f, -0f, 1.5f, -1.5f, 7, float.PositiveInfinity, float.NaN]);
        MethodsOf(device, [0.0, -0.0, 1.5, -1.5, 7, double.PositiveInfinity, double.NaN]);
    }

    private static void MethodsOf<T>(Device device, T[] values) where T : IBinaryFloatingPointIeee754<T> =>
        device.MatchesClr(run =>
        {
            (T[] a, T[] b) = Pairs(values);
            var o = new ((T, T, T, T, T, T), (int, bool, int))[a.Length];
            run.For(o.Length, i => o[i] = (
                (T.MinNumber(a[i], b[i]), T.MaxNumber(a[i], b[i]), T.MaxMagnitudeNumber(a[i], b[i]),
                    T.Lerp(a[i], b[i], a[^(i + 1)]), T.DegreesToRadians(a[i]), T.Round(a[i])),
                (a[i].CompareTo(b[i]), a[i].Equals(b[i]), a[i].GetHashCode())));
            return o;
        });

    [Theory, EachDevice]
    public void FunctionsBuiltOnTheTranscendentalsAreClose(Device device)
    {
        static double Evaluate(int function, double x) => function switch
        {
            0 => double.Exp2(x),
            1 => double.Exp10(x),
            2 => double.ExpM1(x),
            3 => double.LogP1(x),
            4 => double.SinPi(x),
            5 => double.CosPi(x),
            6 => double.Hypot(x, 3),
            7 => double.RootN(x, 5),
            _ => double.AtanPi(x),
        };

        double[] x = Doubles(7, 2, 0.1, 2);
        var o = new double[9, x.Length];
        device.For(x.Length, 9, (i, function) => o[function, i] = Evaluate(function, x[i]));
        Assert.All(Enumerable.Range(0, o.Length), k =>
            Assert.Equal(Evaluate(k / x.Length, x[k % x.Length]), o[k / x.Length, k % x.Length], tolerance: 1e-13));
    }

    [Theory, EachDevice]
    public void BitsAreReinterpreted(Device device) => device.MatchesClr(run =>
    {
        double[] x = Doubles(N, 3, -9, 9);
        var o = new (long, uint, float, double)[N];
        run.For(N, i => o[i] = (BitConverter.DoubleToInt64Bits(x[i]), BitConverter.SingleToUInt32Bits((float)x[i]),
            BitConverter.Int32BitsToSingle(i << 20), BitConverter.UInt64BitsToDouble((ulong)i)));
        return o;
    });

    [Theory, EachDevice]
    public void AsciiCharactersAreClassified(Device device) => device.MatchesClr(run =>
    {
        var o = new (bool, bool, bool, bool, bool)[N];
        run.For(N, i =>
        {
            char c = (char)i;
            o[i] = (char.IsAsciiDigit(c), char.IsAsciiLetter(c), char.IsAsciiHexDigit(c), char.IsBetween(c, '!', '/'),
                char.IsSurrogate((char)(i * 470)));
        });
        return o;
    });

    [Theory, EachDevice]
    public void UnicodeCharactersAreClassified(Device device) => device.MatchesClr(run =>
    {
        var o = new (bool, bool, bool, bool)[N];
        run.For(N, i =>
        {
            char c = (char)(i < 70 ? i + 30 : i * i / 3);
            o[i] = (char.IsDigit(c), char.IsLetter(c), char.IsUpper(c), char.IsWhiteSpace(c));
        });
        return o;
    });

    [Theory, EachDevice]
    public void HalvesRoundAfterEachOperation(Device device) => device.MatchesClr(run =>
    {
        float[] x = [.. EdgeFloats, .. Floats(44, 4, -2, 2).Select((value, i) => MathF.ScaleB(value, i - 26))];
        var o = new (Half, float, bool)[x.Length];
        run.For(o.Length, i =>
        {
            var half = (Half)x[i];
            o[i] = (half * (Half)1.5 + Half.Epsilon, (float)half, half < Half.One);
        });
        return o;
    });

    [Theory, EachDevice]
    public void Int128MultipliesShiftsAndCompares(Device device) => device.MatchesClr(run =>
    {
        ulong[] a = Bits(N, 5), b = Bits(N, 6);
        var o = new (UInt128, Int128, bool)[N];
        run.For(N, i =>
        {
            Int128 product = (Int128)(long)a[i] * (long)b[i];
            o[i] = ((UInt128)a[i] * b[i] + a[i], product >> i, product < a[i]);
        });
        return o;
    });

    [Theory, EachDevice]
    public void TimeSpansAndDatesAreComputed(Device device) => device.MatchesClr(run =>
    {
        DateTime[] dates = Make(37, i => new DateTime(2023, 12, 31).AddDays(i * 15));
        var o = new (int, DayOfWeek, TimeSpan)[dates.Length];
        run.For(o.Length, i =>
        {
            DateTime later = dates[i].AddMonths(i);
            o[i] = (later.Year * 100 + later.Day, later.DayOfWeek, later - dates[0] + TimeSpan.FromMinutes(i));
        });
        return o;
    });
}
