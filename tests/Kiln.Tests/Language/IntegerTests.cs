using System.Numerics;

namespace Kiln.Tests.Language;

public class IntegerTests
{
    [Theory, EachDevice]
    public void NarrowIntegersWrap(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 1);
        var (b, sb, s, us, sum) = (new byte[N], new sbyte[N], new short[N], new ushort[N], new long[N]);
        run.For(N, i =>
        {
            b[i] = (byte)a[i];
            b[i] += 200;
            sb[i] = (sbyte)(a[i] >> 3);
            sb[i] *= 3;
            s[i] = (short)(a[i] * 31);
            s[i] >>= 2;
            us[i] = (ushort)sb[i];
            us[i]--;
            sum[i] = b[i] + sb[i] + s[i] + (long)us[i] + (uint)sb[i];
        });
        return (b, sb, s, us, sum);
    });

    [Theory, EachDevice]
    public void NarrowLocalsAndArgumentsAreTruncatedOnStore(Device device) => device.MatchesClr(run =>
    {
        static int Spin(sbyte small, ushort wide, int turns)
        {
            for (int k = 0; k < turns; k++)
            {
                small += 77;
                wide -= (ushort)small;
            }
            return small * 70000 + wide;
        }

        var o = new int[N];
        run.For(N, i => o[i] = Spin((sbyte)i, (ushort)-i, i % 7));
        return o;
    });

    [Theory, EachDevice]
    public void EveryIntegerTypeHasItsOwnOperators(Device device)
    {
        OperatorsOf<sbyte>(device);
        OperatorsOf<byte>(device);
        OperatorsOf<short>(device);
        OperatorsOf<ushort>(device);
        OperatorsOf<char>(device);
        OperatorsOf<int>(device);
        OperatorsOf<uint>(device);
        OperatorsOf<long>(device);
        OperatorsOf<ulong>(device);
        OperatorsOf<nint>(device);
        OperatorsOf<nuint>(device);
    }

    private static void OperatorsOf<T>(Device device) where T : IBinaryInteger<T> => device.MatchesClr(run =>
    {
        (T[] left, T[] right) = Pairs(Array.ConvertAll(EdgeLongs, T.CreateTruncating));
        var o = new T[left.Length, 12];
        run.For(left.Length, i =>
        {
            T a = left[i], b = right[i];
            o[i, 0] = a + b;
            o[i, 1] = a - b;
            o[i, 2] = a * b;
            o[i, 3] = (a & b) | ~(a ^ -b);
            o[i, 4] = a << i;
            o[i, 5] = a >> i;
            o[i, 6] = a >>> i;
            o[i, 7] = a < b ? T.One : a >= b + T.One ? T.AllBitsSet : T.Zero;
            o[i, 8] = T.Min(a, b);
            o[i, 9] = T.Max(a, b);
            if (b != T.Zero && b != T.AllBitsSet)
                (o[i, 10], o[i, 11]) = (a / b, a % b);
        });
        return o;
    });

    [Theory, EachDevice]
    public void SignedAndUnsignedOperandsCompareByValue(Device device) => device.MatchesClr(run =>
    {
        (int[] left, int[] right) = Pairs(EdgeInts);
        var o = new (bool, bool, bool, bool, bool)[left.Length];
        run.For(o.Length, i =>
        {
            int a = left[i], b = right[i];
            o[i] = (a < b, (uint)a < (uint)b, (uint)a > b, (ulong)a >= (uint)b, (byte)a <= (sbyte)b);
        });
        return o;
    });

    [Theory, EachDevice]
    public void ShiftCountsAreMasked(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 2);
        var o = new (int, int, int, long, long, long)[N];
        run.For(N, i =>
        {
            int count = i - 70;
            long wide = a[i] * 0x10001L;
            o[i] = (a[i] << count, a[i] >> count, a[i] >>> count, wide << count, wide >> count, wide >>> count);
        });
        return o;
    });

    [Theory, EachDevice]
    public void DivisionOfNegativesRoundsTowardsZero(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 3, -999, 999), b = Ints(N, 4, -9, 9);
        var o = new (int, int, ulong)[N];
        run.For(N, i =>
        {
            if (b[i] != 0)
                o[i] = (a[i] / b[i], a[i] % b[i], (ulong)a[i] / (uint)b[i]);
        });
        return o;
    });

    [Theory, EachDevice]
    public void DivisionByConstantsIsExact(Device device) => device.MatchesClr(run =>
    {
        long[] a = [.. EdgeLongs, .. Bits(40, 5).Select(bits => (long)bits)];
        var o = new (int, int, int, uint, long, long, ulong)[a.Length];
        run.For(a.Length, i =>
        {
            int n = (int)a[i];
            o[i] = (n / 8, n % -8, n / int.MinValue, (uint)n / 7, a[i] / -1000, a[i] % 641, (ulong)a[i] / 10);
        });
        return o;
    });

    [Theory, EachDevice]
    public void DivisionByACapturedValueIsExact(Device device) => device.MatchesClr(run =>
    {
        int[] a = [.. EdgeInts, .. Ints(30, 6)], divisors = [1, 2, 3, -7, 641, 1 << 30, int.MaxValue, int.MinValue];
        return Array.ConvertAll(divisors, d =>
        {
            var o = new (int, int, uint, uint, int, int)[a.Length];
            run.For(a.Length, i =>
                o[i] = (a[i] / d, a[i] % d, (uint)a[i] / (uint)d, (uint)a[i] % (uint)d, i / d, i % d));
            return o;
        });
    });

    [Theory, EachDevice]
    public void LanesThatSkipADivisionDoNotTrap(Device device) => device.MatchesClr(run =>
    {
        int[] a = Make(N, i => i % 3 == 0 ? int.MinValue : i), b = Make(N, i => i % 3 - 1), o = new int[N];
        int zero = 0;
        run.For(N, i => o[i] = b[i] > 0 ? a[i] / b[i] : i > 1000 ? 5 / zero : -1);
        return o;
    });

    // A compiler that takes signed overflow for impossible folds each of these tests to a constant.
    [Theory, EachDevice]
    public void SignedOverflowWraps(Device device) => device.MatchesClr(run =>
    {
        var o = new (bool, bool, long, int)[N];
        int start = int.MaxValue - 70;
        run.For(N, i =>
        {
            int x = start + i, trips = 0;
            for (int k = x; k > 0 && trips < 9; k++)
                trips++;
            o[i] = (x + 1 > x, x * 2 / 2 == x, x, trips);
        });
        return o;
    });

    [Flags]
    private enum Kind : byte { None = 0, Letter = 1, Digit = 2, Upper = 128 }

    private enum Offset : long { Before = -5_000_000_000, At = 0, After = 5_000_000_000 }

    private enum Trend : sbyte { Down = -1, Flat, Up }

    [Theory, EachDevice]
    public void BoolsCharsAndFlagsKeepTheirWidth(Device device) => device.MatchesClr(run =>
    {
        char[] text = Make(N, i => (char)(32 + i * 7 % 95));
        var (kinds, inWord) = (new Kind[N], new bool[N]);
        run.For(N, i =>
        {
            kinds[i] = text[i] switch
            {
                >= 'a' and <= 'z' => Kind.Letter,
                >= 'A' and <= 'Z' => Kind.Letter | Kind.Upper,
                >= '0' and <= '9' => Kind.Digit,
                _ => Kind.None,
            };
            inWord[i] = (kinds[i] & ~Kind.Upper) != 0 ^ text[i] == '_';
            if (kinds[i] >= Kind.Upper)
                text[i] += (char)32;
        });
        return (text, kinds, inWord);
    });

    [Theory, EachDevice]
    public void EnumsComputeInTheirUnderlyingType(Device device) => device.MatchesClr(run =>
    {
        Trend[] trends = Make(N, i => (Trend)(i % 3 - 1));
        var o = new (Offset, long, bool)[N];
        Offset origin = Offset.Before;
        run.For(N, i => o[i] = (origin + (long)trends[i] * i, Offset.After - origin, trends[i] < Trend.Flat));
        return o;
    });

    [Theory, EachDevice]
    public void HasFlagTestsBits(Device device) => device.MatchesClr(run =>
    {
        var o = new bool[N];
        run.For(N, i => o[i] = ((Kind)i).HasFlag(Kind.Upper | Kind.Digit));
        return o;
    });
}
