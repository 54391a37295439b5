using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>
/// An array that stays on a device. A kernel captures it and indexes it; the host copies to and from it.
/// </summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed class DeviceArray<T> : DeviceMemory<T> where T : unmanaged
{
    internal DeviceArray(Device device, long length) : base(device, length)
    {
    }

    internal DeviceArray(Device device, Allocation allocation, long length) : base(device, allocation, length)
    {
    }

    internal DeviceArray(DeviceMemory<T> whole, long start, long length) : base(whole, start, length)
    {
    }

    internal DeviceArray(DeviceMemory<byte> bytes, int length, long byteOffset) : base(bytes, length, byteOffset)
    {
    }

    /// <summary>An element, inside a kernel.</summary>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public ref T this[int index]
    {
        get
        {
            ref T first = ref First;
            CheckIndex((uint)index, limit);
            return ref Unsafe.Add(ref first, index);
        }
    }

    /// <inheritdoc cref="this[int]"/>
    public ref T this[long index]
    {
        get
        {
            ref T first = ref First;
            CheckIndex((ulong)index, (ulong)LongLength);
            return ref Unsafe.Add(ref first, (nint)index);
        }
    }

    /// <summary>All elements as a span, inside a kernel.</summary>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public Span<T> AsSpan() => MemoryMarshal.CreateSpan(ref First, Length);

    /// <summary>A view of the elements from <paramref name="start"/> on. Nothing is copied.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The view does not lie within the array.</exception>
    public DeviceArray<T> Slice(long start) => Slice(start, LongLength - start);

    /// <summary>
    /// A view of <paramref name="length"/> elements from <paramref name="start"/> on. Nothing is copied.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The view does not lie within the array.</exception>
    public DeviceArray<T> Slice(long start, long length)
    {
        Shape.CheckSlice(start, length, LongLength);
        return new(this, start, length);
    }

    /// <summary>A view of the same elements as rows of <paramref name="width"/>.</summary>
    /// <exception cref="ArgumentException">The shape has another number of elements.</exception>
    public DeviceArray2D<T> Reshape(int width, int height)
    {
        Shape.CheckHolds(LongLength, width, height);
        return new(this, 0, width, height);
    }

    /// <summary>A view of the same elements as planes of rows of <paramref name="width"/>.</summary>
    /// <exception cref="ArgumentException">The shape has another number of elements.</exception>
    public DeviceArray3D<T> Reshape(int width, int height, int depth)
    {
        Shape.CheckHolds(LongLength, width, height, depth);
        return new(this, 0, width, height, depth);
    }
}
