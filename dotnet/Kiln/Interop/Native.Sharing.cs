using System.Runtime.InteropServices;

namespace Kiln.Interop;

// The functions of include/kiln/interop.h.
internal static partial class Native
{
    [LibraryImport(Library, EntryPoint = "kiln_device_sharing")]
    public static partial void DescribeSharing(nint device, out NativeSharing sharing);

    [LibraryImport(Library, EntryPoint = "kiln_memory_allocate_exportable")]
    public static partial Status AllocateExportable(
        nint device, ulong bytes, ExternalMemoryTypes type, out Allocation memory);

    [LibraryImport(Library, EntryPoint = "kiln_memory_export")]
    public static partial Status ExportMemory(in NativeRegion region, out NativeExternalMemory external);

    [LibraryImport(Library, EntryPoint = "kiln_memory_import")]
    public static partial Status ImportMemory(
        nint device, in NativeExternalMemory external, ulong bytes, out Allocation memory);
}

/// <summary>The UUIDs have the order of bytes that drivers give.</summary>
internal readonly record struct NativeSharing(
    ExternalMemoryTypes Exports, ExternalMemoryTypes Imports, Guid DeviceUuid, Guid DriverUuid);

internal readonly record struct NativeExternalMemory(
    ExternalMemoryTypes Type, int Descriptor, long Size, long Offset, int MemoryType, int IsDedicated);
