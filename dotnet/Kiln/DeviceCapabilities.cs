using Kiln.Interop;

namespace Kiln;

/// <summary>What a <see cref="Device"/> has.</summary>
public sealed class DeviceCapabilities
{
    private readonly NativeDeviceInfo info;
    private readonly Device device;

    internal DeviceCapabilities(Device device) => (this.device, info) = (device, device.Info);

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

    /// <summary>The size of the largest array that the driver allows, or zero where that is unknown.</summary>
    public long MaxAllocationBytes => info.MaxAllocationBytes != 0 ? info.MaxAllocationBytes : info.MemoryBytes;

    /// <summary>Whether this is a GPU that is part of the processor, and not a card with its own memory.</summary>
    public bool IsIntegratedGpu => info.IsIntegrated != 0;

    /// <summary>
    /// Whether this is a Vulkan or OpenCL device whose memory the host reaches without staging copies.
    /// </summary>
    public bool SharesHostMemory => info.SharesHostMemory != 0;

    /// <summary>Whether kernels can compute with <see cref="double"/>. If not, one that does is refused.</summary>
    public bool HasDoubles => info.LacksDoubles == 0;

    /// <summary>Whether kernels can update 64-bit values atomically. If not, one that does is refused.</summary>
    public bool HasAtomics64 => info.LacksWideAtomics == 0;

    /// <summary>
    /// Whether the hardware computes with subnormal floats. If not, kernels still give .NET's results, at a cost for
    /// each operation; under <see cref="MathMode.Fast"/>, subnormals may instead count as zero.
    /// </summary>
    public bool HasSubnormalFloats => info.FlushesFloats == 0;

    /// <summary>
    /// Whether the hardware computes with subnormal doubles. If not, kernels still give .NET's results, at a cost for
    /// each operation; under <see cref="MathMode.Fast"/>, subnormals may instead count as zero.
    /// </summary>
    public bool HasSubnormalDoubles => HasDoubles && info.FlushesDoubles == 0;

    /// <summary>The types of handle that <see cref="Device.AllocateExportable"/> takes.</summary>
    public ExternalMemoryTypes ExportTypes => Sharing.Exports;

    /// <summary>The types that <see cref="Device.Import{T}(ExternalMemory, long)"/> or its overload takes.</summary>
    public ExternalMemoryTypes ImportTypes =>
        device.Kind is DeviceKind.Cpu or DeviceKind.Debug ? ExternalMemoryTypes.HostPointer : Sharing.Imports;

    /// <summary>The UUID that Vulkan, OpenGL and CUDA give for the GPU, or null on a device of another kind.</summary>
    /// <remarks>Compare it with <c>new Guid(bytes, bigEndian: true)</c> of the other API's 16 bytes.</remarks>
    public Guid? DeviceUuid => UuidOf(Sharing.DeviceUuid);

    /// <summary>The UUID of a Vulkan device's driver, or null on any other device.</summary>
    /// <inheritdoc cref="DeviceUuid" path="/remarks"/>
    public Guid? DriverUuid => UuidOf(Sharing.DriverUuid);

    private NativeSharing Sharing
    {
        get
        {
            NativeSharing sharing = default;
            if (!device.IsDebug)
                Native.DescribeSharing(device.Handle, out sharing);
            return sharing;
        }
    }

    private static Guid? UuidOf(Guid raw) => raw == Guid.Empty ? null : new Guid(raw.ToByteArray(), bigEndian: true);
}
