using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

// Lets the ReadyToRun compiler build the calls below ahead of time.
[assembly: DisableRuntimeMarshalling]

namespace Kiln.Interop;

/// <summary>The functions of include/kiln/kiln.h.</summary>
internal static unsafe partial class Native
{
    private const string Library = "kiln";

    /// <summary>
    /// Opens a device. This is the first call into the library, so it is here that a missing one shows.
    /// </summary>
    public static nint OpenDevice(string id)
    {
        try
        {
            nint device;
            Check(OpenDevice(id, &device));
            return device;
        }
        catch (Exception missing) when (missing is DllNotFoundException or BadImageFormatException)
        {
            throw new PlatformNotSupportedException(
                $"Kiln has no native library that loads on {RuntimeInformation.RuntimeIdentifier}. " +
                "Only Device.Debug runs here.", missing);
        }
    }

    /// <summary>The device at that place in the list of all, or zero past its end.</summary>
    public static nint DeviceAt(int index)
    {
        nint device;
        Check(DeviceAt(index, &device));
        return device;
    }

    /// <summary>The best hardware GPU, or zero.</summary>
    public static nint BestGpu()
    {
        nint device;
        Check(BestGpu(&device));
        return device;
    }

    public static void Check(Status status)
    {
        if (status != Status.Ok)
            throw Failure(status);
    }

    public static string Text(byte* utf8) => Marshal.PtrToStringUTF8((nint)utf8)!;

    [LibraryImport(Library, EntryPoint = "kiln_device_describe")]
    public static partial NativeDeviceInfo* DescribeDevice(nint device);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_compile")]
    public static partial Status CompileKernel(nint device, NativeRequest* request,
        delegate* unmanaged<nint, int, int, int, NativeBytes*, int> clr, nint context, nint* kernel);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_release")]
    public static partial void ReleaseKernel(nint kernel);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_plan")]
    public static partial NativeBytes KernelPlan(nint kernel);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_site")]
    public static partial Status KernelSite(nint kernel, uint site, NativeBytes* report);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_run")]
    public static partial Status RunKernel(nint kernel, NativeLaunch* launch, NativeFault* fault);

    private static Exception Failure(Status status)
    {
        string message = Text(LastError());
        return status switch
        {
            Status.CompileError => new KernelCompileException(message),
            Status.ArgumentError => new ArgumentException(message),
            _ => new DeviceException(message),
        };
    }

    [LibraryImport(Library, EntryPoint = "kiln_last_error")]
    private static partial byte* LastError();

    [LibraryImport(Library, EntryPoint = "kiln_device_open", StringMarshalling = StringMarshalling.Utf8)]
    private static partial Status OpenDevice(string id, nint* device);

    [LibraryImport(Library, EntryPoint = "kiln_device_at")]
    private static partial Status DeviceAt(int index, nint* device);

    [LibraryImport(Library, EntryPoint = "kiln_device_best_gpu")]
    private static partial Status BestGpu(nint* device);
}
