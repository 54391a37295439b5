namespace Kiln.Algorithms;

/// <summary>Pinned host elements as a device array: the same memory where the CPU can use it, else a copy.</summary>
internal readonly unsafe struct Borrowed<T> : IDisposable where T : unmanaged
{
    private readonly T* elements;
    private readonly bool isCopy;

    public Borrowed(Device device, T* elements, int length, bool isRead = true)
    {
        this.elements = elements;
        isCopy = !device.HasFewThreads() || (nint)elements % DeviceMemory<T>.Alignment != 0;
        if (isCopy)
        {
            Array = isRead ? device.Upload(new ReadOnlySpan<T>(elements, length)) : device.Allocate<T>(length);
            return;
        }
        Array = new(device, Allocation.Borrowed(device, (nint)elements, (long)length * sizeof(T)), length);
    }

    public DeviceArray<T> Array { get; }

    /// <summary>Makes the host's elements show what kernels have written.</summary>
    public void WriteBack()
    {
        if (isCopy)
            Array.CopyTo(new Span<T>(elements, Array.Length));
    }

    public void Dispose() => Array.Dispose();
}
