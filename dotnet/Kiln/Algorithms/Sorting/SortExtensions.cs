using System.Diagnostics.CodeAnalysis;
using Kiln.Algorithms;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>Stable sorts of device arrays.</summary>
/// <remarks>
/// Primitives, enums and <see cref="Half"/> in their own order take a radix sort, and all else a merge sort. The order
/// is that of <see cref="Array.Sort(Array)"/>: NaN comes first, and the two zeros are equal. Comparers and key
/// selectors run on the device. If one throws, so does the sort, and the elements are as they were.
/// </remarks>
[RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
public static class SortExtensions
{
    /// <summary>Sorts the elements, and keeps equal ones in their order.</summary>
    /// <param name="array">The elements.</param>
    /// <param name="comparer">Their order, or null for their own.</param>
    /// <exception cref="ArgumentException">
    /// The comparer is inconsistent, or there are more elements than a .NET array can hold.
    /// </exception>
    /// <exception cref="InvalidOperationException">There is no comparer, and the keys are not comparable.</exception>
    /// <exception cref="KernelCompileException">The comparer cannot run on the device.</exception>
    /// <exception cref="DeviceException">The device has no room for a copy of the elements.</exception>
    public static void Sort<T>(this DeviceArray<T> array, IComparer<T>? comparer = null) where T : unmanaged =>
        Sort(TableOf(array), comparer);

    /// <summary>Sorts the elements by a comparison, and keeps equal ones in their order.</summary>
    /// <inheritdoc cref="Sort{T}(DeviceArray{T}, IComparer{T})" path="/exception"/>
    public static void Sort<T>(this DeviceArray<T> array, Comparison<T> comparison) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(comparison);
        SortByComparisons(TableOf(array), new ComparisonOrder<T>(comparison));
    }

    /// <summary>Sorts the keys, and moves each value with its key. Equal keys keep their order.</summary>
    /// <exception cref="ArgumentException">The arrays overlap, or their lengths or devices differ.</exception>
    /// <inheritdoc cref="Sort{T}(DeviceArray{T}, IComparer{T})" path="/exception"/>
    public static void Sort<TKey, TValue>(
        this DeviceArray<TKey> keys, DeviceArray<TValue> values, IComparer<TKey>? comparer = null)
        where TKey : unmanaged
        where TValue : unmanaged
    {
        Operands.CheckOn(Operands.DeviceOf(keys), values);
        CheckPairs(Operands.LengthOf(keys), values.LongLength);
        Operands.CheckApart(keys, values);
        Sort(new Table<TKey, TValue>(keys, values), comparer);
    }

    /// <summary>Sorts the elements by a key, which is computed once for each. Equal ones keep their order.</summary>
    /// <inheritdoc cref="Sort{T}(DeviceArray{T}, IComparer{T})" path="/exception"/>
    public static void SortBy<T, TKey>(
        this DeviceArray<T> array, Func<T, TKey> keySelector, IComparer<TKey>? comparer = null)
        where T : unmanaged
        where TKey : unmanaged
    {
        ArgumentNullException.ThrowIfNull(keySelector);
        Device device = Operands.DeviceOf(array);
        using DeviceArray<TKey> keys = device.AllocateUninitialized<TKey>(Operands.LengthOf(array));
        device.For(array.Length, i => keys[i] = keySelector(array[i]));
        Sort(new Table<TKey, T>(keys, array), comparer);
    }

    internal static void CheckPairs(long keys, long values)
    {
        if (keys != values)
            throw new ArgumentException(
                $"The lengths differ: there are {keys} keys and {values} values.", nameof(values));
    }

    private static Table<T, NoValue> TableOf<T>(DeviceArray<T> array) where T : unmanaged
    {
        Operands.DeviceOf(array);
        Operands.LengthOf(array);
        return new(array, null);
    }

    private static void Sort<TKey, TValue>(Table<TKey, TValue> table, IComparer<TKey>? comparer)
        where TKey : unmanaged
        where TValue : unmanaged
    {
        if (table.Length < 2)
            return;
        if (comparer != null && comparer != Comparer<TKey>.Default)
            SortByComparisons(table, new ComparerOrder<TKey>(comparer));
        else if (RadixKey<TKey>.Exists)
            RadixSort<TKey, TValue>.Sort(table);
        else if (default(TKey) is IComparable<TKey> or IComparable)
            SortByComparisons(table, default(DefaultOrder<TKey>));
        else
            throw new InvalidOperationException(
                $"{typeof(TKey).Name} has no order. Implement IComparable<T>, pass a comparer, or use SortBy.");
    }

    private static void SortByComparisons<TKey, TValue, TOrder>(Table<TKey, TValue> table, TOrder order)
        where TKey : unmanaged
        where TValue : unmanaged
        where TOrder : struct, IOrder<TKey>
    {
        if (table.Length > 1)
            MergeSort<TKey, TValue, TOrder>.Sort(table, order);
    }
}
