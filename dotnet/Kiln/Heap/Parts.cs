using System.Runtime.CompilerServices;

namespace Kiln.Heap;

/// <summary>
/// Some plain bytes or one reference, with their offsets in a managed value and in the heap's copy of it.
/// </summary>
/// <param name="Managed">From the first byte of the object's fields, of the element, or of the static.</param>
/// <param name="Heap">From the start of the object, of the element, or of the heap.</param>
/// <param name="Bytes">The size.</param>
/// <param name="Use">What the kernel does to it.</param>
/// <param name="Type">Of a reference, or of plain bytes that are one primitive.</param>
internal readonly record struct Part(int Managed, int Heap, int Bytes, Use Use, Type? Type);

/// <summary>The members of an object, an element or a static that pass between the CLR and the heap.</summary>
internal sealed unsafe class Parts
{
    /// <summary>An indirect field's value follows the word that says where it is.</summary>
    public const int IndirectBytes = 8;

    /// <summary>Up to this size, single moves are quicker than a call that copies a block.</summary>
    private const int MostBytesMoved = 64;

    // The plain parts again, sorted so that copying them takes few decisions.
    private Move[] words = [], halves = [];
    private Part[] others = [];

    public Part[] Plain { get; private set; } = [];

    public Part[] References { get; private set; } = [];

    /// <summary>The fields that Synchronise, each at the offset of that word.</summary>
    public Part[] Indirect { get; private set; } = [];

    /// <summary>Where the last part ends in the heap.</summary>
    public int End { get; private set; }

    public bool IsWritten { get; private set; }

    /// <summary>
    /// Adds a member of that type. With <paramref name="inPlace"/>, one that Synchronises is not copied.
    /// </summary>
    public void Add(Type type, int managed, int heap, Use use, bool inPlace = false)
    {
        ValueShape shape = ValueShape.Of(type);
        bool isIndirect = (use & Use.Synchronises) != 0;
        if (isIndirect)
        {
            Indirect = [.. Indirect, new Part(managed, heap, shape.Bytes, use, null)];
            heap += IndirectBytes;
        }
        End = Math.Max(End, heap + shape.Bytes);
        if (isIndirect && inPlace)
            return;

        IsWritten |= (use & Use.Writes) != 0;
        int done = 0;
        foreach ((int offset, Type referent) in shape.References)
        {
            AddPlain(offset);
            References =
                [.. References, new Part(managed + offset, heap + offset, HeapFormat.ReferenceBytes, use, referent)];
            done = offset + HeapFormat.ReferenceBytes;
        }
        AddPlain(shape.Bytes);

        void AddPlain(int end)
        {
            if (end > done)
                Add(new Part(
                    managed + done, heap + done, end - done, use, type.IsPrimitive || type.IsEnum ? type : null));
        }
    }

    /// <summary>Copies the plain parts of a managed value.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void CopyToHeap(ref byte value, byte* copy)
    {
        foreach (Move move in words)
            Unsafe.WriteUnaligned(
                copy + move.Heap, Unsafe.ReadUnaligned<long>(ref Unsafe.Add(ref value, move.Managed)));
        foreach (Move move in halves)
            Unsafe.WriteUnaligned(copy + move.Heap, Unsafe.ReadUnaligned<int>(ref Unsafe.Add(ref value, move.Managed)));
        if (others.Length > 0)
            CopyOthers(ref value, copy);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private void CopyOthers(ref byte value, byte* copy)
    {
        foreach (ref readonly Part part in others.AsSpan())
            Bytes.Copy(ref copy[part.Heap], ref Unsafe.Add(ref value, part.Managed), part.Bytes);
    }

    private void Add(Part part)
    {
        Plain = [.. Plain, part];
        if (part.Bytes > MostBytesMoved || part.Bytes % sizeof(int) != 0)
        {
            others = [.. others, part];
            return;
        }
        int at = 0;
        for (; at + sizeof(long) <= part.Bytes; at += sizeof(long))
            words = [.. words, new Move(part.Managed + at, part.Heap + at)];
        if (at < part.Bytes)
            halves = [.. halves, new Move(part.Managed + at, part.Heap + at)];
    }

    private readonly record struct Move(nint Managed, nint Heap);
}
