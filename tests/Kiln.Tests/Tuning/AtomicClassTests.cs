namespace Kiln.Tests.Tuning;

public class AtomicClassTests
{
    private const int Many = 203;

    private static readonly double[] s_special =
    [
        0.0, -0.0, 1, -1, 2.5, -2.5, double.NaN, -double.NaN, double.PositiveInfinity, double.NegativeInfinity,
        double.Epsilon, float.Epsilon, -float.Epsilon, 1.1e-38, -1.2e-38, 1.3e-38, Math.ScaleB(1, -101),
        -Math.ScaleB(1, -102),
    ];

    [Theory, EachDevice]
    public void IntegersKeepTheirSignedness(Device device) => device.MatchesClr(run =>
    {
        int[] keys = Ints(Many, 1, int.MinValue, int.MaxValue), ints = new int[6];
        uint[] uints = [uint.MaxValue, 0, 0];
        long[] longs = new long[3];
        ulong[] ulongs = [ulong.MaxValue, 0, 0];
        run.For(Many, i =>
        {
            int key = keys[i];
            long wide = key * 0x1234567L;
            Atomic.Min(ref ints[i % 2], key);
            Atomic.Max(ref ints[2 + i % 2], key);
            Atomic.Xor(ref ints[4], key);
            Atomic.Add(ref ints[5], key);
            Atomic.Min(ref uints[0], (uint)key);
            Atomic.Max(ref uints[1], (uint)key);
            Atomic.Xor(ref uints[2], (uint)key);
            Atomic.Min(ref longs[0], wide);
            Atomic.Max(ref longs[1], wide);
            Atomic.Xor(ref longs[2], wide);
            Atomic.Min(ref ulongs[0], (ulong)wide);
            Atomic.Max(ref ulongs[1], (ulong)wide);
            Atomic.Xor(ref ulongs[2], (ulong)wide);
        });
        return (ints, uints, longs, ulongs);
    });

    [Theory, EachDevice, Memory.DebugDevice]
    public void FloatsHaveTheArithmeticOfTheOperators(Device device)
    {
        (double A, double B)[] pairs = [.. from a in s_special from b in s_special select (a, b)];
        var floats = new (float Sum, float Min, float Max, float NewSum, float OldMin, float OldMax)[pairs.Length];
        var doubles =
            new (double Sum, double Min, double Max, double NewSum, double OldMin, double OldMax)[pairs.Length];
        device.For(pairs.Length, i =>
        {
            (double a, double b) = pairs[i];
            ref var f = ref floats[i];
            f.Sum = f.Min = f.Max = (float)a;
            (f.NewSum, f.OldMin, f.OldMax) =
                (Atomic.Add(ref f.Sum, (float)b), Atomic.Min(ref f.Min, (float)b), Atomic.Max(ref f.Max, (float)b));
            ref var d = ref doubles[i];
            d.Sum = d.Min = d.Max = a;
            (d.NewSum, d.OldMin, d.OldMax) =
                (Atomic.Add(ref d.Sum, b), Atomic.Min(ref d.Min, b), Atomic.Max(ref d.Max, b));
        });

        static (T, T, T, T, T, T) Expected<T>(T a, T b) where T : System.Numerics.INumber<T> =>
            (a + b, T.Min(a, b), T.Max(a, b), a + b, a, a);
        Difference.AssertNone(pairs.Select(p => Expected((float)p.A, (float)p.B)).ToArray(), floats);
        Difference.AssertNone(pairs.Select(p => Expected(p.A, p.B)).ToArray(), doubles);
    }

    [Theory, EachDevice]
    public void ContendedFloatsLoseNoUpdate(Device device) => device.MatchesClr(run =>
    {
        int[] keys = Ints(Many, 2, -1000, 1000);
        (float sum, float tiny, float least, double total, double most) = (0, 0, 0, 0, -5000);
        run.For(Many, i =>
        {
            Atomic.Add(ref sum, keys[i]);
            Atomic.Add(ref tiny, keys[i] * float.Epsilon);
            Atomic.Min(ref least, keys[i]);
            if (i % 3 == 0)
                Atomic.Max(ref most, keys[i] - 2000);
            Atomic.Add(ref total, keys[i]);
        });
        return (sum, tiny, least, total, most);
    });

    [Fact]
    public void ThreadsOfTheClrLoseNoUpdate()
    {
        (float sum, long most) = (0, 0);
        Parallel.For(0, 100_000, i =>
        {
            Atomic.Add(ref sum, 1);
            Atomic.Max(ref most, i);
        });
        Assert.Equal((100_000f, 99_999L), (sum, most));
    }
}
