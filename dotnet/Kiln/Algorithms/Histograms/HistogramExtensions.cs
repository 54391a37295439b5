using System.Diagnostics.CodeAnalysis;
using Kiln.Algorithms;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>Counts the elements of a device array by bins. An element whose bin does not exist is left out.</summary>
[RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
public static class HistogramExtensions
{
    /// <summary>Gives the number of elements in each bin.</summary>
    /// <param name="array">The elements.</param>
    /// <param name="bins">The number of bins.</param>
    /// <param name="binOf">Runs on the device, and gives an element's bin.</param>
    /// <exception cref="ArgumentOutOfRangeException"><paramref name="bins"/> is negative.</exception>
    /// <exception cref="ArgumentException">There are more elements than a .NET array can hold.</exception>
    public static int[] Histogram<T>(this DeviceMemory<T> array, int bins, Func<T, int> binOf) where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(bins);
        using DeviceArray<int> counts = Count(array, bins, binOf);
        return counts.ToArray();
    }

    /// <summary>Sets <paramref name="counts"/> to the number of elements in each bin.</summary>
    /// <param name="array">The elements.</param>
    /// <param name="counts">One for each bin. They stay as they were if <paramref name="binOf"/> throws.</param>
    /// <param name="binOf">Runs on the device, and gives an element's bin.</param>
    /// <exception cref="ArgumentException">
    /// The arrays overlap or their devices differ, or there are more elements than a .NET array can hold.
    /// </exception>
    public static void Histogram<T>(this DeviceMemory<T> array, DeviceArray<int> counts, Func<T, int> binOf)
        where T : unmanaged
    {
        Operands.CheckOn(Operands.DeviceOf(array), counts);
        Operands.CheckApart(array, counts);
        using DeviceArray<int> found = Count(array, Operands.LengthOf(counts), binOf);
        found.CopyTo(counts);
    }

    private static DeviceArray<int> Count<T>(DeviceMemory<T> array, int bins, Func<T, int> binOf) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(binOf);
        Device device = Operands.DeviceOf(array);
        var elements = new DeviceArray<T>(array, 0, Operands.LengthOf(array));
        return Operands.Fill(device.Allocate<int>(bins), counts => Histograms.Count(elements, counts, binOf));
    }
}

public sealed unsafe partial class Device
{
    /// <summary>Gives the number of elements of an ordinary array or span in each bin.</summary>
    /// <inheritdoc cref="HistogramExtensions.Histogram{T}(DeviceMemory{T}, int, Func{T, int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public int[] Histogram<T>(ReadOnlySpan<T> array, int bins, Func<T, int> binOf) where T : unmanaged
    {
        fixed (T* first = array)
        {
            using var resident = new Borrowed<T>(this, first, array.Length);
            return resident.Array.Histogram(bins, binOf);
        }
    }

    /// <inheritdoc cref="Histogram{T}(ReadOnlySpan{T}, int, Func{T, int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public int[] Histogram<T>(T[] array, int bins, Func<T, int> binOf) where T : unmanaged =>
        Histogram<T>(SpanOf(array), bins, binOf);
}
