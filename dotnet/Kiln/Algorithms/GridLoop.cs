using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>Shares an array of any length among the items of a launch of groups.</summary>
internal static class GridLoop
{
    /// <summary>A GPU needs several loads in flight for each item to reach its bandwidth.</summary>
    private const int Batch = 8, GroupsPerUnit = 8;

    /// <summary>Enough groups to fill the device, unless there are too few elements.</summary>
    public static int GroupsFor<T>(DeviceArray<T> array, int groupSize) where T : unmanaged =>
        Math.Min(
            Tuning.DivideUp(array.Length, Batch * groupSize), GroupsPerUnit * array.Device.Capabilities.ComputeUnits);

    public static void ForEach<T>(Group g, DeviceArray<T> array, Action<T> visit) where T : unmanaged
    {
        long step = (long)g.Count * g.Size, i = g.GlobalIndex;
        for (; Unsafe.SizeOf<T>() <= sizeof(long) && i + (Batch - 1) * step < array.LongLength; i += Batch * step)
        {
            var loaded = default(Elements<T>);
            for (int k = 0; k < Batch; k++)
                loaded[k] = array[i + k * step];
            for (int k = 0; k < Batch; k++)
                visit(loaded[k]);
        }
        for (; i < array.LongLength; i += step)
            visit(array[i]);
    }

    [InlineArray(Batch)]
    private struct Elements<T>
    {
        private T first;
    }
}
