namespace Kiln.Tests.Language;

public class ArrayTests
{
    [Theory, EachDevice]
    public void IndicesMayBeStridedReversedOrShared(Device device) => device.MatchesClr(run =>
    {
        float[] a = Floats(7 * N + 3, 1, -1, 1);
        var o = new float[6 * N];
        int stride = 7;
        run.For(N, i =>
        {
            o[i] = a[2 * i] - a[2 * i + 1];
            o[2 * N - 1 - i] = a[N - i] + a[^(i + 1)];
            o[2 * N + 3 * i] = a[i * stride + 3];
            o[5 * N + i] = a[i / 2] + a[i & ~3] + a[stride];
        });
        return o;
    });

    [Theory, EachDevice]
    public void ElementsOfEveryWidthAreGatheredAndScattered(Device device)
    {
        Permute(device, Bytes(N, 2));
        Permute(device, Make(N, i => (short)(i * -211)));
        Permute(device, Floats(N, 3, -1, 1));
        Permute(device, Bits(N, 4));
        Permute(device, Make(N, i => i * 1.01m));
    }

    private static void Permute<T>(Device device, T[] source) => device.MatchesClr(run =>
    {
        int[] from = Ints(N, 5, 0, N), to = Make(N, i => i * 17 % N);
        var o = new T[N];
        run.For(N, i =>
        {
            if (from[i] % 4 != 0)
                o[to[i]] = source[from[i]];
        });
        return o;
    });

    [Theory, EachDevice]
    public void IndicesMayBeOfAnyIntegerType(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(256, 6);
        var o = new (int, int, int, int, int, long)[N];
        run.For(N, i => o[i] = (a[(uint)i], a[(long)i + 1], a[(ulong)i], a[(nint)i], a[(byte)(i + 200)], a.LongLength));
        return o;
    });

    // Neighbouring items reach neighbouring elements, except where the index wraps.
    [Theory, EachDevice]
    public void AnIndexMayWrapInTheMiddleOfAVector(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(256, 7);
        var o = new (int, int, int, int)[N];
        int near = int.MaxValue - 20;
        run.For(N, i => o[i] = (a[(sbyte)(i + 99) + 128], a[(i + 250) % 256], a[(near + i) & 255], a[near + i - near]));
        return o;
    });

    [Theory, EachDevice]
    public void AGuardedAccessIsNotMade(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(50, 8), indices = Ints(N, 9, -40, 90), o = new int[N];
        int[]? none = null;
        run.For(N, i => o[i] = (uint)indices[i] < (uint)a.Length ? a[indices[i]] : none != null ? none[i] : -1);
        return o;
    });

    [Theory, EachDevice]
    public void AnAffineAccessMayBeGuardedAtBothEnds(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 10), o = new int[N];
        run.For(N, i =>
        {
            for (int k = -3; k <= 3; k++)
            {
                if (i + k >= 0 && i + k < a.Length)
                    o[i] += a[i + k];
                o[i] ^= a[Math.Clamp(i + 2 * k, 0, N - 1)];
            }
        });
        return o;
    });

    [Theory, EachDevice]
    public void ALoopMayEndBeforeItWouldLeaveTheArray(Device device) => device.MatchesClr(run =>
    {
        int[] a = Make(N, i => i % 7 == 0 || i == N - 1 ? 0 : i), empty = [], o = new int[N];
        int never = 0;
        run.For(N, i =>
        {
            for (int k = 0; k < 1000 && a[i + k] != 0; k++)
                o[i]++;
            for (int k = 0; k < never; k++)
                o[i] += empty[k] + a[-1 - k + never * 2];
        });
        return o;
    });

    [Theory, EachDevice]
    public void ItemsChooseBetweenArrays(Device device) => device.MatchesClr(run =>
    {
        int[] even = new int[N], odd = new int[N + 5];
        int[]? none = null;
        run.For(N, i =>
        {
            int[] mine = i % 2 == 0 ? even : none ?? odd;
            mine[i] = mine.Length + (none?.Length ?? -1) + (mine == odd ? 1000 : 0);
        });
        return (even, odd);
    });

    [Theory, EachDevice]
    public void ArraysAreSwappedInsideALoop(Device device) => device.MatchesClr(run =>
    {
        int[] first = Ints(N, 11), second = new int[N];
        run.For(N, i =>
        {
            (int[] from, int[] to) = (first, second);
            for (int k = 0; k < i % 4; k++)
            {
                to[i] = from[i] * 3 + k;
                (from, to) = (to, from);
            }
        });
        return (first, second);
    });

    [Theory, EachDevice]
    public void RectangularArraysMultiplyAsMatrices(Device device) => device.MatchesClr(run =>
    {
        double[,] a = new double[13, 7], b = new double[7, 11], product = new double[13, 11];
        Buffer.BlockCopy(Doubles(a.Length, 12, -1, 1), 0, a, 0, a.Length * sizeof(double));
        Buffer.BlockCopy(Doubles(b.Length, 13, -1, 1), 0, b, 0, b.Length * sizeof(double));
        run.For(product.Length, i =>
        {
            (int row, int column) = Math.DivRem(i, product.GetLength(1));
            for (int k = 0; k < a.GetLength(1); k++)
                product[row, column] += a[row, k] * b[k, column];
        });
        return product;
    });

    [Theory, EachDevice]
    public void ArraysMayHaveAnyRank(Device device) => device.MatchesClr(run =>
    {
        var cube = new (byte, float)[3, 4, 5];
        var five = new short[2, 3, 2, 4, 5];
        run.For(5, 4, 3, (x, y, z) =>
        {
            cube[z, y, x].Item2 = x - y * z;
            five[x % 2, z, y % 2, y, x] = (short)(five.Rank * cube.Length + five.GetLength(x));
        });
        return (cube, five);
    });

    [Theory, EachDevice]
    public void LowerBoundsNeedNotBeZero(Device device) => device.MatchesClr(run =>
    {
        var grid = (int[,])Array.CreateInstance(typeof(int), [5, 7], [-2, 1990]);
        run.For(7, 5, (x, y) => grid[y + grid.GetLowerBound(0), grid.GetUpperBound(1) - x] = 10 * y + x);
        return grid;
    });

    [Theory, EachDevice]
    public void ForeachVisitsARectangularArrayByRows(Device device) => device.MatchesClr(run =>
    {
        int[,] digits = { { 1, 2, 3 }, { 4, 5, 6 } };
        var o = new int[37];
        run.For(o.Length, i =>
        {
            foreach (int digit in digits)
                o[i] = o[i] * i + digit;
        });
        return o;
    });

    [Theory, EachDevice]
    public void AnArrayMayBeSeenAsItsUnsignedTwin(Device device) => device.MatchesClr(run =>
    {
        int[] signed = Ints(N, 14);
        var unsigned = (uint[])(object)signed;
        run.For(N, i => unsigned[i] = unsigned[i] / 3 + (uint)(signed[i] / 3));
        return signed;
    });

    [Theory, EachDevice]
    public void ArrayMethodsCopyFillAndClear(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(37 * 10, 15);
        run.For(37, i =>
        {
            Array.Copy(a, i * 10, a, i * 10 + i % 4, 6);
            Array.Fill(a, -i, i * 10, i % 4);
            Array.Clear(a, i * 10 + 8, i % 3);
        });
        return a;
    });
}
