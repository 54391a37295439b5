using System.Numerics;

namespace Kiln.Tests.Library;

public class TranscendentalTests
{
    private static readonly Transcendental[] Functions = Enum.GetValues<Transcendental>();

    public static IEnumerable<TheoryDataRow<Device, Transcendental>> EachDeviceAndFunction =>
        from device in EachDeviceAttribute.Devices
        from function in Functions
        select new TheoryDataRow<Device, Transcendental>(device, function) { Label = $"{device.Id}, {function}" };

    [Theory, MemberData(nameof(EachDeviceAndFunction), DisableDiscoveryEnumeration = true)]
    public void DoublesAreWithinTheBound(Device device, Transcendental function)
    {
        (double[] x, double[] y) = Arguments<double>(function, Bits(30, 1).Select(BitConverter.UInt64BitsToDouble));
        var actual = new double[x.Length];
        device.For(x.Length, i => actual[i] = function.Of(x[i], y[i]));
        AssertWithinBound(device, function, x, y, Make(x.Length, i => function.Of(x[i], y[i])), actual);
    }

    [Theory, MemberData(nameof(EachDeviceAndFunction), DisableDiscoveryEnumeration = true)]
    public void FloatsAreWithinTheBound(Device device, Transcendental function)
    {
        (float[] x, float[] y) = Arguments(function, Ints(30, 2).Select(BitConverter.Int32BitsToSingle));
        var actual = new float[x.Length];
        device.For(x.Length, i => actual[i] = function.Of(x[i], y[i]));
        AssertWithinBound(device, function, x, y, Make(x.Length, i => function.Of(x[i], y[i])), actual);
    }

    // Libraries take a slower path when any lane has a huge argument, which must not change the other lanes.
    [Theory, EachDevice]
    public void AResultDependsOnNeitherLaneNorNeighboursNorLaunchSize(Device device)
    {
        double[] x = Make(4 * Functions.Length, k => k % 4 == 3 ? 1e22 / k : 0.37 + 0.9 * (k % 4) + k / 999.0);
        (double, float)[] Evaluate(Device on, int first, int count, int step)
        {
            var results = new (double, float)[x.Length];
            on.For(count, i =>
            {
                int k = (first + i * step) % x.Length;
                var function = (Transcendental)(k / 4);
                results[k] = (function.Of(x[k], 1.7), function.Of((float)x[k], 1.7f));
            });
            return results;
        }

        (double, float)[] together = Evaluate(device, 0, x.Length, 1);
        Difference.AssertNone(together, Evaluate(device, 3, x.Length, 5), "shuffled");
        Difference.AssertNone(together, Make(x.Length, k => Evaluate(device, k, 1, 1)[k]), "alone");
        Device scalar = device.With(new KernelOptions { VectorWidth = 1 });
        Difference.AssertNone(together, Evaluate(scalar, 0, x.Length, 1), "scalar");
    }

    [Theory, EachDevice]
    public void AResultIsTheSameWhenAllItemsShareTheArgument(Device device)
    {
        foreach (double shared in Doubles(20, 3, 0.1, 30))
        {
            double[] own = Make(9, _ => shared);
            var differences = new double[9];
            device.For(9, i => differences[i] =
                Math.Abs(Math.Sin(shared) - Math.Sin(own[i])) + Math.Abs(Math.Pow(shared, 2.3) - Math.Pow(own[i], 2.3))
                + Math.Abs(MathF.Exp((float)shared) - MathF.Exp((float)own[i])));
            Assert.Equal(new double[9], differences);
        }
    }

