namespace Kiln.Tests.Harness;

/// <summary>Skips tests for what a device says that it lacks.</summary>
public static class DeviceNeeds
{
    /// <summary>Whether a Vulkan or OpenCL driver compiles the device's kernels.</summary>
    public static bool IsShaderDevice(this Device device) => device.Id.Split(':')[0] is "vulkan" or "opencl";
}
