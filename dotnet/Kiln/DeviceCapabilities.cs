using Kiln.Interop;

namespace Kiln;

/// <summary>What a <see cref="Device"/> has.</summary>
public sealed class DeviceCapabilities
{
    private readonly NativeDeviceInfo info;

    internal DeviceCapabilities(NativeDeviceInfo info) => this.info = info;

    /// <summary>Whether this is a GPU, and not a CPU or a software driver.</summary>
    public bool IsHardwareGpu => info.IsHardwareGpu != 0;

    /// <summary>The threads of a CPU, or the multiprocessors of a GPU.</summary>
    public int ComputeUnits => info.ComputeUnits;

    /// <summary>The 32-bit lanes of a SIMD register or a warp.</summary>
    public int Lanes => info.Lanes;

    /// <summary>The size of the device's memory, or zero where that is unknown.</summary>
    public long MemoryBytes => info.MemoryBytes;
}
