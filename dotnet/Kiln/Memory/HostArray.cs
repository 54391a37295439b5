using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>Page-locked host memory, which a stream can copy from and to while the host goes on.</summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed unsafe class HostArray<T> : IDisposable where T : unmanaged
{
    private readonly DeviceArray<T> storage;

    internal HostArray(Device device, int length) =>
        storage = new(device, Allocation.OnHost(device, (long)length * sizeof(T)), length);

    private HostArray(DeviceArray<T> storage) => this.storage = storage;

    /// <summary>The device for which the memory is locked.</summary>
    public Device Device => storage.Device;

    /// <summary>The number of elements.</summary>
    public int Length => storage.Length;

    /// <summary>The elements, once all queued copies from and to the array are done.</summary>
    /// <remarks>Get the span again after queueing a copy: an earlier one would race with it.</remarks>
    /// <exception cref="ObjectDisposedException">The array is disposed.</exception>
    public Span<T> Span
    {
        get
        {
            using DeviceMemory.Lease lease = storage.Hold(Device);
            storage.WaitForQueuedWork();
            return new Span<T>((void*)lease.Region.Address, Length);
        }
    }

    /// <inheritdoc cref="DeviceMemory.Pointer"/>
    /// <summary>The address of the first element, for native libraries.</summary>
    public nint Pointer => storage.Pointer;

    /// <inheritdoc cref="DeviceArray{T}.Slice(long)"/>
    public HostArray<T> Slice(int start) => new(storage.Slice(start));

    /// <inheritdoc cref="DeviceArray{T}.Slice(long, long)"/>
    public HostArray<T> Slice(int start, int length) => new(storage.Slice(start, length));

    /// <summary>Copies all elements to a new array, once all queued copies are done.</summary>
    public T[] ToArray() => Span.ToArray();

    /// <summary>
    /// Unlocks the memory once no queued copy uses it, and ends all views of it. Disposing a view ends only that view.
    /// </summary>
    public void Dispose() => storage.Dispose();

    internal static DeviceMemory<T> StorageOf(
        HostArray<T> array, [CallerArgumentExpression(nameof(array))] string? name = null) =>
        array?.storage ?? throw new ArgumentNullException(name);
}
