using System.Runtime.CompilerServices;
using Kiln.Interop;

namespace Kiln;

/// <summary>The elements of a device array of any rank, in the order in which they lie in memory.</summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public abstract unsafe class DeviceMemory<T> : DeviceMemory, IQuery<T> where T : unmanaged
{
    private const uint IntIndices = 1u << 31;

    /// <summary>How many elements an int can index, so that kernels check in 32 bits.</summary>
    private protected readonly uint limit;

    private protected DeviceMemory(Device device, Int128 length)
        : this(device, Allocation.OnDevice(device, length * sizeof(T)), (long)length)
    {
    }

    private protected DeviceMemory(Device device, Allocation allocation, long length)
        : base(device, allocation, length * sizeof(T)) => (LongLength, limit) = (length, LimitOf(length));

    private protected DeviceMemory(DeviceMemory<T> whole, long start, long length)
        : base(whole, start * sizeof(T), length * sizeof(T)) => (LongLength, limit) = (length, LimitOf(length));

    private protected DeviceMemory(DeviceMemory<byte> bytes, int length, long byteOffset)
        : base(bytes, byteOffset, (long)length * sizeof(T)) => (LongLength, limit) = (length, LimitOf(length));

    /// <summary>The number of elements.</summary>
    /// <exception cref="OverflowException">There are more than <see cref="int.MaxValue"/>.</exception>
    public int Length => (int)limit >= 0
        ? (int)limit
        : throw new OverflowException("The array has more than int.MaxValue elements. Use LongLength.");

    /// <summary>The number of elements.</summary>
    public long LongLength { get; }

    /// <summary>What kernels count on, since every slice of an allocated array has it.</summary>
    internal static int Alignment => Math.Min(sizeof(T) & -sizeof(T), 16);

    private protected ref T First => ref Unsafe.As<byte, T>(ref KernelData());

    /// <summary>Sets all elements to those of <paramref name="source"/>.</summary>
    /// <exception cref="ArgumentException">The lengths differ.</exception>
    public void CopyFrom(ReadOnlySpan<T> source)
    {
        CheckLengths(source.Length, LongLength);
        using Lease destination = Hold(Device);
        fixed (T* address = source)
            Copy(HostRegion(address, source.Length), destination.Region);
    }

    /// <inheritdoc cref="CopyFrom(ReadOnlySpan{T})"/>
    public void CopyFrom(HostArray<T> source) => Copy(HostArray<T>.StorageOf(source), this);

    /// <summary>Sets all elements to those of an array of the same device, which may overlap this one.</summary>
    /// <exception cref="ArgumentException">The lengths or the devices differ.</exception>
    public void CopyFrom(DeviceMemory<T> source) => Copy(source, this);

    /// <summary>Copies all elements to <paramref name="destination"/>.</summary>
    /// <exception cref="ArgumentException">The lengths differ.</exception>
    public void CopyTo(Span<T> destination)
    {
        CheckLengths(LongLength, destination.Length);
        using Lease source = Hold(Device);
        fixed (T* address = destination)
            Copy(source.Region, HostRegion(address, destination.Length));
    }

    /// <inheritdoc cref="CopyTo(Span{T})"/>
    public void CopyTo(HostArray<T> destination) => Copy(this, HostArray<T>.StorageOf(destination));

    /// <summary>Copies all elements to an array of the same device, which may overlap this one.</summary>
    /// <exception cref="ArgumentException">The lengths or the devices differ.</exception>
    public void CopyTo(DeviceMemory<T> destination) => Copy(this, destination);

    /// <summary>Copies all elements to a new array.</summary>
    /// <exception cref="InvalidOperationException">There are more than a .NET array can hold.</exception>
    public T[] ToArray()
    {
        ThrowIfDisposed();
        if (LongLength > Array.MaxLength)
            throw new InvalidOperationException($"A .NET array cannot hold {LongLength:N0} elements. Copy slices.");
        T[] elements = GC.AllocateUninitializedArray<T>((int)LongLength);
        CopyTo(elements);
        return elements;
    }

    /// <inheritdoc/>
    public Query<T> AsQuery() => Device.Query(this);

    internal static NativeRegion HostRegion(T* address, int length) =>
        new((nint)address, (ulong)length * (ulong)sizeof(T), Buffer: 0);

    internal static void CheckLengths(long source, long destination)
    {
        if (source != destination)
        {
            throw new ArgumentException(
                $"The lengths differ: the source has {source} elements and the destination has {destination}. " +
                "Slice the longer one.");
        }
    }

    internal static void CheckCopy(DeviceMemory<T> source, DeviceMemory<T> destination)
    {
        ArgumentNullException.ThrowIfNull(source);
        ArgumentNullException.ThrowIfNull(destination);
        CheckLengths(source.LongLength, destination.LongLength);
    }

    private static uint LimitOf(long length) => (uint)Math.Min(length, IntIndices);

    private void Copy(DeviceMemory<T> source, DeviceMemory<T> destination)
    {
        CheckCopy(source, destination);
        using Lease from = source.Hold(Device), to = destination.Hold(Device);
        Copy(from.Region, to.Region);
    }
}
