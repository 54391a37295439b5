namespace Kiln.Groups;

/// <summary>
/// All that a device must provide for groups. The importer replaces each method by an operation of src/ir/group.h,
/// so the bodies run only on the CLR. An axis is the constant 0, 1 or 2.
/// </summary>
internal static class GroupPrimitives
{
    public static int GlobalIndex(int axis) => GroupIndex(axis) * GroupSize(axis) + LocalIndex(axis);

    public static int LocalIndex(int axis) => FailedItem.Current?.LocalIndex(axis) ?? DebugGroup.LocalIndex(axis);

    /// <summary>The item's number in its group, with x the fast axis.</summary>
    public static int FlatLocalIndex() =>
        LocalIndex(0) + GroupSize(0) * (LocalIndex(1) + GroupSize(1) * LocalIndex(2));

    public static int GroupIndex(int axis) => FailedItem.Current?.GroupIndex(axis) ?? DebugGroup.GroupIndex(axis);

    public static int GroupCount(int axis) => FailedItem.Current?.GroupCount(axis) ?? DebugGroup.GroupCount(axis);

    /// <summary>A constant of the kernel; 1 for an axis that the launch lacks.</summary>
    public static int GroupSize(int axis) => FailedItem.Current?.GroupSize(axis) ?? DebugGroup.GroupSize(axis);

    /// <summary>A constant of the device: a power of two up to 32.</summary>
    public static int SubgroupSize() => FailedItem.Current?.SubgroupSize ?? DebugGroup.SubgroupSize;

    public static void Barrier() => DebugGroup.Barrier();

    public static void SubgroupBarrier() => DebugGroup.SubgroupBarrier();

    /// <summary>The word that <paramref name="lane"/> passes. That lane exists.</summary>
    public static uint Shuffle(uint word, int lane) => DebugGroup.Shuffle(word, lane);

    public static uint Ballot(bool vote) => DebugGroup.Ballot(vote);

    /// <summary>The number, never 0, of an array that may hold anything. The length is not negative.</summary>
    public static int NewShared<T>(int length) where T : unmanaged => DebugGroup.NewShared<T>(length);

    /// <summary>Zero for a number that names no array of such elements.</summary>
    public static int SharedLength<T>(int array) where T : unmanaged => DebugGroup.SharedLength<T>(array);

    /// <summary>Checks the index.</summary>
    public static ref T SharedElement<T>(int array, int index) where T : unmanaged =>
        ref DebugGroup.SharedElement<T>(array, index);

    public static ref T SharedStart<T>(int array) where T : unmanaged => ref DebugGroup.SharedStart<T>(array);
}
