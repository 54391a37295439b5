using System.Numerics;

namespace Kiln.Tests.Language;

public class ConversionTests
{
    [Theory, EachDevice]
    public void DoublesSaturateToWideIntegers(Device device) => device.MatchesClr(run =>
    {
        double[] x = EdgeDoubles;
        var o = new (int, uint, long, ulong, nint, nuint)[x.Length];
        run.For(o.Length, i => o[i] = ((int)x[i], (uint)x[i], (long)x[i], (ulong)x[i], (nint)x[i], (nuint)x[i]));
        return o;
    });

    [Theory, EachDevice]
    public void FloatsSaturateToWideIntegers(Device device) => device.MatchesClr(run =>
    {
        float[] x = EdgeFloats;
        var o = new (int, uint, long, ulong)[x.Length];
        run.For(o.Length, i => o[i] = ((int)x[i], (uint)x[i], (long)x[i], (ulong)x[i]));
        return o;
    });

    [Theory, EachDevice]
    public void FloatsReachNarrowIntegersThroughInt(Device device) => device.MatchesClr(run =>
    {
        (float[] x, double[] y) = (EdgeFloats, EdgeDoubles);
        var o = new (byte, sbyte, short, ushort, char, byte, short)[x.Length];
        run.For(o.Length, i =>
            o[i] = ((byte)x[i], (sbyte)x[i], (short)x[i], (ushort)x[i], (char)x[i], (byte)y[i], (short)y[i]));
        return o;
    });

    [Theory, EachDevice]
    public void AnIntegerThatWasAFloatStaysRoundedAsADouble(Device device)
    {
        long[] x = [16777217, -16777219, 123456789];
        var o = new (double, double, double)[x.Length];
        device.For(o.Length, i => o[i] = ((float)x[i], (float)(int)x[i], (float)(uint)x[i]));
        Assert.Equal(
            [(16777216, 16777216, 16777216), (-16777220, -16777220, 4278190080), (123456792, 123456792, 123456792)], o);
    }

    [Theory, EachDevice]
    public void IntegersRoundToTheNearestDouble(Device device) => device.MatchesClr(run =>
    {
        long[] x = [.. EdgeLongs, .. Bits(64, 1).Select((bits, i) => (long)bits >> i)];
        var o = new (double, double, double, double, double, double)[x.Length];
        run.For(o.Length, i => o[i] = (x[i], (ulong)x[i], (int)x[i], (uint)x[i], (byte)x[i], (sbyte)x[i]));
        return o;
    });

    // Some of the inputs come out one step lower if they are rounded to double first.
    [Theory, EachDevice]
    public void IntegersRoundToTheNearestFloat(Device device) => device.MatchesClr(run =>
    {
        long[] x = [.. EdgeLongs, long.MinValue + 0x8000000001, .. Bits(64, 2).Select((bits, i) => (long)bits >> i)];
        var o = new (float, float, float, float, float, float)[x.Length];
        run.For(o.Length, i => o[i] = (x[i], (ulong)x[i], (int)x[i], (uint)x[i], (byte)x[i], (char)x[i]));
        return o;
    });

    [Theory, EachDevice]
    public void WideningFollowsTheSignOfTheSource(Device device) => device.MatchesClr(run =>
    {
        int[] x = EdgeInts;
        var o = new (long, long, ulong, ulong, ulong, nuint, nint)[x.Length];
        run.For(o.Length, i =>
            o[i] = (x[i], (uint)x[i], (ulong)x[i], (ulong)(sbyte)x[i], (ushort)x[i], (nuint)x[i], (nint)(uint)x[i]));
        return o;
    });

    [Theory, EachDevice]
    public void DoublesNarrowToFloatsAndBack(Device device) => device.MatchesClr(run =>
    {
        double[] x = [.. EdgeDoubles, 1e-40, 7e-46, 7.1e-46, 3.4028235677973366e38, .. Doubles(20, 3, -1, 1)];
        var o = new (float, double)[x.Length];
        run.For(o.Length, i => o[i] = ((float)x[i], (float)x[i] - x[i]));
        return o;
    });

    [Theory, EachDevice]
    public void GenericConversionsSaturateOrTruncate(Device device)
    {
        Convert<double, byte>(device, EdgeDoubles);
        Convert<float, long>(device, EdgeFloats);
        Convert<long, ushort>(device, EdgeLongs);
        Convert<int, ulong>(device, EdgeInts);
    }

    private static void Convert<TFrom, TTo>(Device device, TFrom[] x)
        where TFrom : INumber<TFrom> where TTo : INumber<TTo> => device.MatchesClr(run =>
    {
        var o = new (TTo, TTo)[x.Length];
        run.For(o.Length, i => o[i] = (TTo.CreateSaturating(x[i]), TTo.CreateTruncating(x[i])));
        return o;
    });

    [Theory, EachDevice]
    public void ConvertRoundsToEven(Device device) => device.MatchesClr(run =>
    {
        var o = new (int, long, byte, int, bool)[N];
        run.For(N, i => o[i] = (System.Convert.ToInt32(i * -0.5), System.Convert.ToInt64(i * 0.25f),
            System.Convert.ToByte(i), System.Convert.ToInt32(i > 9), System.Convert.ToBoolean(i % 3)));
        return o;
    });
}
