using System.Numerics;

namespace Kiln.Tests.Language;

public class FloatingPointTests
{
    [Theory, EachDevice]
    public void MultiplyAndAddRoundSeparately(Device device) => device.MatchesClr(run =>
    {
        float[] x = Floats(N, 1, -9, 9), y = Floats(N, 2, -9, 9);
        double[] u = Doubles(N, 3, -9, 9), v = Doubles(N, 4, -9, 9);
        float a = 1.7f;
        run.For(N, i =>
        {
            y[i] = a * x[i] + y[i];
            v[i] = u[i] * u[i] - v[i] * v[i];
        });
        return (y, v);
    });

    [Theory, EachDevice]
    public void SumsKeepTheirOrder(Device device) => device.MatchesClr(run =>
    {
        float[] terms = Floats(70, 5, -1e4, 1e4), o = new float[37];
        run.For(o.Length, i =>
        {
            float sum = i * 1e7f;
            foreach (float term in terms)
                sum += term;
            o[i] = sum + 1e9f - 1e9f + sum / 3;
        });
        return o;
    });

    [Theory, EachDevice]
    public void OperatorsHandleSpecialValues(Device device)
    {
        OperatorsOn(device, EdgeFloats);
        OperatorsOn(device, EdgeDoubles);
    }

    [Theory, EachDevice]
    public void OperatorsRoundCorrectlyAtEveryMagnitude(Device device)
    {
        OperatorsOn(device, Array.ConvertAll(Ints(12, 6), BitConverter.Int32BitsToSingle));
        OperatorsOn(device, Array.ConvertAll(Bits(12, 7), BitConverter.UInt64BitsToDouble));
    }

    private static void OperatorsOn<T>(Device device, T[] values) where T : IFloatingPointIeee754<T> =>
        device.MatchesClr(run =>
        {
            (T[] a, T[] b) = Pairs(values);
            var o = new (T, T, T, T, T, T, T)[a.Length];
            run.For(o.Length, i =>
                o[i] = (a[i] + b[i], a[i] - b[i], a[i] * b[i], a[i] / b[i], a[i] % b[i], -a[i], T.Sqrt(a[i])));
            return o;
        });

    [Theory, EachDevice]
    public void IdentitiesOfRealNumbersAreNotAssumed(Device device) => device.MatchesClr(run =>
    {
        double[] x = EdgeDoubles;
        var o = new (double, double, double, double, double, double)[x.Length];
        run.For(o.Length, i => o[i] = (x[i] + 0.0, x[i] * 0, x[i] - x[i], x[i] / x[i], 0 - x[i], x[i] / 10));
        return o;
    });

    [Theory, EachDevice]
    public void BranchesOnNaNAreUnordered(Device device) => device.MatchesClr(run =>
    {
        (double[] left, double[] right) = Pairs([0.0, -0.0, 1, -1, double.PositiveInfinity, double.NaN]);
        var o = new int[left.Length];
        run.For(o.Length, i =>
        {
            double a = left[i], b = right[i];
            if (a < b) o[i] |= 1;
            if (!(a >= b)) o[i] |= 2;
            if (a > b) o[i] |= 4;
            if (!(a <= b)) o[i] |= 8;
            if (a == b) o[i] |= 16;
            if (a != b) o[i] |= 32;
            if ((float)a <= (float)b) o[i] |= 64;
            if (!((float)a < (float)b)) o[i] |= 128;
        });
        return o;
    });

    [Theory, EachDevice]
    public void ComparisonsWithNaNAreFalse(Device device) => device.MatchesClr(run =>
    {
        (float[] a, float[] b) = Pairs([0f, -0f, 1, -1, float.NegativeInfinity, float.NaN]);
        var o = new (bool, bool, bool, bool, bool, float)[a.Length];
        run.For(o.Length, i =>
            o[i] = (a[i] < b[i], a[i] <= b[i], a[i] >= b[i], a[i] == b[i], a[i] != b[i], a[i] < b[i] ? a[i] : b[i]));
        return o;
    });

    [Theory, EachDevice]
    public void SubnormalsAreNotFlushed(Device device) => device.MatchesClr(run =>
    {
        float[] x = Floats(N, 8, 1e-36, 1e-35);
        double[] y = Doubles(N, 9, 1e-306, 1e-305);
        run.For(N, i =>
        {
            for (int k = 0; k < i % 41; k++)
                (x[i], y[i]) = (x[i] * 0.61f, y[i] / 2.7);
        });
        return (x, y);
    });

    [Theory, EachDevice]
    public void FloatsNearZeroAreExact(Device device) => device.MatchesClr(run => ComputeNearZero<float, double>(run));

    [Theory, EachDevice]
    public void DoublesNearZeroAreExact(Device device) => device.MatchesClr(run => ComputeNearZero<double, float>(run));

    private static object ComputeNearZero<T, TOther>(Launcher run)
        where T : IFloatingPointIeee754<T> where TOther : IFloatingPointIeee754<TOther>
    {
        double least = double.CreateChecked(T.Epsilon);
        double normal = least / double.CreateChecked(T.BitIncrement(T.One) - T.One);
        double[] magnitudes = [0, least, 3 * least, normal - least, normal, normal * 1.7, normal * 3e7,
            Math.Sqrt(normal) / 3, 1.5 * float.Epsilon, 1e-40, 0.5, 0.7, 1, 3e30, double.PositiveInfinity, double.NaN];
        T[] x = [.. magnitudes.SelectMany(m => new[] { T.CreateChecked(m), T.CreateChecked(-m) })];
        var arithmetic = new (T, T, T, T, T, T)[x.Length * x.Length];
        var others = new (T, T, T, T, TOther, bool, bool, bool)[arithmetic.Length];
        run.For(arithmetic.Length, i =>
        {
            T a = x[i / x.Length], b = x[i % x.Length];
            arithmetic[i] = (a + b, a - b, a * b, a / b, a % b, T.FusedMultiplyAdd(a, b, x[i % 11]));
            others[i] = (T.Sqrt(a), T.Floor(a), T.Ceiling(a), T.Min(a, T.One), TOther.CreateTruncating(a),
                a < b, a == b, a != T.Zero);
        });
        return (arithmetic, others);
    }

    [Theory, EachDevice]
    public void FloatExpressionsRoundToFloatAtEachStep(Device device) => device.MatchesClr(run =>
    {
        float[] x = Floats(N, 10, 1, 2);
        var o = new double[N];
        run.For(N, i => o[i] = x[i] * x[i] / 3f + (double)x[i] * x[i] + (i % 2 == 0 ? x[i] / 7 : 0.1));
        return o;
    });
}
