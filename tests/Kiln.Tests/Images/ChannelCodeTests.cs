using System.Numerics;

namespace Kiln.Tests.Images;

/// <summary>What the compiler does for the bytes, halves and channels that pixels are made of, in any kernel.</summary>
public class ChannelCodeTests
{
    private static ReadOnlySpan<short> Steps => [-300, 5, 77, 32767, -1, 0, 256, 9];

    [Theory, EachDevice]
    public void FunctionsOfOneByteKeepTheirResults(Device device) => device.MatchesClr(run =>
    {
        var results = new (byte, byte, sbyte, int, short, Half, float)[256];
        byte[] bytes = Make(256, i => (byte)(i * 5));
        run.For(results.Length, i =>
        {
            byte b = bytes[i];
            float linear = new Gray8Srgb(b).ToVector4().X;
            results[i] = ((byte)(b / 255f * 255 + 0.5f), (byte)(b * 1.002f), (sbyte)((sbyte)b * 1.001f),
                (int)(b + 0.25f), (short)(Steps[b & 7] / (b - 3f)), (Half)linear, linear * bytes[255 - i]);
        });
        return results;
    });

    [Theory, EachDevice]
    public void HalvesWorkInArithmeticBranchesAndLoops(Device device) => device.MatchesClr(run =>
    {
        Half[] halves = [.. EdgeFloats.Select(value => (Half)value), Half.Epsilon, Half.MaxValue,
            .. Ints(N, 1).Select(bits => BitConverter.Int16BitsToHalf((short)bits))];
        var results = new (Half Sum, Half Quotient, Half Root, Half Whole, bool IsLess, int Truncated, double Wide)[N];
        run.For(N, i =>
        {
            Half a = halves[i], b = halves[i * 31 % halves.Length], sum = a;
            for (int k = 0; k < i % 5; k++)
                sum = sum * (Half)0.3f + halves[i + k];
            if ((float)a > 1)
                results[i].Quotient = a / b;
            results[i] = (sum, results[i].Quotient, Half.Sqrt(Half.Abs(b)), (Half)(i * 499),
                (float)a < (float)b, (int)a, (float)b);
        });
        return results;
    });

    // The channels stay in memory's order as far as they are treated alike.
    [Theory, EachDevice]
    public void SumsOfChannelsKeepTheirPlaces(Device device) => device.MatchesClr(run =>
    {
        float[] values = Floats(4 * N, 1, -1, 1);
        Vector4[] colors = Make(N, i => new Vector4(values.AsSpan(4 * i)));
        Vector4[] sums = new Vector4[N], turned = new Vector4[N];
        var products = new float[N];
        int taps = 5;
        run.For(N, i =>
        {
            Vector4 sum = new(values[i], 1, 2, i), swapping = colors[i];
            for (int k = 0; k < taps; k++)
            {
                Vector4 color = colors[Math.Clamp(i + k - 2, 0, N - 1)];
                sum += values[k] * color * new Vector4(1, 2, 3, 4);
                swapping = new Vector4(swapping.Y, swapping.X, swapping.W, swapping.Z) - color;
            }
            (sums[i], turned[i], products[i]) = (-sum, swapping, sum.X * sum.W);
        });
        return (sums, turned, products);
    });
}
