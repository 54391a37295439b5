using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;

namespace Kiln.Heap;

/// <summary>Copies objects, and all that a kernel can reach from them, to the end of a segment of an image.</summary>
/// <remarks>
/// Each reference is read once, so another thread that changes the graph cannot make the image unsafe.
/// </remarks>
internal sealed unsafe class ImageWriter(byte* heap, AddressIndex addresses)
{
    /// <summary>From this size on, pinning an array is cheaper than copying it.</summary>
    private const int LargeBytes = 2048;

    /// <summary>A kept array is copied only once, so only its room in the heap counts.</summary>
    private const int LargeKeptBytes = 1 << 20;

    /// <summary>The arrays with references still to be translated, from some element on.</summary>
    private readonly Stack<(Copied Array, int Next)> arrays = [];

    private HeapPlan plan = null!;
    private Segment segment = null!;
    private KeptImage? kept;
    private bool isKept;

    /// <summary>The number of the segment's objects whose fields have been copied.</summary>
    private int copied;

    /// <summary>Up to this offset, a plain object can be added without further questions.</summary>
    private int quickEnd;

    private (nint MethodTable, int Bytes) lastPlain;

    /// <summary>The arrays that are also regions of the launch, and so must not be copied.</summary>
    public List<object> RegionArrays { get; } = [];

    /// <summary>The classes met that the kernel must learn.</summary>
    public HashSet<object> UnknownClasses { get; } = [];

    /// <summary>
    /// Starts on the part of an image that is written for each launch, which may refer into the kept part.
    /// </summary>
    public void Begin(HeapPlan plan, Segment segment, KeptImage? kept)
    {
        (this.plan, this.segment, this.kept, isKept, copied) = (plan, segment, kept, false, segment.Count);
        lastPlain = default;
        quickEnd = kept == null ? HeapFormat.MostImageBytes - ClassLayout.MostPlainBytes : -1;
    }

    public void BeginKept(HeapPlan plan, Segment segment)
    {
        addresses.Clear();
        Begin(plan, segment, null);
        isKept = true;
    }

    public void Forget()
    {
        plan = null!;
        arrays.Clear();
        RegionArrays.Clear();
        UnknownClasses.Clear();
    }

    public void CopyStatics()
    {
        foreach (HeapPlan.Static field in plan.Statics)
        {
            ref byte value = ref field.Address();
            field.Parts.CopyToHeap(ref value, heap);
            TranslateReferences(field.Parts, ref value, heap);
            foreach (Part part in field.Parts.Indirect)
                *(long*)(heap + part.Heap) = part.Heap + Parts.IndirectBytes;
        }
    }

    /// <summary>The object's reference. The object is in the image only after <see cref="Finish"/>.</summary>
    /// <remarks>This is the common case alone: with no calls, it keeps all in registers.</remarks>
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    public int Translate(object instance)
    {
        int* slot = addresses.NearSlotOf(instance);
        if (slot == null)
            return TranslateAny(instance);
        if (*slot != 0)
            return *slot;

        Segment to = segment;
        int offset = to.End;
        if (ClassLayout.MethodTableOf(instance) != lastPlain.MethodTable)
        {
            ClassLayout layout = plan.RecentLayoutOf(instance);
            if (!layout.Fits(instance) || !layout.IsPlain)
                return TranslateAny(instance);
            lastPlain = (layout.MethodTable, layout.Bytes);
        }
        if (offset > quickEnd || !to.HasRoom)
            return TranslateAny(instance);
        to.End = offset + lastPlain.Bytes;
        *slot = offset;
        to.Append(instance, offset);
        return offset;
    }

    /// <summary>Copies the objects that have been given a reference, and so finds more.</summary>
    public void Finish()
    {
        int first = copied;
        for (CopyFields(); arrays.TryPop(out (Copied Array, int Next) rest); CopyFields())
            TranslateElements(rest.Array, rest.Next);
        for (int index = plan.NeedsHashCodes ? first : copied; index < copied; index++)
            ((ObjectHeader*)(heap + segment[index].Offset))->Identity =
                RuntimeHelpers.GetHashCode(segment[index].Instance);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private int TranslateAny(object instance)
    {
        ref int slot = ref segment.SlotOf(instance);
        if (slot != 0 || (kept != null && kept.Claims(instance, out slot)))
            return slot;

        ClassLayout layout = plan.LayoutOf(instance);
        int offset = slot = Reserve(layout.Bytes);
        segment.MakeRoom();
        segment.Append(instance, offset);
        if (!layout.IsPlain && AddTheRest(instance, layout, offset))
            arrays.Push((new Copied(instance, offset), 0));
        return offset;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void CopyFields()
    {
        int index = copied;
        ClassLayout layout = ClassLayout.None;
        Parts fields = layout.Captured;
        for (; index < segment.Count; index++)
        {
            (object instance, int offset) = segment[index];
            if (!layout.Fits(instance))
                fields = (layout = plan.LayoutOf(instance)).Captured;
            byte* copy = heap + offset;
            *(long*)copy = (uint)layout.Id | ((index + 1L) << 32);
            fields.CopyToHeap(ref Fields.DataOf(instance), copy);
            if (fields.IsWritten)
                segment.Written = segment.Written.With(offset, offset + layout.Bytes);
            TranslateReferences(fields, ref Fields.DataOf(instance), copy);
        }
        copied = index;
    }

    /// <summary>
    /// Does a batch, which is small enough for its objects to stay in the cache until they are copied.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void TranslateElements(Copied holder, int first)
    {
        const int Batch = 256;
        var array = Unsafe.As<Array>(holder.Instance);
        ClassLayout layout = plan.LayoutOf(array);
        int count = Math.Min(array.Length - first, Batch), stride = layout.Element.End;
        if (first + count < array.Length)
            arrays.Push((holder, first + count));
        foreach (ref readonly Part part in layout.Element.References.AsSpan())
        {
            int start = first * stride + part.Managed;
            ref byte source = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), start);
            segment.Addresses?.Prefetch(ref source, stride, count);
            TranslateColumn(ref source, heap + holder.Offset + layout.Bytes + start, stride, count * stride);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private void TranslateColumn(ref byte source, byte* copy, nint stride, nint end)
    {
        for (nint at = 0; at < end; at += stride)
            *(long*)(copy + at) = ReferenceTo(ref Unsafe.Add(ref source, at));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private void TranslateReferences(Parts parts, ref byte source, byte* copy)
    {
        foreach (ref readonly Part part in parts.References.AsSpan())
            *(long*)(copy + part.Heap) = ReferenceTo(ref Unsafe.Add(ref source, part.Managed));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int ReferenceTo(ref byte place) =>
        Unsafe.As<byte, object?>(ref place) is { } referent ? Translate(referent) : 0;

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
            segment.Written = segment.Written.With(OffsetOf(header), segment.End);
        return hasReferences;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private bool StaysOutside(Array array, ClassLayout layout, long bytes)
    {
        bool copiesOnce =
            isKept && !(plan.RunsOnHost && layout.Element.IsWritten) && segment.End < HeapFormat.MostImageBytes / 2;
        if (bytes >= (copiesOnce ? LargeKeptBytes : LargeBytes) ||
            (plan.RunsOnHost && (layout.ElementUse & Use.Synchronises) != 0))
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
