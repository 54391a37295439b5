namespace Kiln;

/// <summary>While it lasts, this thread runs a body for the debug device, and may index that device's arrays.</summary>
internal sealed class DebugLaunch : IDisposable
{
    [ThreadStatic]
    private static DebugLaunch? current;

    private readonly DebugLaunch? outer = current;
    private readonly HashSet<DeviceMemory> acquired = [];

    public DebugLaunch() => current = this;

    public static DebugLaunch? Current => current;

    /// <summary>Does at an array's first use what other devices do before the launch.</summary>
    public void Use(DeviceMemory memory)
    {
        if (acquired.Contains(memory))
            return;
        memory.Acquire(Device.Debug);
        acquired.Add(memory);
        memory.WaitForQueuedWork();
    }

    public void Dispose()
    {
        current = outer;
        foreach (DeviceMemory memory in acquired)
            memory.Release();
    }
}