    [Theory, EachDevice]
    public void ALogarithmTakesAnyBase(Device device)
    {
        (double[] x, double[] bases) = Pairs([0, 0.3, 1, 2, 1000, -1, double.PositiveInfinity, double.NaN]);
        var o = new (double Double, float Float)[x.Length];
        device.For(o.Length, i => o[i] = (Math.Log(x[i], bases[i]), MathF.Log((float)x[i], (float)bases[i])));
        for (int i = 0; i < o.Length; i++)
        {
            Assert.Equal(Math.Log(x[i], bases[i]), o[i].Double, tolerance: 1e-13);
            Assert.Equal(MathF.Log((float)x[i], (float)bases[i]), o[i].Float, tolerance: 1e-4f);
        }
    }

    private static (T[] X, T[] Y) Arguments<T>(Transcendental function, IEnumerable<T> ofAnyMagnitude)
        where T : IFloatingPointIeee754<T>, IMinMaxValue<T>
    {
        static IEnumerable<T> WithBothSigns(params double[] values) =>
            values.Select(T.CreateTruncating).SelectMany(value => new[] { value, -value });

        double least = double.CreateTruncating(T.Epsilon), greatest = double.CreateTruncating(T.MaxValue);
        double afterOne = double.CreateTruncating(T.BitIncrement(T.One)), overflow = Math.Log(greatest);
        T[] special = [T.NaN, .. WithBothSigns(0, 0.5, 1, 2, 3, least, greatest, double.PositiveInfinity)];
        T[] ordinary =
        [
            .. WithBothSigns(afterOne, 2 - afterOne, least * 12345, 1e-9, 10, 1000, 1e15, Math.PI / 2, Math.PI, 355),
            .. WithBothSigns(overflow - 0.01, overflow + 0.5, overflow + 1, overflow + 9, Math.Log(least) + 1),
            .. WithBothSigns(Math.Sqrt(greatest) * 4, 105615.5, 6381956970095103 * Math.ScaleB(1, 797)),
            .. Doubles(30, 4, -1, 1).Concat(Doubles(30, 5, -3, 30)).Select(T.CreateTruncating),
            .. ofAnyMagnitude,
        ];
        if (function is not (Transcendental.Atan2 or Transcendental.Pow))
            return ([.. special, .. ordinary], Make(special.Length + ordinary.Length, _ => T.One));

        (T[] left, T[] right) = Pairs(special);
        IEnumerable<double> seconds = Doubles(ordinary.Length, 6, -20, 20).Select((y, i) => i % 3 == 0 ? (int)y : y);
        return ([.. left, .. ordinary], [.. right, .. seconds.Select(T.CreateTruncating)]);
    }

    private static void AssertWithinBound<T>(Device device, Transcendental function, T[] x, T[] y, T[] clr, T[] actual)
        where T : IFloatingPointIeee754<T>
    {
        static bool IsSpecial(T value) => T.IsZero(value) || !T.IsFinite(value);

        double bound = device.Id == Device.Cpu.Id ? 1 : 3;
        Assert.All(Enumerable.Range(0, x.Length), i =>
        {
            string call = $"{function}({x[i]}, {y[i]})";
            if (IsSpecial(x[i]) || IsSpecial(y[i]) || !T.IsFinite(clr[i]) || !T.IsFinite(actual[i]))
            {
                Difference.AssertNone(clr[i], actual[i], call);
                return;
            }
            Real exact = function.Exactly(double.CreateTruncating(x[i]), double.CreateTruncating(y[i]));
            double error = UlpsBetween(exact, actual[i]);
            Assert.True(error <= bound, $"{call} is {actual[i]}, which is {error:F2} ULP from {(double)exact}.");
            Assert.True(T.IsNegative(clr[i]) == T.IsNegative(actual[i]), $"{call} is {actual[i]}, not {clr[i]}.");
        });
    }

    private static double UlpsBetween<T>(Real exact, T actual) where T : IFloatingPointIeee754<T>
    {
        int lastPlace = Math.Max(exact.Exponent + 1 - T.One.GetSignificandBitLength(), T.ILogB(T.Epsilon));
        return (double)(Real.Abs(exact - double.CreateTruncating(actual)) << -lastPlace);
    }
}
