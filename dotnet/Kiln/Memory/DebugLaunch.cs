namespace Kiln;

/// <summary>While it lasts, this thread runs a body for the debug device, and may index that device's arrays.</summary>
internal sealed class DebugLaunch : IDisposable
{
    [ThreadStatic]
    private static DebugLaunch? current;

    private readonly DebugLaunch? outer = current;
    private readonly Dictionary<DeviceMemory, nint> addresses = [];
    private readonly Func<DeviceMemory, nint>? copies;

    /// <summary>With <paramref name="copies"/>, the body may index any device's arrays, and reaches those.</summary>
    public DebugLaunch(Func<DeviceMemory, nint>? copies = null) => (this.copies, current) = (copies, this);

    public static DebugLaunch? Current => current;

    /// <summary>Makes this the launch of another thread too, which never runs at the same time.</summary>
    public void Join() => current = this;

    /// <summary>Does at an array's first use what other devices do before the launch.</summary>
    public nint AddressOf(DeviceMemory memory)
    {
        if (addresses.TryGetValue(memory, out nint address))
            return address;
        if (copies != null)
            return addresses[memory] = copies(memory);
        addresses[memory] = address = memory.Acquire(Device.Debug).Address;
        memory.WaitForQueuedWork();
        return address;
    }

    public void Dispose()
    {
        current = outer;
        if (copies != null)
            return;
        foreach (DeviceMemory memory in addresses.Keys)
            memory.Release();
    }
}
