namespace Kiln;

/// <summary>The kinds of <see cref="Device"/>.</summary>
public enum DeviceKind
{
    /// <summary>The CLR: <see cref="Device.Debug"/>, and all code outside kernels.</summary>
    Debug,

    /// <summary>The CPU's cores and SIMD lanes.</summary>
    Cpu,

    /// <summary>An NVIDIA GPU, through CUDA.</summary>
    Cuda,

    /// <summary>A Vulkan device.</summary>
    Vulkan,

    /// <summary>An OpenCL device.</summary>
    OpenCL,
}

/// <summary>Tells a kernel which kind of device it is compiled for.</summary>
/// <remarks>
/// These are constants to the compiler. A branch for another device costs nothing, and may hold what this one would
/// refuse. Code that the CLR runs, which includes static constructors, sees <see cref="DeviceKind.Debug"/>.
/// </remarks>
public static class Target
{
    /// <summary>The kind of device that runs this code.</summary>
    public static DeviceKind Kind => DeviceKind.Debug;

    /// <summary>Whether the CLR runs this code.</summary>
    public static bool IsDebug => true;

    /// <summary>Whether <see cref="Device.Cpu"/> runs this code.</summary>
    public static bool IsCpu => false;

    /// <summary>Whether a CUDA device runs this code.</summary>
    public static bool IsCuda => false;

    /// <summary>Whether a CUDA, Vulkan or OpenCL device runs this code.</summary>
    public static bool IsGpu => false;

    /// <summary>
    /// On CUDA, limits a kernel's registers so that a constant number of its groups fit a multiprocessor.
    /// </summary>
    internal static void KeepResident(int groups) => _ = groups;
}
