using System.Runtime.InteropServices;

namespace Kiln.Interop;

// The functions and structs of include/kiln/heap.h.
internal static unsafe partial class Native
{
    [LibraryImport(Library, EntryPoint = "kiln_heap_create")]
    public static partial Status CreateHeap(out nint heap, out byte* address);

    [LibraryImport(Library, EntryPoint = "kiln_heap_release")]
    public static partial void ReleaseHeap(nint heap);

    [LibraryImport(Library, EntryPoint = "kiln_heap_fetch")]
    public static partial Status FetchHeap(nint heap, long offset, long bytes);

    [LibraryImport(Library, EntryPoint = "kiln_heap_trim")]
    public static partial void TrimHeap(nint heap);
}

internal readonly record struct NativeExtraRegion(NativeRegion Region, int DistanceAt, int IsWritten);

internal unsafe struct NativeHeapUse
{
    public nint Heap;
    public long ImageBytes, HeldBegin, HeldEnd, ArenaBytes;
    public NativeExtraRegion* Extras;
    public long ExtraCount;
}
