namespace Kiln.Tests.Queries;

public static class QueryInputs
{
    /// <summary>Round the ends of a subgroup, a row, a group, a tile, and a node of the tree of tiles.</summary>
    public static int[] Sizes { get; } =
        [1, 2, 31, 32, 33, 127, 128, 129, 255, 257, 1023, 1025, 8191, 8193, 16_385, 33_001];

    /// <summary>For kernels whose tiles other tests have tried.</summary>
    public static int[] FewSizes { get; } = [1, 33, 1100];

    public static Affine[] Affines(int count) =>
        Array.ConvertAll(Bits(count, seed: count), bits => new Affine((int)bits | 1, (int)(bits >> 32)));

    public static T[] Running<T>(this IEnumerable<T> elements, Func<T, T, T> combine)
    {
        T[] totals = [.. elements];
        for (int i = 1; i < totals.Length; i++)
            totals[i] = combine(totals[i - 1], totals[i]);
        return totals;
    }

    /// <summary>Much quicker than <c>Assert.Equal</c> on long arrays.</summary>
    public static void AssertSame<T>(T[] expected, T[] actual)
    {
        int same = expected.AsSpan().CommonPrefixLength(actual);
        Assert.True(same == expected.Length && same == actual.Length,
            $"{expected.Length} elements were expected and {actual.Length} came; the first {same} agree.");
    }
}

/// <summary>A function whose composition is associative, and shows any change of order.</summary>
public readonly record struct Affine(int Scale, int Shift)
{
    public static Affine Compose(Affine first, Affine second) =>
        new(first.Scale * second.Scale, first.Shift * second.Scale + second.Shift);
}
