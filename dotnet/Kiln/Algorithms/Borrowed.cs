using System.Runtime.InteropServices;
using Kiln.Interop;

namespace Kiln.Algorithms;

/// <summary>Pinned host elements as a device array: the same memory on the CPU, and a copy on a GPU.</summary>
internal readonly unsafe struct Borrowed<T> : IDisposable where T : unmanaged
{
    private readonly T* elements;

    public Borrowed(Device device, T* elements, int length, bool isRead = true)
    {
        this.elements = elements;
        if (!device.HasFewThreads())
        {
            Array = isRead ? device.Upload(new ReadOnlySpan<T>(elements, length)) : device.Allocate<T>(length);
            return;
        }
        Native.Check(Native.LockMemory(device.MemoryHandle, (nint)elements, (ulong)length * (ulong)sizeof(T),
            &Borrowed.Forget, context: 0, out Allocation allocation));
        Array = new(device, allocation, length);
    }

    public DeviceArray<T> Array { get; }

    /// <summary>Makes the host's elements show what kernels have written.</summary>
    public void WriteBack()
    {
        if (!Array.Device.HasFewThreads())
            Array.CopyTo(new Span<T>(elements, Array.Length));
    }

    public void Dispose() => Array.Dispose();
}

internal static class Borrowed
{
    /// <summary>The borrower unpins the memory itself.</summary>
    [UnmanagedCallersOnly]
    public static void Forget(nint context)
    {
    }
}
