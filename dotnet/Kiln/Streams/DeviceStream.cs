using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using Kiln.Diagnostics;
using Kiln.Interop;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>A queue of launches and copies, which a device works through in order while the host goes on.</summary>
/// <remarks>
/// The exception of a failed launch is thrown by the next <see cref="Synchronize"/>, <c>await</c> or
/// <see cref="Dispose"/>, and the stream stays usable. Two streams are ordered only by <see cref="Wait"/>. All members
/// are thread-safe.
/// </remarks>
public sealed partial class DeviceStream : IDisposable, IAsyncDisposable
{
    private readonly StreamHandle handle;
    private Exception? earlyFailure;
    private StreamTrack? track;
    private bool disposed;

    internal DeviceStream(Device device, StreamHandle handle) => (Device, this.handle) = (device, handle);

    /// <summary>
    /// Lets the work finish, and leaves its exception to <see cref="TaskScheduler.UnobservedTaskException"/>.
    /// </summary>
    ~DeviceStream()
    {
        try
        {
            _ = SynchronizeAsync();
        }
        catch (Exception failure) when (failure is DeviceException or OutOfMemoryException)
        {
            _ = Task.FromException(failure);
        }
    }

    /// <summary>The device, whose options apply to the launches.</summary>
    public Device Device { get; }

    /// <summary>
    /// The <c>CUstream</c>, for native libraries such as cuBLAS. Zero on a device that has no driver.
    /// </summary>
    public nint Handle => Native.DriverHandle(Open);

    internal StreamTrack Track => LazyInitializer.EnsureInitialized(ref track, static () => new StreamTrack());

    internal StreamHandle Open
    {
        get
        {
            ObjectDisposedException.ThrowIf(disposed, this);
            return handle;
        }
    }

    /// <summary>Queues <paramref name="body"/> for each index below <paramref name="count"/>.</summary>
    /// <remarks>
    /// Captured variables and ordinary arrays are read now, so later changes do not reach the kernel. The kernel may
    /// write only device arrays. If it makes objects or reaches kept ones, this call waits until it has run.
    /// </remarks>
    /// <exception cref="ArgumentOutOfRangeException">A count is negative.</exception>
    /// <exception cref="KernelCompileException">The body cannot run here, or writes managed memory.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int count, Action<int> body) => Queue(Extent.Of(count), body);

    /// <inheritdoc cref="For(int, Action{int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(long count, Action<long> body) => Queue(Extent.Of(count), body);

    /// <summary>Queues <c>body(x, y)</c> for each cell.</summary>
    /// <inheritdoc cref="For(int, Action{int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, Action<int, int> body) => Queue(Extent.Of(width, height), body);

    /// <summary>Queues <c>body(x, y, z)</c> for each cell.</summary>
    /// <inheritdoc cref="For(int, Action{int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, int depth, Action<int, int, int> body) =>
        Queue(Extent.Of(width, height, depth), body);

    /// <summary>Queues a copy of all elements. The arrays may overlap.</summary>
    /// <exception cref="ArgumentException">The lengths differ, or an array is of another device.</exception>
    public void Copy<T>(DeviceMemory<T> source, DeviceMemory<T> destination) where T : unmanaged
    {
        DeviceMemory<T>.CheckCopy(source, destination);
        using DeviceMemory.Lease from = source.Hold(Device), to = destination.Hold(Device);
        Copy(from.Region, to.Region);
    }

    /// <summary>Queues a copy of all elements, which are read when its turn comes.</summary>
    /// <inheritdoc cref="Copy{T}(DeviceMemory{T}, DeviceMemory{T})"/>
    public void Copy<T>(HostArray<T> source, DeviceMemory<T> destination) where T : unmanaged =>
        Copy(HostArray<T>.StorageOf(source), destination);

    /// <summary>Queues a copy of all elements to the host.</summary>
    /// <inheritdoc cref="Copy{T}(DeviceMemory{T}, DeviceMemory{T})"/>
    public void Copy<T>(DeviceMemory<T> source, HostArray<T> destination) where T : unmanaged =>
        Copy(source, HostArray<T>.StorageOf(destination));

