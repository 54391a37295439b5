namespace Kiln.Launching;

/// <summary>The indices of a launch.</summary>
internal readonly record struct Extent(long Width, long Height, long Depth, int Rank, bool IsLong = false)
{
    public const string IndexKey = "Kiln.Index";

    /// <summary>Zeros in a launch without groups. Otherwise the extent is a multiple of it, and counts items.</summary>
    public (int X, int Y, int Z) GroupSize { get; private init; }

    public bool HasGroups => GroupSize.X != 0;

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

    public static Extent OfGroups(
        Device device, (int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, int rank)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(Math.Min(groups.X, Math.Min(groups.Y, groups.Z)), nameof(groups));
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(
            Math.Min(groupSize.X, Math.Min(groupSize.Y, groupSize.Z)), nameof(groupSize));
        int most = device.Info.MaxGroupSize;
        if (Math.BigMul((long)groupSize.X * groupSize.Y, groupSize.Z) is var items && items > most)
        {
            throw new ArgumentOutOfRangeException(
                nameof(groupSize), $"A group on {device.Id} has at most {most} items, not {items}.");
        }

        int Items(int count, int size) => (long)count * size <= int.MaxValue ? count * size :
            throw new ArgumentOutOfRangeException(
                nameof(groups), $"A launch has at most {int.MaxValue} items along an axis, not {(long)count * size}.");
        return Of(Items(groups.X, groupSize.X), Items(groups.Y, groupSize.Y), Items(groups.Z, groupSize.Z)) with
        {
            Rank = rank,
            GroupSize = groupSize,
        };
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
