using System.Diagnostics.CodeAnalysis;
using Kiln.Diagnostics;
using Kiln.Groups;
using Kiln.Interop;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>Runs loop bodies in parallel: on the CPU's cores and SIMD lanes, or on a GPU.</summary>
/// <remarks>
/// A body is compiled when it is first launched. Its items run in any order, as with <see cref="Parallel"/>. All
/// members are thread-safe.
/// </remarks>
public sealed unsafe partial class Device
{
    private static Device? cpu, debug, chosen, bestGpu;
    private static IReadOnlyList<Device>? all;
    private static readonly List<Device> opened = [];

    private Device(nint handle, KernelOptions options)
    {
        Handle = handle;
        Options = options;
    }

    /// <summary>The device that the environment variable <c>KILN_DEVICE</c> names, or else the CPU.</summary>
    /// <inheritdoc cref="Get" path="/exception"/>
    public static Device Default => chosen ??=
        Environment.GetEnvironmentVariable("KILN_DEVICE") is { } name && !string.IsNullOrWhiteSpace(name)
            ? Get(name)
            : Cpu;

    /// <summary>All cores and SIMD lanes of the CPU.</summary>
    /// <exception cref="PlatformNotSupportedException">The package has no library for this platform.</exception>
    public static Device Cpu => cpu ??= Open("cpu");

    /// <summary>The best hardware GPU, or null. Never a software driver.</summary>
    /// <remarks>A card comes before an integrated GPU, and then CUDA before Vulkan before OpenCL.</remarks>
    /// <inheritdoc cref="Cpu" path="/exception"/>
    public static Device? Gpu => (bestGpu ??= FindGpu()) is { Capabilities.IsHardwareGpu: true } found ? found : null;

    /// <summary>Runs items one by one on the CLR, on the calling thread, so that breakpoints work.</summary>
    public static Device Debug => debug ??= Canonical(0);

    /// <summary>The devices of this machine: the CPU, then any GPUs, then <see cref="Debug"/>.</summary>
    public static IReadOnlyList<Device> All => all ??= FindAll();

    /// <summary>The name by which <see cref="Get"/> finds this device, such as <c>cpu</c> or <c>cuda:0</c>.</summary>
    public string Id => IsDebug ? "debug" : Native.Text(Native.DescribeDevice(Handle)->Id);

    /// <summary>What <see cref="Target.Kind"/> is in its kernels.</summary>
    /// <remarks>A card that several drivers reach is one device of each kind.</remarks>
    public DeviceKind Kind => KindName switch
    {
        "cpu" => DeviceKind.Cpu,
        "cuda" => DeviceKind.Cuda,
        "vulkan" => DeviceKind.Vulkan,
        "opencl" => DeviceKind.OpenCL,
        _ => DeviceKind.Debug,
    };

    /// <summary>The kind as <see cref="Get"/> and a project's <c>KilnDevices</c> spell it.</summary>
    internal string KindName => Id.Split(':')[0];

    /// <summary>What the hardware calls itself.</summary>
    public string Name => IsDebug ? "CLR, one item at a time" : Native.Text(Native.DescribeDevice(Handle)->Name);

    /// <summary>What the device has.</summary>
    public DeviceCapabilities Capabilities => new(this);

    /// <summary>The options with which bodies are compiled.</summary>
    public KernelOptions Options { get; }

    /// <summary>The kiln_device, or zero for <see cref="Debug"/>.</summary>
    internal nint Handle { get; }

    internal bool IsDebug => Handle == 0;

    internal NativeDeviceInfo Info => !IsDebug ? *Native.DescribeDevice(Handle) : new NativeDeviceInfo
    {
        ComputeUnits = 1,
        Lanes = 1,
        MaxGroupSize = DebugGroup.MaxGroupSize,
        MaxSharedBytes = DebugGroup.MaxSharedBytes,
        SubgroupSize = DebugGroup.SubgroupSize,
    };

    /// <summary>Finds a device: <c>cpu</c>, <c>debug</c>, <c>cuda</c>, <c>vulkan</c> or <c>opencl</c>; the last
    /// three may have a number, as in <c>cuda:1</c>.</summary>
    /// <exception cref="ArgumentException">No kind of device has that name.</exception>
    /// <exception cref="DeviceException">This machine lacks the device. The message says why.</exception>
    /// <exception cref="PlatformNotSupportedException">The package has no library for this platform.</exception>
    public static Device Get(string name)
    {
        ArgumentNullException.ThrowIfNull(name);
        return name.Trim().ToLowerInvariant() switch
        {
            "cpu" => Cpu,
            "debug" => Debug,
            var id => Open(id),
        };
    }

    /// <summary>The same hardware with other options. Device arrays can be used with both.</summary>
    public Device With(KernelOptions options)
    {
        ArgumentNullException.ThrowIfNull(options);
        return new Device(Handle, options);
    }

    /// <summary>Runs <paramref name="body"/> for each index below <paramref name="count"/>, and waits.</summary>
    /// <remarks>
    /// An exception that leaves the body is thrown here, unwrapped, with the item's index in
    /// <c>Data["Kiln.Index"]</c>. Other items may have run wholly, partly or not at all.
    /// </remarks>
    /// <exception cref="ArgumentOutOfRangeException">A count is negative.</exception>
    /// <exception cref="ArgumentNullException"><paramref name="body"/> is null.</exception>
    /// <exception cref="KernelCompileException">The body cannot run on this device. Nothing has run.</exception>
    /// <exception cref="DeviceException">The driver failed or the device's memory is full.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int count, Action<int> body) => Run(Extent.Of(count), body);

    /// <inheritdoc cref="For(int, Action{int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(long count, Action<long> body) => Run(Extent.Of(count), body);

    /// <summary>Runs <c>body(x, y)</c> for each cell, and waits. Make x the index that is adjacent in memory.</summary>
    /// <inheritdoc cref="For(int, Action{int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, Action<int, int> body) => Run(Extent.Of(width, height), body);

    /// <summary>
    /// Runs <c>body(x, y, z)</c> for each cell, and waits. Make x the index that is adjacent in memory.
    /// </summary>
    /// <inheritdoc cref="For(int, Action{int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, int depth, Action<int, int, int> body) =>
        Run(Extent.Of(width, height, depth), body);

    /// <summary>The device's id and name.</summary>
    public override string ToString() => $"{Id} ({Name})";

    private void Run(in Extent extent, Delegate body)
    {
        ArgumentNullException.ThrowIfNull(body);
        Supervisor.Launch(this, extent, body);
    }

    private static Device Open(string id) => Canonical(Native.OpenDevice(id));

    private static Device Canonical(nint handle)
    {
        lock (opened)
        {
            foreach (Device device in opened)
            {
                if (device.Handle == handle)
                    return device;
            }
            opened.Add(new Device(handle, new KernelOptions()));
            return opened[^1];
        }
    }

    /// <summary>The best GPU, or else the CPU.</summary>
    private static Device FindGpu()
    {
        // Opening the CPU is what reports a missing library.
        Device fallback = Cpu;
        return Native.BestGpu() is var handle and not 0 ? Canonical(handle) : fallback;
    }

    private static Device[] FindAll()
    {
        List<Device> found = [Cpu];
        while (Native.DeviceAt(found.Count) is var handle and not 0)
            found.Add(Canonical(handle));
        return [.. found, Debug];
    }
}
