using Kiln.Interop;

namespace Kiln;

public abstract partial class DeviceMemory
{
    /// <summary>Makes a new handle through which Vulkan or OpenGL can import this array. Nothing is copied.</summary>
    /// <remarks>
    /// A view gives the handle of its whole array, with its own offset. Kiln's work on the array must be done before
    /// the other API's starts, and the reverse.
    /// </remarks>
    /// <exception cref="InvalidOperationException">
    /// The array does not come from <see cref="Device.AllocateExportable"/>.
    /// </exception>
    /// <exception cref="ObjectDisposedException">The array is disposed.</exception>
    /// <exception cref="DeviceException">The driver failed.</exception>
    public ExternalMemory Export()
    {
        using Lease lease = Hold(Device);
        if (!allocation.IsExportable)
        {
            throw new InvalidOperationException(
                "Only an array from Device.AllocateExportable can be exported. Make one, and fill it with CopyFrom.");
        }
        Native.Check(Native.ExportMemory(lease.Region, out NativeExternalMemory exported));
        DeviceCapabilities has = Device.Capabilities;
        return new(new(exported.Descriptor, ownsHandle: true), exported.Size, exported.Type)
        {
            Offset = exported.Offset,
            MemoryTypeIndex = exported.MemoryType >= 0 ? (uint)exported.MemoryType : null,
            IsDedicated = exported.IsDedicated != 0,
            DeviceUuid = has.DeviceUuid,
            DriverUuid = has.DriverUuid,
        };
    }
}
