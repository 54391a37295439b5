using Kiln.Interop;

namespace Kiln;

public sealed unsafe partial class Device
{
    /// <summary>Makes a zeroed array that <see cref="DeviceMemory.Export"/> can share with Vulkan or OpenGL.</summary>
    /// <remarks>Each is an allocation of the driver's, so make a few large ones, keep them, and slice them.</remarks>
    /// <exception cref="NotSupportedException">The device does not export that type of handle.</exception>
    /// <inheritdoc cref="Allocate{T}(long)" path="/exception"/>
    public DeviceArray<T> AllocateExportable<T>(long length, ExternalMemoryTypes type = ExternalMemoryTypes.OpaqueFd)
        where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        ExternalMemory.CheckIsDescriptor(type);
        Require(type, Capabilities.ExportTypes, "export");
        return new(this, Allocation.Exportable(this, (Int128)length * sizeof(T), type), length);
    }

    /// <summary>An array of <paramref name="length"/> elements in memory that another API has exported.</summary>
    /// <remarks>
    /// The array keeps the memory alive, and <paramref name="memory"/> may be disposed at once. The other API's work on
    /// the memory must be done before Kiln's starts, and the reverse.
    /// </remarks>
    /// <exception cref="NotSupportedException">The device does not import that type of handle.</exception>
    /// <exception cref="ArgumentException">
    /// The elements do not lie within the memory, are misaligned, or are another GPU's.
    /// </exception>
    /// <exception cref="DeviceException">The driver refuses the handle.</exception>
    public DeviceArray<T> Import<T>(ExternalMemory memory, long length) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(memory);
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        DeviceCapabilities has = Capabilities;
        Require(memory.Type, has.ImportTypes, "import");
        if (length > (memory.Size - memory.Offset) / sizeof(T))
        {
            throw new ArgumentOutOfRangeException(nameof(length),
                $"{length} elements of {sizeof(T)} bytes from offset {memory.Offset} " +
                $"do not fit in {memory.Size} bytes.");
        }
        CheckAlignment<T>(memory.Offset, "offset", nameof(memory));
        if (memory.Type == ExternalMemoryTypes.OpaqueFd)
        {
            CheckSame(memory.DeviceUuid, has.DeviceUuid, "GPU");
            CheckSame(memory.DriverUuid, has.DriverUuid, "driver");
        }
        return new(this, Allocation.Imported(this, memory, length * sizeof(T)), length);

        void CheckSame(Guid? theirs, Guid? ours, string what)
        {
            if (theirs is not null && ours is not null && theirs != ours)
                throw new ArgumentException($"The memory is of {what} {theirs}; {Id} is of {ours}.", nameof(memory));
        }
    }

    /// <summary>
    /// An array of <paramref name="length"/> elements in unmanaged memory of this process, such as a buffer that Vulkan
    /// or OpenGL has mapped. Nothing is copied.
    /// </summary>
    /// <remarks>The memory stays the caller's, and must stay valid until Kiln's last use of it is done.</remarks>
    /// <exception cref="NotSupportedException">The device is a GPU.</exception>
    /// <exception cref="ArgumentException">The address is null or misaligned.</exception>
    /// <exception cref="ArgumentOutOfRangeException">The length is negative or beyond any memory.</exception>
    public DeviceArray<T> Import<T>(nint address, long length) where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        Require(ExternalMemoryTypes.HostPointer, Capabilities.ImportTypes, "import");
        ArgumentNullException.ThrowIfNull((void*)address, nameof(address));
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, (long.MaxValue - address) / sizeof(T));
        CheckAlignment<T>(address, "address", nameof(address));
        return new(this, Allocation.Borrowed(this, address, length * sizeof(T)), length);
    }

    private static void CheckAlignment<T>(long start, string what, string parameter) where T : unmanaged
    {
        int alignment = DeviceMemory<T>.Alignment;
        if (start % alignment != 0)
        {
            throw new ArgumentException(
                $"The {what} of elements of {sizeof(T)} bytes must be a multiple of {alignment}, and is {start}.",
                parameter);
        }
    }

    private void Require(ExternalMemoryTypes type, ExternalMemoryTypes offered, string verb)
    {
        if (!offered.HasFlag(type))
        {
            string instead = offered == ExternalMemoryTypes.None ? "none" : $"only {offered}";
            throw new NotSupportedException($"{Id} cannot {verb} memory of type {type}: it {verb}s {instead}. " +
                "Choose a device by its Capabilities, or copy through the host with CopyTo and CopyFrom.");
        }
    }
}
