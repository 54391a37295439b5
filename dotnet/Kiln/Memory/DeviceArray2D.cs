using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>A device array of rows without padding: <c>[x, y]</c> is element <c>y * Width + x</c>.</summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed class DeviceArray2D<T> : DeviceMemory<T> where T : unmanaged
{
    internal DeviceArray2D(Device device, int width, int height)
        : base(device, Shape.Count(width, height)) => (Width, Height) = (width, height);

    internal DeviceArray2D(DeviceMemory<T> whole, long start, int width, int height)
        : base(whole, start, (long)width * height) => (Width, Height) = (width, height);

    /// <summary>The length of a row.</summary>
    public int Width { get; }

    /// <summary>The number of rows.</summary>
    public int Height { get; }

    /// <summary>An element, inside a kernel. Each index is checked against its own bound.</summary>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public ref T this[int x, int y]
    {
        get
        {
            ref T first = ref First;
            CheckIndex((uint)x, (uint)Width);
            CheckIndex((uint)y, (uint)Height);
            return ref Unsafe.Add(ref Unsafe.Add(ref first, (nuint)(uint)y * (uint)Width), x);
        }
    }

    /// <summary>A view of <paramref name="length"/> rows from row <paramref name="start"/> on.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The view does not lie within the array.</exception>
    public DeviceArray2D<T> Slice(int start, int length)
    {
        Shape.CheckSlice(start, length, Height);
        return new(this, (long)start * Width, Width, length);
    }

    /// <summary>A view of one row.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such row.</exception>
    public DeviceArray<T> Row(int y)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(y);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(y, Height);
        return new(this, (long)y * Width, Width);
    }

    /// <summary>A view of all elements with one index.</summary>
    public DeviceArray<T> Flatten() => new(this, 0, LongLength);
}
