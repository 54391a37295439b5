namespace Kiln.Tests.Harness;

/// <summary>Repeatable inputs.</summary>
public static class Inputs
{
    /// <summary>The usual launch size: a prime, so that every vector width leaves a tail.</summary>
    public const int N = 139;

    /// <summary>The launch size for items that do much: more than a warp, and also a prime.</summary>
    public const int Few = 37;

    public static int[] EdgeInts =>
        [0, 1, -1, 2, -7, 31, 32, 33, 64, 127, 128, -128, 255, 32768, -65537, 16777217, int.MaxValue, int.MinValue];

    public static long[] EdgeLongs =>
    [
        0, 1, -1, -3, 63, 64, 255, int.MaxValue, int.MinValue, 1L << 31, uint.MaxValue, 1L << 32, (1L << 53) + 1,
        0x4000004000000001, long.MinValue + 0x401, long.MaxValue, long.MinValue,
    ];

    public static double[] EdgeDoubles =>
    [
        0.0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -3.5, 0.49999999999999994, 300.7, -129, 2147483647.5, -2147483649,
        4294967296, 9223372036854775808.0, -1e19, 18446744073709551616.0, double.Epsilon, double.MaxValue,
        double.PositiveInfinity, double.NegativeInfinity, double.NaN,
    ];

    public static float[] EdgeFloats =>
    [
        0f, -0f, 0.5f, -0.5f, 1, -1, 1.5f, 2.5f, -3.5f, 0.49999997f, 300.7f, -129, 8388609, 2147483648f,
        -2147483904f, 4294967296f, 9223372036854775808f, -1e19f, float.Epsilon, float.MaxValue,
        float.PositiveInfinity, float.NegativeInfinity, float.NaN,
    ];

    public static T[] Make<T>(int count, Func<int, T> item) => [.. Enumerable.Range(0, count).Select(item)];

    /// <summary>Every ordered pair of the values, as two columns.</summary>
    public static (T[] Left, T[] Right) Pairs<T>(T[] values) =>
        ([.. values.SelectMany(left => values.Select(_ => left))], [.. values.SelectMany(_ => values)]);

    public static ulong[] Bits(int count, int seed) =>
        Draw(count, seed, random => (ulong)random.NextInt64(long.MinValue, long.MaxValue));

    public static byte[] Bytes(int count, int seed) => Draw(count, seed, random => (byte)random.Next(256));

    public static int[] Ints(int count, int seed, int from = int.MinValue, int below = int.MaxValue) =>
        Draw(count, seed, random => random.Next(from, below));

    public static double[] Doubles(int count, int seed, double from, double below) =>
        Draw(count, seed, random => from + (below - from) * random.NextDouble());

    public static float[] Floats(int count, int seed, double from, double below) =>
        Array.ConvertAll(Doubles(count, seed, from, below), value => (float)value);

    private static T[] Draw<T>(int count, int seed, Func<Random, T> next)
    {
        var random = new Random(seed);
        return Make(count, _ => next(random));
    }
}
