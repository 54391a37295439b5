using System.Runtime.InteropServices;

namespace Kiln.Interop;

/// <summary>The functions of include/kiln/diagnostics.h.</summary>
internal static unsafe partial class Native
{
    [LibraryImport(Library, EntryPoint = "kiln_target_open", StringMarshalling = StringMarshalling.Utf8)]
    public static partial Status OpenTarget(string name, nint* device);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_inspect")]
    public static partial Status InspectKernel(nint device, NativeRequest* request,
        delegate* unmanaged<nint, int, int, int, NativeBytes*, int> clr, nint context, nint* kernel, NativeBytes* findings);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_latitude")]
    public static partial Status KernelLatitude(nint kernel, NativeBytes* latitude);
}
