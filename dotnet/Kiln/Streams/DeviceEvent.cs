using System.Runtime.CompilerServices;
using Kiln.Interop;

namespace Kiln;

/// <summary>A point in a stream's work, which the host or another stream can wait for, and which has a time.</summary>
/// <remarks>An event does not throw the exception of a failed launch: its stream does. Disposing is optional.</remarks>
public sealed class DeviceEvent : IDisposable
{
    private readonly EventHandle handle;

    internal DeviceEvent(Device device, EventHandle handle) => (Device, this.handle) = (device, handle);

    /// <summary>The device of the stream that recorded the event.</summary>
    public Device Device { get; }

    /// <summary>Waits until the work that was queued before the event is done.</summary>
    public void Synchronize() => Native.Check(Native.SynchronizeEvent(HandleFor(Device)));

    /// <summary>Completes when the work that was queued before the event is done.</summary>
    public Task SynchronizeAsync() =>
        Waiter.Start(HandleFor(Device), () => Native.Check(Native.SynchronizeEvent(handle)));

    /// <summary>Lets <c>await</c> stand for <see cref="SynchronizeAsync"/>.</summary>
    public TaskAwaiter GetAwaiter() => SynchronizeAsync().GetAwaiter();

    /// <summary>Waits for both events, and gives the time that passed on the device between them.</summary>
    /// <exception cref="ArgumentException"><paramref name="start"/> is of another device.</exception>
    public TimeSpan ElapsedSince(DeviceEvent start)
    {
        ArgumentNullException.ThrowIfNull(start);
        Native.Check(Native.SecondsBetween(start.HandleFor(Device), HandleFor(Device), out double seconds));
        return TimeSpan.FromSeconds(seconds);
    }

    /// <summary>Frees the event. Waits that are already queued for it still hold.</summary>
    public void Dispose() => handle.Dispose();

    internal EventHandle HandleFor(Device device)
    {
        ObjectDisposedException.ThrowIf(handle.IsClosed, this);
        if (!device.SharesMemoryWith(Device))
        {
            throw new ArgumentException(
                $"An event of {Device.Id} cannot be used on {device.Id}. Wait for it on the host instead.");
        }
        return handle;
    }
}
