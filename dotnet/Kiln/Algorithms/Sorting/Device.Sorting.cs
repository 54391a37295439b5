using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Kiln.Algorithms;
using Kiln.Precompiled;

namespace Kiln;

public sealed unsafe partial class Device
{
    /// <summary>Sorts an ordinary array or span on this device, and keeps equal elements in their order.</summary>
    /// <inheritdoc cref="SortExtensions.Sort{T}(DeviceArray{T}, IComparer{T})" path="/exception"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Sort<T>(Span<T> array, IComparer<T>? comparer = null) where T : unmanaged =>
        Update(array, resident => resident.Sort(comparer));

    /// <inheritdoc cref="Sort{T}(Span{T}, IComparer{T})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Sort<T>(T[] array, IComparer<T>? comparer = null) where T : unmanaged => Sort(SpanOf(array), comparer);

    /// <inheritdoc cref="Sort{T}(Span{T}, IComparer{T})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Sort<T>(Span<T> array, Comparison<T> comparison) where T : unmanaged =>
        Update(array, resident => resident.Sort(comparison));

    /// <inheritdoc cref="Sort{T}(Span{T}, IComparer{T})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Sort<T>(T[] array, Comparison<T> comparison) where T : unmanaged => Sort(SpanOf(array), comparison);

    /// <inheritdoc cref="SortExtensions.Sort{TKey, TValue}(DeviceArray{TKey}, DeviceArray{TValue}, IComparer{TKey})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Sort<TKey, TValue>(Span<TKey> keys, Span<TValue> values, IComparer<TKey>? comparer = null)
        where TKey : unmanaged
        where TValue : unmanaged
    {
        SortExtensions.CheckPairs(keys.Length, values.Length);
        fixed (TKey* firstKey = keys)
        fixed (TValue* firstValue = values)
        {
            if (firstKey < firstValue + values.Length && firstValue < firstKey + keys.Length)
                throw Operands.Overlap(nameof(keys), nameof(values));
            using var residentKeys = new Borrowed<TKey>(this, firstKey, keys.Length);
            using var residentValues = new Borrowed<TValue>(this, firstValue, values.Length);
            residentKeys.Array.Sort(residentValues.Array, comparer);
            residentKeys.WriteBack();
            residentValues.WriteBack();
        }
    }

    /// <inheritdoc cref="Sort{TKey, TValue}(Span{TKey}, Span{TValue}, IComparer{TKey})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Sort<TKey, TValue>(TKey[] keys, TValue[] values, IComparer<TKey>? comparer = null)
        where TKey : unmanaged
        where TValue : unmanaged => Sort(SpanOf(keys), SpanOf(values), comparer);

    /// <inheritdoc cref="SortExtensions.SortBy"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void SortBy<T, TKey>(Span<T> array, Func<T, TKey> keySelector, IComparer<TKey>? comparer = null)
        where T : unmanaged
        where TKey : unmanaged => Update(array, resident => resident.SortBy(keySelector, comparer));

    /// <inheritdoc cref="SortExtensions.SortBy"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void SortBy<T, TKey>(T[] array, Func<T, TKey> keySelector, IComparer<TKey>? comparer = null)
        where T : unmanaged
        where TKey : unmanaged => SortBy(SpanOf(array), keySelector, comparer);

    private static Span<T> SpanOf<T>(T[] array, [CallerArgumentExpression(nameof(array))] string? name = null) =>
        array ?? throw new ArgumentNullException(name);

    private void Update<T>(Span<T> array, Action<DeviceArray<T>> update) where T : unmanaged
    {
        fixed (T* first = array)
        {
            using var resident = new Borrowed<T>(this, first, array.Length);
            update(resident.Array);
            resident.WriteBack();
        }
    }
}
