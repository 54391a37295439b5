using System.Runtime.InteropServices;

namespace Kiln.Interop;

// The functions of include/kiln/memory.h.
internal static unsafe partial class Native
{
    [LibraryImport(Library, EntryPoint = "kiln_memory_allocate")]
    public static partial Status AllocateMemory(nint device, ulong bytes, out Allocation memory);

    [LibraryImport(Library, EntryPoint = "kiln_memory_allocate_uninitialized")]
    public static partial Status AllocateUninitialized(nint device, ulong bytes, out Allocation memory);

    [LibraryImport(Library, EntryPoint = "kiln_memory_allocate_mapped")]
    public static partial Status AllocateMapped(nint device, ulong bytes, out Allocation memory);

    [LibraryImport(Library, EntryPoint = "kiln_memory_lock")]
    public static partial Status LockMemory(nint device, nint address, ulong bytes,
        delegate* unmanaged<nint, void> done, nint context, out Allocation memory);

    [LibraryImport(Library, EntryPoint = "kiln_memory_region")]
    public static partial void GetRegion(Allocation memory, out NativeRegion region);

    [LibraryImport(Library, EntryPoint = "kiln_memory_release")]
    public static partial void ReleaseMemory(nint memory);

    [LibraryImport(Library, EntryPoint = "kiln_memory_wait")]
    public static partial Status WaitForMemory(in NativeRegion region);

    [LibraryImport(Library, EntryPoint = "kiln_memory_copy")]
    public static partial Status CopyMemory(nint device, in NativeRegion destination, in NativeRegion source);

    [LibraryImport(Library, EntryPoint = "kiln_stream_create")]
    public static partial Status CreateStream(nint device, out StreamHandle stream);

    [LibraryImport(Library, EntryPoint = "kiln_stream_release")]
    public static partial void ReleaseStream(nint stream);

    [LibraryImport(Library, EntryPoint = "kiln_stream_handle")]
    public static partial nint DriverHandle(StreamHandle stream);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_writes_region")]
    public static partial int WritesRegion(nint kernel, int region);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_allocates")]
    public static partial int Allocates(nint kernel);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_follows_host_pointers")]
    public static partial int FollowsHostPointers(nint kernel);

    [LibraryImport(Library, EntryPoint = "kiln_kernel_throws_use_objects")]
    public static partial int ThrowsUseObjects(nint kernel);

    [LibraryImport(Library, EntryPoint = "kiln_stream_launch")]
    public static partial Status QueueLaunch(StreamHandle stream, nint kernel, NativeLaunch* launch,
        delegate* unmanaged<nint, void> done, nint context);

    [LibraryImport(Library, EntryPoint = "kiln_stream_copy")]
    public static partial Status QueueCopy(StreamHandle stream, in NativeRegion destination, in NativeRegion source);

    [LibraryImport(Library, EntryPoint = "kiln_stream_record")]
    public static partial Status QueueRecord(StreamHandle stream, out EventHandle recorded);

    [LibraryImport(Library, EntryPoint = "kiln_stream_wait")]
    public static partial Status QueueWait(StreamHandle stream, EventHandle awaited);

    [LibraryImport(Library, EntryPoint = "kiln_stream_synchronize")]
    public static partial Status SynchronizeStream(
        StreamHandle stream, EventHandle end, nint* context, NativeFault* fault);

    [LibraryImport(Library, EntryPoint = "kiln_event_synchronize")]
    public static partial Status SynchronizeEvent(EventHandle awaited);

    [LibraryImport(Library, EntryPoint = "kiln_event_seconds")]
    public static partial Status SecondsBetween(EventHandle start, EventHandle end, out double seconds);

    [LibraryImport(Library, EntryPoint = "kiln_event_release")]
    public static partial void ReleaseEvent(nint recorded);
}

internal sealed class StreamHandle() : SafeHandle(0, ownsHandle: true)
{
    public override bool IsInvalid => handle == 0;

    protected override bool ReleaseHandle()
    {
        Native.ReleaseStream(handle);
        return true;
    }
}

internal sealed class EventHandle() : SafeHandle(0, ownsHandle: true)
{
    public override bool IsInvalid => handle == 0;

    protected override bool ReleaseHandle()
    {
        Native.ReleaseEvent(handle);
        return true;
    }
}
