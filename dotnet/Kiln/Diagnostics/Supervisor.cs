using System.Runtime.CompilerServices;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln.Diagnostics;

/// <summary>Makes the launches that are verified. Others go straight to <see cref="LaunchPlainly"/>.</summary>
internal static class Supervisor
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Launch(Device device, in Extent extent, Delegate body, DeviceStream? stream = null)
    {
        if (device.Options.Verify)
            Verify(device, extent, body, stream);
        else
            LaunchPlainly(device, extent, body, stream);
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

    private static void Verify(Device device, Extent extent, Delegate body, DeviceStream? stream)
    {
        if (KernelImage.IsOn || !RuntimeFeature.IsDynamicCodeSupported)
        {
            Notices.Once("Kernels that were compiled ahead of time are not verified. Run the program under the JIT for that.");
            LaunchPlainly(device, extent, body, stream);
        }
        else if (stream == null)
        {
            Verifier.Run(device, extent, body, () => LaunchPlainly(device, extent, body, null));
        }
        else
        {
            stream.RunInTurn(() => Verifier.Run(device, extent, body, () =>
            {
                LaunchPlainly(device, extent, body, stream);
                stream.Synchronize();
            }));
        }
    }
}
