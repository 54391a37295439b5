using System.Runtime.InteropServices;

#pragma warning disable CS0649 // The library writes these fields.

namespace Kiln.Interop;

internal unsafe struct NativeCacheInfo
{
    public byte* Folder;
    public long Entries, Bytes, ByteLimit;
}

/// <summary>The functions of include/kiln/precompiled.h.</summary>
internal static unsafe partial class Native
{
    [LibraryImport(Library, EntryPoint = "kiln_kernel_save")]
    public static partial Status SaveKernel(nint kernel, nint device, NativeRequest* request, NativeBytes* image);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_code")]
    public static partial Status KernelCode(nint kernel, int regionsMayOverlap, NativeBytes* code);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_load")]
    public static partial Status LoadKernel(nint device, NativeRequest* request, NativeBytes image, nint* kernel);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_site_count")]
    public static partial uint SiteCount(nint kernel);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_export", StringMarshalling = StringMarshalling.Utf8)]
    public static partial Status ExportKernel(nint kernel, string name, NativeBytes* code, NativeBytes* launcher);

    [LibraryImport(Library, EntryPoint = "kiln_cache_describe")]
    public static partial Status DescribeCache(int clears, NativeCacheInfo* info);
}