    /// <summary>
    /// Reads <paramref name="source"/> now, and queues a copy of what it held. A host array is faster.
    /// </summary>
    /// <inheritdoc cref="Copy{T}(DeviceMemory{T}, DeviceMemory{T})"/>
    public unsafe void Copy<T>(ReadOnlySpan<T> source, DeviceMemory<T> destination) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(destination);
        DeviceMemory<T>.CheckLengths(source.Length, destination.LongLength);
        using DeviceMemory.Lease to = destination.Hold(Device);
        fixed (T* address = source)
            Copy(DeviceMemory<T>.HostRegion(address, source.Length), to.Region);
    }

    /// <summary>Marks the end of the work queued so far.</summary>
    public DeviceEvent Record() => new(Device, Mark());

    /// <summary>Makes later work of this stream wait for an event. The host does not wait.</summary>
    /// <exception cref="ArgumentException">The event is of another device.</exception>
    public void Wait(DeviceEvent recorded)
    {
        ArgumentNullException.ThrowIfNull(recorded);
        Native.Check(Native.QueueWait(Open, recorded.HandleFor(Device)));
    }

    /// <summary>Waits for the work queued so far, and throws the exception of the first launch that failed.</summary>
    /// <remarks>The exception has the item's index in <c>Data["Kiln.Index"]</c>.</remarks>
    public void Synchronize() => Finish(Mark());

    /// <summary>Does what <see cref="Synchronize"/> does, without blocking the caller.</summary>
    public Task SynchronizeAsync()
    {
        EventHandle end = Mark();
        return Waiter.Start(handle, () => Finish(end));
    }

    /// <summary>Lets <c>await</c> stand for <see cref="SynchronizeAsync"/>.</summary>
    public TaskAwaiter GetAwaiter() => SynchronizeAsync().GetAwaiter();

    /// <summary>Does what <see cref="Synchronize"/> does, and frees the stream.</summary>
    public void Dispose()
    {
        if (Interlocked.Exchange(ref disposed, true))
            return;
        GC.SuppressFinalize(this);
        scratch?.Free();
        using (handle)
            Finish(Mark(handle));
    }

    /// <summary>Does what <see cref="Dispose"/> does, without blocking the caller.</summary>
    public ValueTask DisposeAsync() => disposed ? default : new(Waiter.Start(handle, Dispose));

    /// <summary>Waits for the work queued so far, so that the caller can run a launch in the stream's order.</summary>
    internal void AwaitTurn()
    {
        using EventHandle end = Mark();
        Defer(QueuedKernel.TakeFailure(handle, end));
    }

    /// <summary>Leaves an exception to the next <see cref="Synchronize"/>, unless an earlier one is waiting.</summary>
    internal void Defer(Exception? failure) => Interlocked.CompareExchange(ref earlyFailure, failure, null);

    /// <summary>
    /// Runs work that waits for its own launches, and leaves what their items throw to the next wait.
    /// </summary>
    internal void RunInTurn(Action work)
    {
        lock (handle)
        {
            AwaitTurn();
            Exception? first = Interlocked.Exchange(ref earlyFailure, null);
            try
            {
                work();
            }
            catch (Exception thrown)
                when (thrown is OperationCanceledException || thrown.Data.Contains(Extent.IndexKey))
            {
                first ??= thrown;
            }
            finally
            {
                Defer(first);
            }
        }
    }

    private static EventHandle Mark(StreamHandle stream)
    {
        Native.Check(Native.QueueRecord(stream, out EventHandle end));
        return end;
    }

    private EventHandle Mark() => Mark(Open);

    private void Copy(NativeRegion source, NativeRegion destination)
    {
        using Measurement? measurement = Measurement.OfCopy(Device, this);
        Native.Check(Native.QueueCopy(Open, destination, source));
    }

    private void Finish(EventHandle end)
    {
        using (end)
        {
            Exception? queued = QueuedKernel.TakeFailure(handle, end);
            track?.PublishFinished();
            if ((Interlocked.Exchange(ref earlyFailure, null) ?? queued) is { } failure)
                ExceptionDispatchInfo.Throw(failure);
        }
    }

    private void Queue(in Extent extent, Delegate body, Device? withOptions = null)
    {
        ArgumentNullException.ThrowIfNull(body);
        ObjectDisposedException.ThrowIf(disposed, this);
        Supervisor.Launch(withOptions ?? Device, extent, body, this);
        // Else the finaliser could miss this launch's exception.
        GC.KeepAlive(this);
    }

    /// <summary>Runs the body now and on this thread, which is one of the orders that a stream allows.</summary>
    internal void RunForDebugger(Device device, in Extent extent, Delegate body)
    {
        lock (handle)
        {
            AwaitTurn();
            try
            {
                DebugLoop.Run(device, extent, body);
            }
            catch (Exception thrown)
            {
                Defer(thrown);
            }
        }
    }
}
