namespace Kiln.Heap;

/// <summary>RegionUse::Flags of src/ir/item.h: what a kernel does to a member of captured objects.</summary>
[Flags]
internal enum Use { None = 0, Reads = 1, Writes = 2, Synchronises = 4 }

/// <summary>The constants of src/ir/heap.h.</summary>
internal static class HeapFormat
{
    public const int ZeroBytes = 2048, Limit = ZeroBytes + 8, Statics = ZeroBytes + 64;

    /// <summary>Leaves room below 2 GiB for the workers' records.</summary>
    public const int MostImageBytes = int.MaxValue - (32 << 20);

    public const int ReferenceBytes = 8;

    public static long Aligned(long bytes) => (bytes + 7) & ~7;
}

#pragma warning disable CS0649 // These structs lie over the heap.

internal struct ObjectHeader
{
    public int Class;

    /// <summary>
    /// The hash code if the kernel needs it, or else one more than the index in the segment. Zero if the kernel made
    /// the object, until the host has made it too.
    /// </summary>
    public int Identity;
}

/// <summary>The start of an array, a string or a device array. Further axes follow the first.</summary>
internal unsafe struct SequenceHeader
{
    public ObjectHeader Object;
    public int Count, Rank;
    public long Data;
    public Axis First;

    public static int BytesFor(int rank) => sizeof(SequenceHeader) + (rank - 1) * sizeof(Axis);
}

internal readonly record struct Axis(int Length, int LowerBound);

/// <summary>The offsets from <see cref="Begin"/> up to <see cref="End"/>.</summary>
internal readonly record struct Stretch(int Begin, int End)
{
    public int Bytes => End - Begin;

    public bool IsEmpty => End == Begin;

    /// <summary>Grows to include another.</summary>
    public Stretch With(int begin, int end) => new(IsEmpty ? begin : Math.Min(Begin, begin), Math.Max(End, end));
}
