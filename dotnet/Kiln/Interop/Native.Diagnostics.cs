using System.Runtime.InteropServices;

namespace Kiln.Interop;

/// <summary>The functions of include/kiln/diagnostics.h.</summary>
internal static unsafe partial class Native
{
    [LibraryImport(Library, EntryPoint = "kiln_target_open", StringMarshalling = StringMarshalling.Utf8)]
    public static partial Status OpenTarget(string name, nint* device);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_inspect")]
    public static partial Status InspectKernel(nint device, NativeRequest* request,
        delegate* unmanaged<nint, int, int, int, NativeBytes*, int> clr, nint context, nint* kernel,
        NativeBytes* findings);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_latitude")]
    public static partial Status KernelLatitude(nint kernel, NativeBytes* latitude);

    [LibraryImport(Library, EntryPoint = "kiln_profile_begin")]
    public static partial Status BeginProfile(out nint profile);

    [LibraryImport(Library, EntryPoint = "kiln_profile_end")]
    public static partial void EndProfile(nint profile);

    [LibraryImport(Library, EntryPoint = "kiln_profile_is_complete")]
    public static partial int IsProfileComplete(nint profile);

    [LibraryImport(Library, EntryPoint = "kiln_profile_spans")]
    public static partial Status ProfileSpans(nint profile, out NativeSpan* spans, out int count);

    [LibraryImport(Library, EntryPoint = "kiln_profile_release")]
    public static partial void ReleaseProfile(nint profile);
}

internal enum Phase { Compile, Kernel, Upload, Download, Copy }

internal readonly record struct NativeSpan(Phase Phase, int IsQueued, double Begin, double End, double Own, long Bytes);
