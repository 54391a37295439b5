using System.Runtime.CompilerServices;

namespace Kiln.Queries;

/// <summary>
/// How the items that share a tile are arranged. This is all that a query's kernels know of the device.
/// </summary>
internal interface IShape
{
    static abstract bool IsSubgroup { get; }

    /// <summary>
    /// The loads that an item makes before it uses one, so that their latencies overlap. At most four.
    /// </summary>
    static abstract int Loads { get; }
}

/// <summary>One item of a loop has the tile to itself.</summary>
internal readonly struct Alone : IShape
{
    public static bool IsSubgroup => false;

    public static int Loads => 1;
}

internal readonly struct SimdLanes : IShape
{
    public static bool IsSubgroup => true;

    public static int Loads => 1;
}

internal readonly struct Warp : IShape
{
    public static bool IsSubgroup => true;

    public static int Loads => 4;
}

[InlineArray(4)]
internal struct Four<T>
{
    private T first;
}

/// <summary>
/// The items that share a tile. Each method is collective, and combines only the lanes that are active.
/// </summary>
internal static class Lanes<TShape> where TShape : IShape
{
    public static int Count => TShape.IsSubgroup ? default(Subgroup).Size : 1;

    public static int Index => TShape.IsSubgroup ? default(Subgroup).LaneIndex : 0;

    /// <summary>How many neighbouring elements a lane takes at once, which a GPU then loads or stores as one.</summary>
    public static int RunOf<T>() => Unsafe.SizeOf<T>() <= 2 * sizeof(long) ? TShape.Loads : 1;

    public static uint Ballot(bool vote) => TShape.IsSubgroup ? default(Subgroup).Ballot(vote) : vote ? 1u : 0u;

    public static T Shuffle<T>(T value, int lane) where T : unmanaged =>
        TShape.IsSubgroup ? default(Subgroup).Shuffle(value, lane) : value;

    /// <summary>Only lane 0 gets the result.</summary>
    public static T Reduce<T, TOperation>(T value, TOperation operation, int active)
        where T : unmanaged where TOperation : struct, IOperation<T> =>
        TShape.IsSubgroup
            ? default(Subgroup).ReduceToFirst(value, (a, b) => operation.Combine(a, b), Count, active)
            : value;

    public static T Scan<T, TOperation>(T value, TOperation operation, int active)
        where T : unmanaged where TOperation : struct, IOperation<T> =>
        TShape.IsSubgroup ? default(Subgroup).Scan(value, (a, b) => operation.Combine(a, b), Count, active) : value;
}
