using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>
/// A device array of planes without padding: <c>[x, y, z]</c> is element <c>(z * Height + y) * Width + x</c>.
/// </summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed class DeviceArray3D<T> : DeviceMemory<T> where T : unmanaged
{
    internal DeviceArray3D(Device device, int width, int height, int depth)
        : base(device, Shape.Count(width, height, depth)) => (Width, Height, Depth) = (width, height, depth);

    internal DeviceArray3D(DeviceMemory<T> whole, long start, int width, int height, int depth)
        : base(whole, start, (long)width * height * depth) => (Width, Height, Depth) = (width, height, depth);

    /// <summary>The length of a row.</summary>
    public int Width { get; }

    /// <summary>The number of rows in a plane.</summary>
    public int Height { get; }

    /// <summary>The number of planes.</summary>
    public int Depth { get; }

    /// <summary>An element, inside a kernel. Each index is checked against its own bound.</summary>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public ref T this[int x, int y, int z]
    {
        get
        {
            ref T first = ref First;
            CheckIndex((uint)x, (uint)Width);
            CheckIndex((uint)y, (uint)Height);
            CheckIndex((uint)z, (uint)Depth);
            nuint row = (nuint)(uint)z * (uint)Height + (uint)y;
            return ref Unsafe.Add(ref Unsafe.Add(ref first, row * (uint)Width), x);
        }
    }

    /// <summary>A view of <paramref name="length"/> planes from plane <paramref name="start"/> on.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The view does not lie within the array.</exception>
    public DeviceArray3D<T> Slice(int start, int length)
    {
        Shape.CheckSlice(start, length, Depth);
        return new(this, (long)start * Height * Width, Width, Height, length);
    }

    /// <summary>A view of one plane.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such plane.</exception>
    public DeviceArray2D<T> Plane(int z)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(z);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(z, Depth);
        return new(this, (long)z * Height * Width, Width, Height);
    }

    /// <summary>A view of all elements with one index.</summary>
    public DeviceArray<T> Flatten() => new(this, 0, LongLength);
}
