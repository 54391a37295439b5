using System.Runtime.InteropServices;
using Kiln.Interop;

namespace Kiln;

/// <summary>This process's share in a native buffer, which an array and all its views have in common.</summary>
internal sealed unsafe class Allocation : SafeHandle
{
    private long pressure;

    public Allocation() : base(0, ownsHandle: true)
    {
    }

    private delegate Status Allocator(nint device, ulong bytes, out Allocation allocation);

    public override bool IsInvalid => handle == 0;

    /// <summary>Set by Dispose, although the handle stays open while a launch on another thread holds it.</summary>
    public bool IsDisposed { get; private set; }

    public bool IsOnHost { get; private set; }

    public bool IsExportable { get; private set; }

    public NativeRegion Region
    {
        get
        {
            Native.GetRegion(this, out NativeRegion region);
            return region;
        }
    }

    public static Allocation OnDevice(Device device, Int128 bytes) => Take(device, bytes, Native.AllocateMemory);

    public static Allocation Uninitialized(Device device, Int128 bytes) =>
        Take(device, bytes, Native.AllocateUninitialized);

    public static Allocation Exportable(Device device, Int128 bytes, ExternalMemoryTypes type)
    {
        Allocation allocation = Take(device, bytes,
            (nint owner, ulong size, out Allocation made) => Native.AllocateExportable(owner, size, type, out made));
        allocation.IsExportable = true;
        return allocation;
    }

    public static Allocation Imported(Device device, ExternalMemory memory, long bytes)
    {
        NativeExternalMemory external = memory.Acquire();
        Status status = Native.ImportMemory(device.MemoryHandle, external, (ulong)bytes, out Allocation allocation);
        memory.Handle.DangerousRelease();
        Native.Check(status);
        return allocation;
    }

    /// <summary>Memory that the caller keeps in place, for the CPU.</summary>
    public static Allocation Borrowed(Device device, nint address, long bytes)
    {
        Native.Check(Native.LockMemory(device.MemoryHandle, address, (ulong)bytes, &Forget, 0, out Allocation made));
        return made;
    }

    /// <summary>Host memory that a CPU or CUDA device writes directly.</summary>
    public static Allocation Mapped(Device device, long bytes)
    {
        Native.Check(Native.AllocateMapped(device.MemoryHandle, (ulong)bytes, out Allocation allocation));
        return allocation;
    }

    /// <summary>
    /// Page-locked memory inside a pinned managed array. A span over it keeps the array alive, so that no use of the
    /// span is unsafe, even after Dispose.
    /// </summary>
    public static Allocation OnHost(Device device, long bytes)
    {
        long pageSize = Environment.SystemPageSize;
        long RoundUp(long value) => (value + pageSize - 1) & -pageSize;

        long locked = RoundUp(Math.Max(bytes, 1));
        var pin = new PinnedGCHandle<Block[]>(AllocateBlocks(locked + pageSize));
        nint address = (nint)RoundUp((nint)pin.GetAddressOfArrayData());
        nint context = PinnedGCHandle<Block[]>.ToIntPtr(pin);
        Native.Check(
            Native.LockMemory(device.MemoryHandle, address, (ulong)locked, &Unpin, context, out Allocation allocation));
        allocation.IsOnHost = true;
        return allocation;
    }

    protected override void Dispose(bool disposing)
    {
        IsDisposed = true;
        base.Dispose(disposing);
    }

    protected override bool ReleaseHandle()
    {
        Native.ReleaseMemory(handle);
        if (pressure > 0)
            GC.RemoveMemoryPressure(pressure);
        return true;
    }

    private static Allocation Take(Device device, Int128 bytes, Allocator allocate)
    {
        if (bytes > long.MaxValue)
            throw new DeviceException($"Out of memory on {device.Id}: {bytes:N0} bytes were asked for.");

        Status status = allocate(device.MemoryHandle, (ulong)bytes, out Allocation allocation);
        if (status == Status.DeviceError)
        {
            // Arrays that nobody disposed may hold the memory.
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Heap.WorkspacePool.Sweep(idleMilliseconds: 0);
            status = allocate(device.MemoryHandle, (ulong)bytes, out allocation);
        }
        Native.Check(status);
        if (bytes > 0)
            GC.AddMemoryPressure(allocation.pressure = (long)bytes);
        return allocation;
    }

    private static Block[] AllocateBlocks(long bytes)
    {
        try
        {
            // Linux may grant more than it has, and then kill the process.
            if (bytes <= GC.GetGCMemoryInfo().TotalAvailableMemoryBytes)
                return GC.AllocateArray<Block>((int)(bytes / sizeof(Block)), pinned: true);
        }
        catch (OutOfMemoryException)
        {
        }
        throw new DeviceException($"Out of memory on the host: {bytes:N0} page-locked bytes were asked for.");
    }

    [UnmanagedCallersOnly]
    private static void Unpin(nint pin) => PinnedGCHandle<Block[]>.FromIntPtr(pin).Dispose();

    [UnmanagedCallersOnly]
    private static void Forget(nint context)
    {
    }

    /// <summary>Divides every page size, and lets one array hold more than 2^31 bytes.</summary>
    [StructLayout(LayoutKind.Sequential, Size = 4096)]
    private struct Block;
}
