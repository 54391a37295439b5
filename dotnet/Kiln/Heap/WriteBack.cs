using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;

namespace Kiln.Heap;

/// <summary>
/// Stores into captured objects and statics what a kernel has changed in their copies, and nothing else.
/// </summary>
/// <param name="plan">The kernel's.</param>
/// <param name="now">The heap after the launch.</param>
/// <param name="sent">The heap before it, as far as the kernel may write.</param>
/// <param name="referents">Gives the objects for references.</param>
/// <param name="changed">If not null, gets the objects that were changed.</param>
internal unsafe ref struct WriteBack(HeapPlan plan, byte* now, byte* sent, Referents referents, List<object>? changed)
{
    /// <summary>
    /// The highest reference that was stored, or <see cref="int.MaxValue"/> once one was to an object outside the heap.
    /// </summary>
    public int HighestReference { get; private set; }

    public void StoreStatics()
    {
        foreach (HeapPlan.Static field in plan.Statics)
        {
            if (field.Parts.IsWritten)
                Store(field.Parts, ref field.Address(), 0);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Store(Segment segment)
    {
        (int at, int end) = segment.Written;
        HighestReference = 0;
        for (int index = 0; at < end && (at += Bytes.SameFor(now + at, sent + at, end - at)) < end;)
        {
            index = segment.IndexCovering(at, index);
            (object instance, int offset) = segment[index];
            ClassLayout layout = plan.LayoutOf(instance);
            bool differs = layout.Kind == ClassKind.Array
                ? StoreElements(Unsafe.As<Array>(instance), layout, offset)
                : Store(layout.Captured, ref Fields.DataOf(instance), offset);
            if (differs)
                changed?.Add(instance);
            at = ++index < segment.Count ? segment[index].Offset : end;
        }
    }

    private bool StoreElements(Array array, ClassLayout layout, int offset)
    {
        var header = (SequenceHeader*)(sent + offset);
        Parts element = layout.Element;
        offset += layout.Bytes;
        if (!element.IsWritten || header->Data != offset)
            return false;

        ref byte first = ref MemoryMarshal.GetArrayDataReference(array);
        int stride = element.End, bytes = header->Count * stride;
        if (element.References.Length == 0)
            return Bytes.StoreChanges(ref first, now + offset, sent + offset, bytes, UnitOf(element.Plain[0]));
        bool differs = false;
        for (int at = 0; at < bytes; at += stride)
        {
            at += Bytes.SameFor(now + offset + at, sent + offset + at, bytes - at) / stride * stride;
            differs |= at < bytes && Store(element, ref Unsafe.Add(ref first, at), offset + at);
        }
        return differs;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private bool Store(Parts parts, ref byte value, int offset)
    {
        bool differs = false;
        foreach (ref readonly Part part in parts.Plain.AsSpan())
        {
            int at = offset + part.Heap;
            if ((part.Use & Use.Writes) != 0)
                differs |= Bytes.StoreChanges(
                    ref Unsafe.Add(ref value, part.Managed), now + at, sent + at, part.Bytes, UnitOf(part));
        }
        foreach (ref readonly Part part in parts.References.AsSpan())
        {
            long reference = *(long*)(now + offset + part.Heap);
            if ((part.Use & Use.Writes) == 0 || reference == *(long*)(sent + offset + part.Heap))
                continue;
            Unsafe.As<byte, object?>(ref Unsafe.Add(ref value, part.Managed)) =
                referents.Resolve(reference, part.Type!);
            HighestReference =
                Math.Max(HighestReference, reference is > 0 and < HeapFormat.ZeroBytes ? int.MaxValue : (int)reference);
            differs = true;
        }
        return differs;
    }

    private static int UnitOf(in Part part) => part.Type != null ? part.Bytes : 1;
}
