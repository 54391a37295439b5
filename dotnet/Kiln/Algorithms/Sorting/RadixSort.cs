using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>Chooses how to sort by keys that have a <see cref="RadixKey{T}"/>.</summary>
internal static class RadixSort<TKey, TValue> where TKey : unmanaged where TValue : unmanaged
{
    /// <summary>Larger values move only once, after their indices have been sorted.</summary>
    private const int MostCarriedBytes = 8;

    public static void Sort(Table<TKey, TValue> table)
    {
        if (Unsafe.SizeOf<TValue>() > MostCarriedBytes)
            SortIndirectly(table.Keys, table.Values);
        else if (table.Device.HasFewThreads())
            CpuRadixSort<TKey, TValue>.Sort(table);
        else
            GpuRadixSort<TKey, TValue>.Sort(table);
    }

    private static void SortIndirectly(DeviceArray<TKey> keys, DeviceArray<TValue> values)
    {
        Device device = keys.Device.Unchecked();
        using DeviceArray<int> origins = device.AllocateUninitialized<int>(keys.Length);
        using DeviceArray<TValue> unsorted = device.AllocateUninitialized<TValue>(keys.Length);
        device.For(keys.Length, i => (origins[i], unsorted[i]) = (i, values[i]));
        RadixSort<TKey, int>.Sort(new(keys, origins));
        device.For(keys.Length, i => values[i] = unsorted[origins[i]]);
    }
}
