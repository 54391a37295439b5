using System.Runtime.InteropServices;
using Kiln.Interop;

namespace Kiln.Diagnostics;

/// <summary>Passes one launch's cancellation to the device, and its progress back.</summary>
internal sealed unsafe class Watch : IDisposable
{
    private const ulong CancelledSite = ulong.MaxValue;

    private readonly KernelOptions options;
    private readonly DeviceStream? stream;
    private readonly NativeWatch* native;
    private readonly CancellationTokenRegistration registration;
    private GCHandle<Watch> self;
    private double reported;
    private Exception? failure;

    private Watch(KernelOptions options, NativeLaunch* launch, DeviceStream? stream)
    {
        (this.options, this.stream, self) = (options, stream, new GCHandle<Watch>(this));
        launch->Watch = native = (NativeWatch*)NativeMemory.Alloc((nuint)sizeof(NativeWatch));
        *native = new NativeWatch
        {
            Report = options.Progress == null ? null : &Report,
            Context = GCHandle<Watch>.ToIntPtr(self),
        };
        registration = options.CancellationToken.UnsafeRegister(static watch => ((Watch)watch!).Cancel(), this);
    }

    /// <summary>
    /// Null unless the options ask for cancellation or progress. Give the stream if the launch is queued.
    /// </summary>
    public static Watch? Start(KernelOptions options, NativeLaunch* launch, DeviceStream? stream = null) =>
        options.IsWatched ? new Watch(options, launch, stream) : null;

    /// <summary>The launch's exception, unless that is an item's or there is none.</summary>
    public Exception? Failure(NativeFault* fault) =>
        failure ?? (fault != null && fault->Site == CancelledSite
            ? new OperationCanceledException(options.CancellationToken)
            : null);

    public void Dispose()
    {
        registration.Dispose();
        self.Dispose();
        NativeMemory.Free(native);
    }

    [UnmanagedCallersOnly]
    private static void Report(nint context, double done)
    {
        Watch watch = GCHandle<Watch>.FromIntPtr(context).Target;
        // A GPU may start a launch again.
        if (done <= watch.reported || watch.failure != null)
            return;
        try
        {
            watch.options.Progress!.Report(watch.reported = done);
        }
        catch (Exception thrown)
        {
            watch.failure = thrown;
            // It may be too late for the launch to fail.
            watch.stream?.Defer(thrown);
            watch.Cancel();
        }
    }

    private void Cancel() => Volatile.Write(ref native->IsCancelled, 1);
}
