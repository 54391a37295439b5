using System.Runtime.CompilerServices;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln.Diagnostics;

/// <summary>Where every launch starts. One that is neither verified nor measured goes straight to its device.</summary>
internal static class Supervisor
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Launch(Device device, in Extent extent, Delegate body, DeviceStream? stream = null)
    {
        KernelOptions options = device.Options;
        if (stream == null)
            options.CancellationToken.ThrowIfCancellationRequested();
        if (extent.IsEmpty)
            options.Progress?.Report(1);
        else if (options.Verify)
            Verify(device, extent, body, stream);
        else
            LaunchUnverified(device, extent, body, stream);
    }

    public static void LaunchPlainly(Device device, in Extent extent, Delegate body, DeviceStream? stream)
    {
        if (!device.IsDebug)
            Capture.Launch(device, extent, body, stream);
        else if (stream != null)
            stream.RunForDebugger(device, extent, body);
        else
            DebugLoop.Run(device, extent, body);
    }

    private static void LaunchUnverified(Device device, in Extent extent, Delegate body, DeviceStream? stream)
    {
        if (Profiler.IsOn)
            Measure(device, extent, body, stream);
        else
            LaunchPlainly(device, extent, body, stream);
    }

    private static void Measure(Device device, in Extent extent, Delegate body, DeviceStream? stream)
    {
        using Measurement measurement = Measurement.OfLaunch(device, extent, body, stream);
        try
        {
            LaunchPlainly(device, extent, body, stream);
        }
        // A filter that catches nothing lets the debugger stop where the exception was thrown.
        catch (Exception thrown) when ((measurement.Failure = thrown) == null)
        {
        }
    }

    private static void Verify(Device device, Extent extent, Delegate body, DeviceStream? stream)
    {
        if (KernelImage.IsOn || !RuntimeFeature.IsDynamicCodeSupported)
        {
            Notices.Once(
                "Kernels that were compiled ahead of time are not verified. Run the program under the JIT for that.");
            LaunchUnverified(device, extent, body, stream);
        }
        else if (stream == null)
        {
            Verifier.Run(device, extent, body, () => LaunchUnverified(device, extent, body, null));
        }
        else
        {
            stream.RunInTurn(() => Verifier.Run(device, extent, body, () =>
            {
                LaunchUnverified(device, extent, body, stream);
                stream.Synchronize();
            }));
        }
    }
}
