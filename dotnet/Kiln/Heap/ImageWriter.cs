using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;

namespace Kiln.Heap;

/// <summary>Copies objects, and all that a kernel can reach from them, to the end of a segment of an image.</summary>
/// <remarks>Each reference is read once, so another thread that changes the graph cannot make the image unsafe.</remarks>
internal sealed unsafe class ImageWriter(byte* heap)
{
    /// <summary>From this size on, pinning an array is cheaper than copying it.</summary>
    private const int LargeBytes = 2048;

    /// <summary>A kept array is copied only once, so only its room in the heap counts.</summary>
    private const int LargeKeptBytes = 1 << 20;

    private HeapPlan plan = null!;
    private Segment segment = null!;
    private KeptImage? kept;
    private bool isKept;

    /// <summary>The objects whose references are still to be translated.</summary>
    private int[] pending = new int[64];
    private int pendingCount;

    /// <summary>The arrays that are also regions of the launch, and so must not be copied.</summary>
    public List<object> RegionArrays { get; } = [];

    /// <summary>The classes met that the kernel must learn.</summary>
    public HashSet<object> UnknownClasses { get; } = [];

    /// <summary>Starts on the part of an image that is written for each launch, which may refer into the kept part.</summary>
    public void Begin(HeapPlan plan, Segment segment, KeptImage? kept) =>
        (this.plan, this.segment, this.kept, isKept, pendingCount) = (plan, segment, kept, false, 0);

    public void BeginKept(HeapPlan plan, Segment segment) =>
        (this.plan, this.segment, kept, isKept, pendingCount) = (plan, segment, null, true, 0);

    public void Forget()
    {
        plan = null!;
        RegionArrays.Clear();
        UnknownClasses.Clear();
    }

    public void CopyStatics()
    {
        foreach (HeapPlan.Static field in plan.Statics)
        {
            ref byte value = ref field.Address();
            CopyPlain(field.Parts, ref value, heap);
            TranslateReferences(field.Parts, ref value, heap);
            foreach (Part part in field.Parts.Indirect)
                *(long*)(heap + part.Heap) = part.Heap + Parts.IndirectBytes;
        }
    }

