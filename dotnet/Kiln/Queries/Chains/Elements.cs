using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Interop;

namespace Kiln.Queries;

/// <summary>
/// Device memory as a query's kernels see it: without bounds checks, and with any type of plain value.
/// </summary>
internal sealed unsafe class Elements<T> : DeviceMemory
{
    public Elements(Device device, long length)
        : this(device, Allocation.OnDevice(device, (Int128)length * Unsafe.SizeOf<T>()), length)
    {
    }

    public Elements(Device device, Allocation allocation, long length)
        : base(device, allocation, length * Unsafe.SizeOf<T>()) => Length = length;

    /// <summary>A view of part of <paramref name="whole"/>.</summary>
    public Elements(DeviceMemory whole, long length, long start = 0)
        : base(whole, start * Unsafe.SizeOf<T>(), length * Unsafe.SizeOf<T>()) => Length = length;

    public long Length { get; }

    public ref T this[long index] => ref Unsafe.Add(ref Unsafe.As<byte, T>(ref KernelData()), (nint)index);

    public void CopyTo(Span<T> destination, int count)
    {
        using Lease source = Hold(Device);
        fixed (byte* address = &Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(destination[..count])))
            Copy(First(source.Region, count), First(new NativeRegion((nint)address, 0, Buffer: 0), count));
    }

    public void CopyTo(Elements<T> destination, long count)
    {
        using Lease from = Hold(Device), to = destination.Hold(Device);
        Copy(First(from.Region, count), First(to.Region, count));
    }

    public static NativeRegion First(NativeRegion region, long count) =>
        region with { Bytes = (ulong)(count * Unsafe.SizeOf<T>()) };
}
