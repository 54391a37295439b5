namespace Kiln;

public sealed partial class Device
{
    /// <summary>The kiln_device that holds this device's arrays and streams.</summary>
    internal nint MemoryHandle => IsDebug ? Cpu.Handle : Handle;

    /// <summary>Makes a zeroed array on this device.</summary>
    /// <exception cref="ArgumentOutOfRangeException">A size is negative.</exception>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    public DeviceArray<T> Allocate<T>(long length) where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        return new(this, length);
    }

    /// <inheritdoc cref="Allocate{T}(long)"/>
    public DeviceArray2D<T> Allocate<T>(int width, int height) where T : unmanaged => new(this, width, height);

    /// <inheritdoc cref="Allocate{T}(long)"/>
    public DeviceArray3D<T> Allocate<T>(int width, int height, int depth) where T : unmanaged =>
        new(this, width, height, depth);

    /// <summary>Makes an array on this device with a copy of <paramref name="elements"/>.</summary>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    public DeviceArray<T> Upload<T>(ReadOnlySpan<T> elements) where T : unmanaged =>
        Filled(AllocateUninitialized<T>(elements.Length), elements);

    /// <inheritdoc cref="Upload{T}(ReadOnlySpan{T})"/>
    public DeviceArray<T> Upload<T>(T[] elements) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(elements);
        return Upload(new ReadOnlySpan<T>(elements));
    }

    /// <summary>
    /// Makes an array on this device with a copy of <paramref name="elements"/>, where x is the fast index.
    /// </summary>
    /// <exception cref="ArgumentException">The shape has another number of elements.</exception>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    public DeviceArray2D<T> Upload<T>(ReadOnlySpan<T> elements, int width, int height) where T : unmanaged
    {
        Shape.CheckHolds(elements.Length, width, height);
        return Filled(Allocate<T>(width, height), elements);
    }

    /// <inheritdoc cref="Upload{T}(ReadOnlySpan{T}, int, int)"/>
    public DeviceArray3D<T> Upload<T>(ReadOnlySpan<T> elements, int width, int height, int depth) where T : unmanaged
    {
        Shape.CheckHolds(elements.Length, width, height, depth);
        return Filled(Allocate<T>(width, height, depth), elements);
    }

    /// <summary>Makes a zeroed array in page-locked host memory, for queued copies from and to this device.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The length is negative.</exception>
    /// <exception cref="DeviceException">The host has not enough memory, or cannot lock it.</exception>
    public HostArray<T> AllocateHost<T>(int length) where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        return new(this, length);
    }

    /// <summary>For a caller that writes each element before it is read.</summary>
    internal unsafe DeviceArray<T> AllocateUninitialized<T>(long length) where T : unmanaged =>
        new(this, Allocation.Uninitialized(this, (Int128)length * sizeof(T)), length);

    /// <summary>Whether the two differ at most in their options.</summary>
    internal bool SharesMemoryWith(Device other) => Handle == other.Handle;

    private static TArray Filled<TArray, T>(TArray array, ReadOnlySpan<T> elements)
        where TArray : DeviceMemory<T> where T : unmanaged
    {
        array.CopyFrom(elements);
        return array;
    }
}
