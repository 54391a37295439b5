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

    /// <summary>The most items in one group of a <see cref="Device.Launch(int, int, Action{Group})"/>.</summary>
    public int MaxGroupSize => info.MaxGroupSize;

    /// <summary>The most shared memory of one group, including the little that its reductions and scans take.</summary>
    public int MaxSharedBytes => info.MaxSharedBytes;

    /// <summary>The lanes of a <see cref="Subgroup"/>: a power of two up to 32.</summary>
    public int SubgroupSize => info.SubgroupSize;

    /// <summary>The size of the device's memory, or zero where that is unknown.</summary>
    public long MemoryBytes => info.MemoryBytes;
}