    /// <summary>The object's reference. What it refers to is in the image only after <see cref="Finish"/>.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public int Translate(object instance)
    {
        ObjectTable objects = segment.Objects;
        int hash = objects.HashOf(instance);
        int offset = objects.Find(instance, hash);
        if (offset != 0 || (kept != null && kept.Claims(instance, out offset)))
            return offset;

        ClassLayout layout = plan.LayoutOf(instance);
        offset = Reserve(layout.Bytes);
        *(ObjectHeader*)(heap + offset) = new ObjectHeader { Class = layout.Id, Identity = objects.Count + 1 };
        Parts fields = layout.Captured;
        CopyPlain(fields, ref Fields.DataOf(instance), heap + offset);
        if (fields.IsWritten)
            segment.Written = segment.Written.Through(offset, segment.End);
        if (fields.References.Length > 0 | (!layout.IsPlain && AddTheRest(instance, layout, offset)))
        {
            if (pendingCount == pending.Length)
                Array.Resize(ref pending, 2 * pendingCount);
            pending[pendingCount++] = objects.Count;
        }
        objects.Add(instance, hash, offset);
        return offset;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Finish()
    {
        while (pendingCount > 0)
        {
            int index = pending[--pendingCount];
            object instance = segment.Objects[index];
            byte* copy = heap + segment.Objects.NumberAt(index);
            ClassLayout layout = plan.LayoutOf(instance);
            if (layout.Kind != ClassKind.Array)
            {
                TranslateReferences(layout.Captured, ref Fields.DataOf(instance), copy);
                continue;
            }
            ref byte elements = ref MemoryMarshal.GetArrayDataReference(Unsafe.As<Array>(instance));
            nint stride = layout.Element.End, end = ((SequenceHeader*)copy)->Count * stride;
            for (nint at = 0; at < end; at += stride)
                TranslateReferences(layout.Element, ref Unsafe.Add(ref elements, at), copy + layout.Bytes + at);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void CopyPlain(Parts parts, ref byte source, byte* copy)
    {
        foreach (ref readonly Part part in parts.Plain.AsSpan())
            Bytes.Copy(ref copy[part.Heap], ref Unsafe.Add(ref source, part.Managed), part.Bytes);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void TranslateReferences(Parts parts, ref byte source, byte* copy)
    {
        foreach (ref readonly Part part in parts.References.AsSpan())
        {
            object? referent = Unsafe.As<byte, object?>(ref Unsafe.Add(ref source, part.Managed));
            *(long*)(copy + part.Heap) = referent == null ? 0 : Translate(referent);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int Reserve(long bytes)
    {
        int offset = segment.End;
        if (bytes > HeapFormat.MostImageBytes - offset)
            throw TooLarge();
        segment.End = offset + (int)bytes;
        return offset;
    }

    private static DeviceException TooLarge() => new(
        "The objects that this kernel reaches take more than the 2 GiB that it can address. " +
        "Launch it on parts of them, or hold the bulk in arrays of plain values, which do not count.");

    /// <summary>Returns whether there are elements with references.</summary>
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private bool AddTheRest(object instance, ClassLayout layout, int offset)
    {
        if (layout.IsUnknown)
            UnknownClasses.Add(layout.Class);
        foreach (Part part in layout.Captured.Indirect)
        {
            *(long*)(heap + offset + part.Heap) = offset + part.Heap + Parts.IndirectBytes;
            if (plan.RunsOnHost)
                segment.Outside.Add(new Outside(instance, offset + part.Heap, part.Managed, part.Bytes, part.Use));
        }
        if (layout.Kind == ClassKind.Object)
            return false;

        var header = (SequenceHeader*)(heap + offset);
        int length = layout.Kind == ClassKind.String ? Unsafe.As<string>(instance).Length : 0;
        (header->Count, header->Rank, header->Data, header->First) = (length, layout.Rank, 0, new Axis(length, 0));
        if (layout.Kind == ClassKind.Array)
            return AddArray(Unsafe.As<Array>(instance), layout, header);
        if (layout.ElementUse == Use.None)
            return false;
        if (layout.Kind == ClassKind.DeviceArray)
        {
            segment.Outside.Add(new Outside(instance, OffsetOf(&header->Data), 0, 0, layout.ElementUse));
            return false;
        }
        ref char first = ref Unsafe.AsRef(in Unsafe.As<string>(instance).GetPinnableReference());
        header->Data = AddElements(ref Unsafe.As<char, byte>(ref first), (length + 1L) * sizeof(char));
        return false;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool AddArray(Array array, ClassLayout layout, SequenceHeader* header)
    {
        long count = array.LongLength, bytes = count * layout.Element.End;
        header->Count = (int)Math.Min(count, int.MaxValue);
        for (int axis = 0; axis < layout.Rank; axis++)
            (&header->First)[axis] = new Axis(array.GetLength(axis), array.GetLowerBound(axis));
        if (layout.ElementUse == Use.None || count == 0)
            return false;

        bool hasReferences = layout.Element.References.Length > 0;
        if (!hasReferences && StaysOutside(array, layout, bytes))
        {
            segment.Outside.Add(new Outside(array, OffsetOf(&header->Data), 0, bytes, layout.ElementUse));
            return false;
        }
        header->Data = layout.Element.Plain.Length > 0
            ? AddElements(ref MemoryMarshal.GetArrayDataReference(array), bytes)
            : Reserve(bytes);
        if (layout.Element.IsWritten)
            segment.Written = segment.Written.Through(OffsetOf(header), segment.End);
        return hasReferences;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool StaysOutside(Array array, ClassLayout layout, long bytes)
    {
        bool copiesOnce = isKept && !(plan.RunsOnHost && layout.Element.IsWritten) && segment.End < HeapFormat.MostImageBytes / 2;
        if (bytes >= (copiesOnce ? LargeKeptBytes : LargeBytes) || (plan.RunsOnHost && (layout.ElementUse & Use.Synchronises) != 0))
            return true;
        foreach (object region in CollectionsMarshal.AsSpan(RegionArrays))
        {
            if (region == array)
                return true;
        }
        return false;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int AddElements(ref byte first, long bytes)
    {
        int offset = Reserve(HeapFormat.Aligned(bytes));
        Unsafe.CopyBlockUnaligned(ref heap[offset], ref first, (uint)bytes);
        return offset;
    }

    private int OffsetOf(void* place) => (int)((byte*)place - heap);
}
