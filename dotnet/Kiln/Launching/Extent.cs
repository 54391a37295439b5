namespace Kiln.Launching;

/// <summary>The indices of a launch.</summary>
internal readonly record struct Extent(long Width, long Height, long Depth, int Rank, bool IsLong = false)
{
    public const string IndexKey = "Kiln.Index";

    public bool IsEmpty => Width == 0 || Height == 0 || Depth == 0;

    public static Extent Of(int count) => Of((long)count) with { IsLong = false };

    public static Extent Of(long count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        return new Extent(count, 1, 1, Rank: 1, IsLong: true);
    }

    public static Extent Of(int width, int height) => Of(width, height, 1) with { Rank = 2 };

    public static Extent Of(int width, int height, int depth)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(width);
        ArgumentOutOfRangeException.ThrowIfNegative(height);
        ArgumentOutOfRangeException.ThrowIfNegative(depth);
        if (Math.BigMul((long)width * height, depth) > long.MaxValue)
            throw new ArgumentOutOfRangeException(nameof(depth), depth, "A launch has fewer than 2^63 items.");
        return new Extent(width, height, depth, Rank: 3);
    }

    /// <summary>One item's index, as an exception's data shows it.</summary>
    public object Index(long x, long y, long z) => Rank switch
    {
        1 when IsLong => x,
        1 => (int)x,
        2 => ((int)x, (int)y),
        _ => (object)((int)x, (int)y, (int)z),
    };
}
