using System.Runtime.InteropServices;

namespace Kiln.Tests.Memory;

/// <summary>
/// Keeps a stream busy, so that a missing wait shows. No test passes or fails by how long this takes.
/// </summary>
internal static class Delays
{
    public static void Delay(this DeviceStream stream)
    {
        // The simulator defers all work by itself, and the debug device defers none.
        bool fast = stream.Device.Id == "cpu" || stream.Device.Capabilities.IsHardwareGpu;
        int rounds = fast ? 3_000_000 : 1;
        using DeviceArray<uint> sink = stream.Device.Allocate<uint>(1);
        stream.For(1, i =>
        {
            uint state = 1;
            for (int k = 0; k < rounds; k++)
                state = (state ^ (state >> 15)) * 0x2C1B3C6D;
            sink[i] = state;
        });
    }
}

/// <summary>Holds a stream of the CPU until it is opened or disposed.</summary>
internal sealed class Gate : IDisposable
{
    private readonly DeviceArray<int> isOpen = Device.Cpu.Allocate<int>(1);

    public Gate(DeviceStream stream) => stream.For(1, i =>
    {
        while (Volatile.Read(ref isOpen[i]) == 0)
        {
        }
    });

    // Through the pointer, since a copy would wait for the kernel.
    public void Open() => Marshal.WriteInt32(isOpen.Pointer, 1);

    public void Dispose()
    {
        Open();
        isOpen.Dispose();
    }
}
