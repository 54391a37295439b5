using System.Runtime.CompilerServices;
using Kiln.Diagnostics;
using Kiln.Interop;

namespace Kiln;

/// <summary>Memory that stays on one device between launches.</summary>
/// <remarks>
/// A blocking call (a launch on the device, or a copy) first waits for the queued work that it would race with.
/// Disposing or dropping an array that queued work still uses is safe.
/// </remarks>
public abstract unsafe partial class DeviceMemory : IDisposable
{
    private readonly Allocation allocation;
    private readonly NativeRegion region;
    private readonly bool isView;
    private bool disposed;

    /// <summary>Becomes the owner of <paramref name="allocation"/>.</summary>
    private protected DeviceMemory(Device device, Allocation allocation, long bytes)
    {
        Device = device;
        this.allocation = allocation;
        region = allocation.Region with { Bytes = (ulong)bytes };
    }

    /// <summary>Becomes a view of part of <paramref name="whole"/>.</summary>
    private protected DeviceMemory(DeviceMemory whole, long offset, long bytes)
    {
        whole.ThrowIfDisposed();
        Device = whole.Device;
        allocation = whole.allocation;
        region = whole.region with { Address = whole.region.Address + (nint)offset, Bytes = (ulong)bytes };
        isView = true;
    }

    /// <summary>The device that holds the memory.</summary>
    public Device Device { get; }

    /// <summary>The address of the first element on the device, for native libraries such as cuBLAS.</summary>
    /// <remarks>
    /// Kiln does not know of work that uses the address: keep the array alive and undisposed until that work is done.
    /// </remarks>
    /// <exception cref="ObjectDisposedException">The array is disposed.</exception>
    public nint Pointer
    {
        get
        {
            ThrowIfDisposed();
            return region.Address;
        }
    }

    internal long Bytes => (long)region.Bytes;

    /// <summary>
    /// Frees the memory once no queued work uses it, and ends all views of it. Disposing a view ends only that view.
    /// </summary>
    public void Dispose()
    {
        disposed = true;
        if (!isView)
            allocation.Dispose();
    }

    /// <summary>The bounds check of an indexer. The importer replaces it.</summary>
    internal static void CheckIndex(uint index, uint limit)
    {
        if (index >= limit)
            throw new IndexOutOfRangeException();
    }

    /// <inheritdoc cref="CheckIndex(uint, uint)"/>
    internal static void CheckIndex(ulong index, ulong limit)
    {
        if (index >= limit)
            throw new IndexOutOfRangeException();
    }

    /// <summary>
    /// Element 0. The importer replaces it by a region of the launch, so this body runs only on the CLR.
    /// </summary>
    internal ref byte KernelData()
    {
        DebugLaunch launch = DebugLaunch.Current ?? throw new InvalidOperationException(
            "The host cannot index a DeviceArray: its elements are on the device, and only a kernel can reach them. " +
            "Read them with ToArray or CopyTo, and write them with CopyFrom.");
        return ref Unsafe.AsRef<byte>((void*)launch.AddressOf(this));
    }

    /// <summary>Keeps the memory for use by <paramref name="device"/> until <see cref="Release"/>.</summary>
    internal NativeRegion Acquire(Device device)
    {
        ThrowIfDisposed();
        if (!device.SharesMemoryWith(Device))
        {
            throw new ArgumentException(
                $"An array that was allocated for {Device.Id} cannot be used on {device.Id}. " +
                $"Allocate it for {device.Id}, or move its elements with ToArray and Upload.");
        }
        bool added = false;
        allocation.DangerousAddRef(ref added);
        return region;
    }

    internal bool IsUsableOn(Device device) => !disposed && !allocation.IsDisposed && device.SharesMemoryWith(Device);

    internal bool Overlaps(DeviceMemory other) => allocation == other.allocation &&
        Math.Max(region.Address, other.region.Address) <
        Math.Min(region.Address + Bytes, other.region.Address + other.Bytes);

    internal void Release() => allocation.DangerousRelease();

    internal Lease Hold(Device device) => new(this, Acquire(device));

    internal void WaitForQueuedWork()
    {
        using Lease lease = Hold(Device);
        Native.Check(Native.WaitForMemory(lease.Region));
    }

    private protected void Copy(NativeRegion source, NativeRegion destination)
    {
        using Measurement? measurement = Measurement.OfCopy(Device, null);
        Native.Check(Native.CopyMemory(Device.MemoryHandle, destination, source));
    }

    private protected void ThrowIfDisposed()
    {
        if (disposed || allocation.IsDisposed)
        {
            string name = allocation.IsOnHost ? "HostArray" : GetType().Name.Split('`')[0];
            throw new ObjectDisposedException(
                name, disposed ? "The array is disposed." : "The array is a view of an array that is disposed.");
        }
    }

    /// <summary><see cref="Acquire"/> and <see cref="Release"/> for a using statement.</summary>
    internal readonly record struct Lease(DeviceMemory Memory, NativeRegion Region) : IDisposable
    {
        public void Dispose() => Memory.Release();
    }
}
