namespace Kiln.Heap;

/// <summary>Some plain bytes or one reference, with their offsets in a managed value and in the heap's copy of it.</summary>
/// <param name="Managed">From the first byte of the object's fields, of the element, or of the static.</param>
/// <param name="Heap">From the start of the object, of the element, or of the heap.</param>
/// <param name="Bytes">The size.</param>
/// <param name="Use">What the kernel does to it.</param>
/// <param name="Type">Of a reference, or of plain bytes that are one primitive.</param>
internal readonly record struct Part(int Managed, int Heap, int Bytes, Use Use, Type? Type);

/// <summary>The members of an object, an element or a static that pass between the CLR and the heap.</summary>
internal sealed class Parts
{
    /// <summary>An indirect field's value follows the word that says where it is.</summary>
    public const int IndirectBytes = 8;

    public Part[] Plain { get; private set; } = [];

    public Part[] References { get; private set; } = [];

    /// <summary>The fields that Synchronise, each at the offset of that word.</summary>
    public Part[] Indirect { get; private set; } = [];

    /// <summary>Where the last part ends in the heap.</summary>
    public int End { get; private set; }

    public bool IsWritten { get; private set; }

    /// <summary>Adds a member of that type. With <paramref name="inPlace"/>, one that Synchronises is not copied.</summary>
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
            References = [.. References, new Part(managed + offset, heap + offset, HeapFormat.ReferenceBytes, use, referent)];
            done = offset + HeapFormat.ReferenceBytes;
        }
        AddPlain(shape.Bytes);

        void AddPlain(int end)
        {
            if (end > done)
                Plain = [.. Plain, new Part(managed + done, heap + done, end - done, use, type.IsPrimitive || type.IsEnum ? type : null)];
        }
    }
}
