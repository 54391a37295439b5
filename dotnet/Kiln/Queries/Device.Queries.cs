using System.Diagnostics.CodeAnalysis;
using Kiln.Precompiled;
using Kiln.Queries;

namespace Kiln;

public sealed partial class Device
{
    /// <summary>The integers from zero to below <paramref name="count"/>, as a query.</summary>
    /// <exception cref="ArgumentOutOfRangeException">
    /// The count is negative, or the last integer would overflow.
    /// </exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public Query<int> Range(int count) => Range(0, count);

    /// <inheritdoc cref="Range(int)"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public Query<long> Range(long count) => Range(0L, count);

    /// <summary><paramref name="count"/> consecutive integers, as a query.</summary>
    /// <inheritdoc cref="Range(int)" path="/exception"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public Query<int> Range(int start, int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, (long)int.MaxValue - start + 1);
        return new GeneratedQuery<int, IntRange>(this, new(start), count);
    }

    /// <inheritdoc cref="Range(int, int)"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public Query<long> Range(long start, long count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, ElementIndex.Limit);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, (Int128)long.MaxValue - start + 1);
        return new GeneratedQuery<long, LongRange>(this, new(start), count);
    }

    /// <summary>The elements of an ordinary array, as a query. A GPU copies them each time that it runs.</summary>
    /// <exception cref="ArgumentNullException"><paramref name="array"/> is null.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public Query<T> Query<T>(T[] array)
    {
        ArgumentNullException.ThrowIfNull(array);
        return new ArrayQuery<T>(this, array);
    }

    /// <summary>The elements of a device array, as a query that is compiled with this device's options.</summary>
    /// <exception cref="ArgumentNullException"><paramref name="array"/> is null.</exception>
    /// <exception cref="ArgumentException">The array belongs to other hardware.</exception>
    /// <exception cref="ObjectDisposedException">The array is disposed.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public Query<T> Query<T>(DeviceMemory<T> array) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(array);
        array.Hold(this).Dispose();
        return new ResidentQuery<T>(this, array, array.LongLength);
    }
}
