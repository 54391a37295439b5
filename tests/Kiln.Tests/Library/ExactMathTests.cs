namespace Kiln.Tests.Library;

/// <summary>The functions of Math and MathF that have one right answer.</summary>
public class ExactMathTests
{
    private static double[] SomeDoubles => [.. EdgeDoubles, 4503599627370495.5, 1e-310, .. Doubles(20, 1, -50, 50)];

    private static float[] SomeFloats => [.. EdgeFloats, 8388607.5f, 1e-40f, .. Floats(20, 2, -50, 50)];

    [Theory, EachDevice]
    public void DoublesRoundToIntegers(Device device) => device.MatchesClr(run =>
    {
        double[] x = SomeDoubles;
        var o = new (double, double, double, double, double)[x.Length];
        run.For(o.Length, i => o[i] = (Math.Floor(x[i]), Math.Ceiling(x[i]), Math.Truncate(x[i]), Math.Round(x[i]),
            Math.Round(x[i], MidpointRounding.AwayFromZero)));
        return o;
    });

    [Theory, EachDevice]
    public void FloatsRoundToIntegers(Device device) => device.MatchesClr(run =>
    {
        float[] x = SomeFloats;
        var o = new (float, float, float, float, float)[x.Length];
        run.For(o.Length, i => o[i] = (MathF.Floor(x[i]), MathF.Ceiling(x[i]), MathF.Truncate(x[i]), MathF.Round(x[i]),
            MathF.Round(x[i], MidpointRounding.AwayFromZero)));
        return o;
    });

    [Theory, EachDevice]
    public void RoundingTakesDigitsAndEveryMode(Device device) => device.MatchesClr(run =>
    {
        double[] x = SomeDoubles;
        var o = new (double, double, double, float, float)[x.Length, 5];
        run.For(5, x.Length, (k, i) =>
        {
            var mode = (MidpointRounding)k;
            o[i, k] = (Math.Round(x[i], mode), Math.Round(x[i], k), Math.Round(x[i], i % 4, mode),
                MathF.Round((float)x[i], mode), MathF.Round((float)x[i], i % 4, mode));
        });
        return o;
    });

    [Theory, EachDevice]
    public void DoublesAreOrderedWithSignedZerosAndNaN(Device device) => device.MatchesClr(run =>
    {
        (double[] a, double[] b) = Pairs([0.0, -0.0, 1, -1, -2, double.Epsilon, double.NegativeInfinity, double.NaN]);
        var o = new (double, double, double, double, double, double)[a.Length];
        run.For(o.Length, i => o[i] = (Math.Min(a[i], b[i]), Math.Max(a[i], b[i]), Math.MinMagnitude(a[i], b[i]),
            Math.MaxMagnitude(a[i], b[i]), Math.CopySign(a[i], b[i]), Math.Clamp(a[i], -0.0, 0.5)));
        return o;
    });

    [Theory, EachDevice]
    public void FloatsAreOrderedWithSignedZerosAndNaN(Device device) => device.MatchesClr(run =>
    {
        (float[] a, float[] b) = Pairs([0f, -0f, 1, -1, -2, float.Epsilon, float.NegativeInfinity, float.NaN]);
        var o = new (float, float, float, float, float, float)[a.Length];
        run.For(o.Length, i => o[i] = (MathF.Min(a[i], b[i]), MathF.Max(a[i], b[i]), MathF.MinMagnitude(a[i], b[i]),
            MathF.MaxMagnitude(a[i], b[i]), MathF.CopySign(a[i], b[i]), Math.Clamp(a[i], -0f, 0.5f)));
        return o;
    });

    [Theory, EachDevice]
    public void DoublesAreTakenApart(Device device) => device.MatchesClr(run =>
    {
        double[] x = SomeDoubles;
        var o = new (double, int, int, double, double, double, double)[x.Length];
        run.For(o.Length, i => o[i] = (Math.Abs(x[i]), double.IsNaN(x[i]) ? 9 : Math.Sign(x[i]), Math.ILogB(x[i]),
            Math.ScaleB(x[i], i * 53 - 1100), Math.BitIncrement(x[i]), Math.BitDecrement(x[i]), Math.Sqrt(x[i])));
        return o;
    });

