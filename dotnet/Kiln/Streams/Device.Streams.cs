using Kiln.Interop;

namespace Kiln;

public sealed partial class Device
{
    /// <summary>Makes a queue of launches and copies that this device works through while the host goes on.</summary>
    /// <exception cref="DeviceException">The driver failed.</exception>
    public DeviceStream CreateStream()
    {
        Native.Check(Native.CreateStream(MemoryHandle, out StreamHandle stream));
        return new DeviceStream(this, stream);
    }
}
