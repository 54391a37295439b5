using System.Runtime.CompilerServices;
using Kiln.Launching;

namespace Kiln.Groups;

/// <summary>The Debug device's groups: <see cref="GroupPrimitives"/> for the item that this thread runs.</summary>
internal static class DebugGroup
{
    public const int MaxGroupSize = 1024, MaxSharedBytes = 256 * 1024, SubgroupSize = 32;

    [ThreadStatic]
    private static DebugItem? current;

    public static DebugItem Current
    {
        get => current ?? throw new InvalidOperationException("A group can be used only in the body of its launch.");
        set => current = value;
    }

    /// <summary>Runs an Action of <see cref="Group"/>, <see cref="Group2D"/> or <see cref="Group3D"/>.</summary>
    public static void Run(in Extent extent, Delegate body, Schedule schedule, DebugLaunch launch)
    {
        using var turns = new Turns(extent, body, launch, schedule.IsBackward);
        long count = 0;
        foreach (long group in schedule.Units)
            turns.RunGroup(group, isWatched: count++ < schedule.WatchedGroups);
    }

    public static int LocalIndex(int axis) => Current.LocalIndex(axis);

    public static int GroupIndex(int axis) => Current.Turns.Index(axis);

    public static int GroupCount(int axis) => Current.Turns.Count(axis);

    public static int GroupSize(int axis) => Current.Turns.Size(axis);

    public static void Barrier() => Current.Meet(Meeting.Barrier);

    public static void SubgroupBarrier() => Current.Meet(Meeting.SubgroupBarrier);

    public static uint Shuffle(uint word, int lane) => Current.Meet(Meeting.Shuffle, word, lane);

    public static uint Ballot(bool vote) => Current.Meet(Meeting.Vote, vote ? 1u : 0);

    public static int NewShared<T>(int length) where T : unmanaged =>
        Current.Turns.Memory.Allocate(Current, typeof(T), Unsafe.SizeOf<T>(), length);

    public static int SharedLength<T>(int array) where T : unmanaged => Find<T>(array)?.Length ?? 0;

    public static ref T SharedElement<T>(int array, int index) where T : unmanaged
    {
        WatchedArray? found = Find<T>(array);
        // Only the runtime may throw this exception, and its message is that of the other devices.
        if (found == null || (uint)index >= (uint)found.Length)
            return ref Array.Empty<T>()[index];
        return ref Unsafe.As<byte, T>(ref Current.Turns.Touch(Current, found, index));
    }

    public static ref T SharedStart<T>(int array) where T : unmanaged =>
        ref Find<T>(array) is { } found ? ref Unsafe.As<byte, T>(ref found.Expose()) : ref Unsafe.NullRef<T>();

    private static WatchedArray? Find<T>(int array) => current?.Turns.Memory.Find(array, typeof(T));
}
