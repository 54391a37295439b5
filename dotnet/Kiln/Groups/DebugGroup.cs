using Kiln.Launching;

namespace Kiln.Groups;

/// <summary>The Debug device's groups: <see cref="GroupPrimitives"/> for the item that this thread runs.</summary>
internal static class DebugGroup
{
    public const int MaxGroupSize = 1024, MaxSharedBytes = 256 * 1024, SubgroupSize = 32;

    private static NotSupportedException Missing => new("The debug device cannot run groups.");

    /// <summary>Runs an Action of <see cref="Group"/>, <see cref="Group2D"/> or <see cref="Group3D"/>.</summary>
    public static void Run(in Extent extent, Delegate body) => throw Missing;

    public static int LocalIndex(int axis) => throw Missing;

    public static int GroupIndex(int axis) => throw Missing;

    public static int GroupCount(int axis) => throw Missing;

    public static int GroupSize(int axis) => throw Missing;

    public static void Barrier() => throw Missing;

    public static void SubgroupBarrier() => throw Missing;

    public static uint Shuffle(uint word, int lane) => throw Missing;

    public static uint Ballot(bool vote) => throw Missing;

    public static int NewShared<T>(int length) where T : unmanaged => throw Missing;

    public static int SharedLength<T>(int array) where T : unmanaged => throw Missing;

    public static ref T SharedElement<T>(int array, int index) where T : unmanaged => throw Missing;

    public static ref T SharedStart<T>(int array) where T : unmanaged => throw Missing;
}
