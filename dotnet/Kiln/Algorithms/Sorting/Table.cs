using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>The type of the values where only keys are sorted.</summary>
internal struct NoValue;

/// <summary>Keys on a device, and the values that move with them.</summary>
internal readonly struct Table<TKey, TValue>(DeviceArray<TKey> keys, DeviceArray<TValue>? values) : IDisposable
    where TKey : unmanaged
    where TValue : unmanaged
{
    public static bool HasValues => typeof(TValue) != typeof(NoValue);

    public static int RowBytes => Unsafe.SizeOf<TKey>() + (HasValues ? Unsafe.SizeOf<TValue>() : 0);

    public DeviceArray<TKey> Keys => keys;

    public DeviceArray<TValue> Values => values!;

    public Device Device => keys.Device;

    public int Length => keys.Length;

    /// <summary>Room for as many rows, which may hold anything.</summary>
    public Table<TKey, TValue> NewSpare()
    {
        DeviceArray<TKey> spareKeys = Device.AllocateUninitialized<TKey>(Length);
        try
        {
            return new(spareKeys, HasValues ? Device.AllocateUninitialized<TValue>(Length) : null);
        }
        catch
        {
            spareKeys.Dispose();
            throw;
        }
    }

    public Table<TKey, TValue> Slice(int start, int length) =>
        new(keys.Slice(start, length), values?.Slice(start, length));

    public void CopyTo(Table<TKey, TValue> destination)
    {
        keys.CopyTo(destination.Keys);
        values?.CopyTo(destination.Values);
    }

    public void WaitForQueuedWork()
    {
        keys.WaitForQueuedWork();
        values?.WaitForQueuedWork();
    }

    /// <summary>Part of the table, inside a kernel.</summary>
    public Rows<TKey, TValue> Rows(int start, int end) =>
        new(keys.AsSpan()[start..end], HasValues ? Values.AsSpan()[start..end] : default);

    public void Dispose()
    {
        keys.Dispose();
        values?.Dispose();
    }
}

/// <summary>Rows of a <see cref="Table{TKey, TValue}"/>, as one item sees them.</summary>
internal readonly ref struct Rows<TKey, TValue>(Span<TKey> keys, Span<TValue> values)
    where TKey : unmanaged
    where TValue : unmanaged
{
    public readonly Span<TKey> Keys = keys;
    private readonly Span<TValue> values = values;

    public int Length => Keys.Length;

    public TValue ValueAt(int index) => Table<TKey, TValue>.HasValues ? values[index] : default;

    public Rows<TKey, TValue> Slice(int start, int end) =>
        new(Keys[start..end], Table<TKey, TValue>.HasValues ? values[start..end] : default);

    public void Set(int index, TKey key, TValue value)
    {
        Keys[index] = key;
        if (Table<TKey, TValue>.HasValues)
            values[index] = value;
    }

    /// <summary>Sorts a few rows into <paramref name="result"/>, which may be the same rows.</summary>
    public void InsertInto<TOrder>(Rows<TKey, TValue> result, TOrder order) where TOrder : struct, IOrder<TKey>
    {
        for (int next = 0; next < Length; next++)
        {
            TKey key = Keys[next];
            TValue value = ValueAt(next);
            int hole = next;
            for (; hole > 0 && order.Precedes(key, result.Keys[hole - 1]); hole--)
                result.Set(hole, result.Keys[hole - 1], result.ValueAt(hole - 1));
            result.Set(hole, key, value);
        }
    }
}