    [Theory, EachDevice]
    public void FloatsAreTakenApart(Device device) => device.MatchesClr(run =>
    {
        float[] x = SomeFloats;
        var o = new (float, int, int, float, float, float, float)[x.Length];
        run.For(o.Length, i => o[i] = (MathF.Abs(x[i]), float.IsNaN(x[i]) ? 9 : MathF.Sign(x[i]), MathF.ILogB(x[i]),
            MathF.ScaleB(x[i], i * 7 - 160), MathF.BitIncrement(x[i]), MathF.BitDecrement(x[i]), MathF.Sqrt(x[i])));
        return o;
    });

    [Theory, EachDevice]
    public void FusedMultiplyAddRoundsOnce(Device device) => device.MatchesClr(run =>
    {
        (double[] x, float[] y) = (SomeDoubles, SomeFloats);
        var o = new (double, float)[x.Length];
        run.For(o.Length, i => o[i] = (Math.FusedMultiplyAdd(x[i], x[i], -(x[i] * x[i])),
            MathF.FusedMultiplyAdd(y[i], y[i], -(y[i] * y[i]))));
        return o;
    });

    [Theory, EachDevice]
    public void RemaindersAreExact(Device device) => device.MatchesClr(run =>
    {
        (double[] a, double[] b) = Pairs([0.0, -0.7, 2, 3, -5, 1e15, 1e-40, double.PositiveInfinity, double.NaN]);
        var o = new (double, float)[a.Length];
        run.For(o.Length, i => o[i] = (Math.IEEERemainder(a[i], b[i]), MathF.IEEERemainder((float)a[i], (float)b[i])));
        return o;
    });

    [Theory, EachDevice]
    public void IntegersAreOrderedBySignedness(Device device) => device.MatchesClr(run =>
    {
        (long[] left, long[] right) = Pairs(EdgeLongs);
        var o = new (long, ulong, int, uint, byte, short, uint)[left.Length];
        run.For(o.Length, i =>
        {
            long a = left[i], b = right[i];
            o[i] = (Math.Min(a, b), Math.Min((ulong)a, (ulong)b), Math.Max((int)a, (int)b), Math.Min((uint)a, (uint)b),
                Math.Max((byte)a, (byte)b), Math.Min((short)a, (short)b), Math.Clamp((uint)a, 5, 0x90000000));
        });
        return o;
    });

    [Theory, EachDevice]
    public void IntegersHaveSignsAndQuotients(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 3, -30000, 30000);
        var o = new (int, long, short, int, (int, int), (ulong, ulong), long)[N];
        run.For(N, i => o[i] = (Math.Abs(a[i]), Math.Abs(a[i] * 99999999L), Math.Abs((short)a[i]),
            Math.Sign(a[i] / 9999), Math.DivRem(a[i], i + 1), Math.DivRem((ulong)a[i], 10UL + (uint)i),
            Math.DivRem(a[i], 7L, out long rest) * rest));
        return o;
    });

    [Theory, EachDevice]
    public void BigMulKeepsTheUpperHalf(Device device) => device.MatchesClr(run =>
    {
        (long[] a, long[] b) = Pairs(EdgeLongs);
        var o = new (long, ulong, long, long, ulong, ulong, Int128)[a.Length];
        run.For(o.Length, i => o[i] = (Math.BigMul((int)a[i], (int)b[i]), Math.BigMul((uint)a[i], (uint)b[i]),
            Math.BigMul(a[i], b[i], out long low), low, Math.BigMul((ulong)a[i], (ulong)b[i], out ulong unsignedLow),
            unsignedLow, Math.BigMul(a[i], b[i])));
        return o;
    });

    // .NET leaves the precision of an estimate to the hardware; x86 promises 11 bits.
    [Theory, EachDevice]
    public void EstimatesAreClose(Device device)
    {
        float[] x = Floats(N, 4, 0.01, 1000);
        var products = new double[N, 4];
        device.For(N, i =>
        {
            products[i, 0] = Math.ReciprocalEstimate(x[i]) * x[i];
            products[i, 1] = MathF.ReciprocalEstimate(x[i]) * x[i];
            products[i, 2] = Math.ReciprocalSqrtEstimate(x[i]) * Math.Sqrt(x[i]);
            products[i, 3] = MathF.ReciprocalSqrtEstimate(x[i]) * Math.Sqrt(x[i]);
        });
        Assert.All(products.Cast<double>(), product => Assert.Equal(1, product, tolerance: 1.0 / 2048));
    }
}
