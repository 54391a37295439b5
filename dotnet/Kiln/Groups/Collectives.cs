using static Kiln.Groups.GroupPrimitives;

namespace Kiln.Groups;

/// <summary>What the items of a group compute together, for every device and any number of dimensions.</summary>
/// <remarks>
/// Subgroups work in registers and leave one value each in shared memory. In a loop a call reuses its arrays, so each
/// writes its result elsewhere than its inputs, and only after a barrier.
/// </remarks>
internal static class Collectives
{
    public static int ItemCount => GroupSize(0) * GroupSize(1) * GroupSize(2);

    private static Subgroup Lanes => default;

    public static SharedArray<T> Zeroed<T>(int length) where T : unmanaged
    {
        var array = new SharedArray<T>(length);
        // In a loop, other items may still be using the memory.
        Barrier();
        for (int first = 0; first < length; first += ItemCount)
        {
            if (first + FlatLocalIndex() < length)
                array[first + FlatLocalIndex()] = default;
        }
        Barrier();
        return array;
    }

    public static T Broadcast<T>(T value, int source) where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(source);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(source, ItemCount);
        var cell = new SharedArray<T>(1);
        Barrier();
        if (FlatLocalIndex() == source)
            cell[0] = value;
        Barrier();
        return cell[0];
    }

    public static T Reduce<T>(T value, Func<T, T, T> combine) where T : unmanaged
    {
        int count = Lanes.Count, item = FlatLocalIndex();
        SharedArray<T> partials = new(count), result = new(1);
        value = Lanes.ReduceToFirst(value, combine, Math.Min(Lanes.Size, ItemCount), Lanes.LaneCount);
        if (Lanes.LaneIndex == 0)
            partials[Lanes.Index] = value;
        Barrier();

        // Only where subgroups are small are there more partial results than lanes.
        int stride = 1;
        for (; count > stride * Lanes.Size; stride *= 2)
        {
            int left = 2 * stride * item;
            if (left + stride < count)
                partials[left] = combine(partials[left], partials[left + stride]);
            Barrier();
        }
        if (Lanes.Index == 0)
        {
            int left = (count + stride - 1) / stride;
            value = Lanes.ReduceToFirst(item < left ? partials[item * stride] : default, combine, left, left);
            if (item == 0)
                result[0] = value;
        }
        Barrier();
        return result[0];
    }

    public static T InclusiveScan<T>(T value, Func<T, T, T> combine) where T : unmanaged
    {
        value = Lanes.InclusiveScan(value, combine);
        SharedArray<T> totals = ScanSubgroups(value, combine);
        return Lanes.Index == 0 ? value : combine(totals[Lanes.Index - 1], value);
    }

    public static T ExclusiveScan<T>(T value, T seed, Func<T, T, T> combine, out T total) where T : unmanaged
    {
        value = Lanes.InclusiveScan(value, combine);
        T before = Lanes.ShuffleUp(value, 1);
        SharedArray<T> totals = ScanSubgroups(value, combine);
        total = totals[Lanes.Count - 1];
        if (Lanes.Index > 0)
            seed = combine(seed, totals[Lanes.Index - 1]);
        return Lanes.LaneIndex == 0 ? seed : combine(seed, before);
    }

    /// <summary>The inclusive scan of the values of each subgroup's last lane.</summary>
    private static SharedArray<T> ScanSubgroups<T>(T value, Func<T, T, T> combine) where T : unmanaged
    {
        int count = Lanes.Count, item = FlatLocalIndex();
        SharedArray<T> partials = new(count), totals = new(count);
        if (Lanes.LaneIndex == Lanes.LaneCount - 1)
            partials[Lanes.Index] = value;
        Barrier();

        if (Lanes.Index * Lanes.Size < count)
        {
            int here = Math.Min(Lanes.Size, count - Lanes.Index * Lanes.Size);
            value = Lanes.Scan(item < count ? partials[item] : default, combine, Math.Min(Lanes.Size, count), here);
            if (item < count)
                totals[item] = value;
        }
        Barrier();
        for (int step = Lanes.Size; step < count; step *= 2)
        {
            if (item < count && (item & step) != 0)
                totals[item] = combine(totals[(item & -step) - 1], totals[item]);
            Barrier();
        }
        return totals;
    }
}
