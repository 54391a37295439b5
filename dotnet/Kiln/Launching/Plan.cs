using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Heap;
using Kiln.Interop;

namespace Kiln.Launching;

/// <summary>What a kernel reads from the managed heap at each launch. src/captures/plan.h explains it.</summary>
internal sealed class Plan
{
    private readonly Step[] nodes, slots;
    private readonly HeapPlan? heap;

    public Plan(nint kernel, Handles handles, object[] classes, bool runsOnHost)
    {
        NativeBytes encoded = Native.KernelPlan(kernel);
        nodes = Decode(encoded.ReadList<Entry>(), handles);
        slots = Decode(encoded.ReadList<Entry>(), handles);
        Regions = Array.FindAll(slots, slot => slot.Source is Source.Data or Source.FieldAddress);
        for (int region = 0; region < Regions.Length; region++)
            Regions[region].IsWritten = Native.WritesRegion(kernel, region) != 0;
        Tokens = Array.FindAll(slots, slot => slot.Source == Source.Token);
        HeapSlot = Array.FindIndex(slots, slot => slot.Source == Source.Heap);
        RunsOnHost = runsOnHost;
        if (HasHeap || Array.Exists(slots, slot => slot.Source == Source.Class))
            heap = new HeapPlan(encoded, handles, classes, runsOnHost);
    }

    public enum Source { Target, Literal, Reference, Token, Value, Measure, Data, FieldAddress, Class, Heap }

    public int NodeCount => nodes.Length;

    public int SlotCount => slots.Length;

    public IReadOnlyList<Step> Nodes => nodes;

    public IReadOnlyList<Step> Slots => slots;

    /// <summary>
    /// The slots that hold the address of a region, in the order of the launch's regions, but for the heap.
    /// </summary>
    public Step[] Regions { get; }

    public Step[] Tokens { get; }

    public int HeapSlot { get; }

    public bool HasHeap => HeapSlot >= 0;

    /// <summary>Whether the kernel has a heap or Class slots, and so a <see cref="Heap"/>.</summary>
    public bool SeesClasses => heap != null;

    public HeapPlan Heap => heap!;

    /// <summary>Whether the kernel can address the CLR's own memory.</summary>
    public bool RunsOnHost { get; }

    /// <summary>Zero for null, or one more than the first node that is this object.</summary>
    public static ulong TokenOf(object? value, ReadOnlySpan<object?> objects)
    {
        if (value == null)
            return 0;
        int first = 0;
        while (objects[first] != value)
            first++;
        return (ulong)first + 1;
    }

    /// <summary>Whether a launch that found <paramref name="objects"/> may write elements of the array.</summary>
    public bool MayWrite(Array array, ReadOnlySpan<object?> objects)
    {
        foreach (Step region in Regions)
        {
            if (region is { IsWritten: true, Source: Source.Data } && objects[region.Node] == array)
                return true;
        }
        return HasHeap && Heap.LayoutOf(array).Element.IsWritten;
    }

    /// <summary>The field that is the region, or that refers to it.</summary>
    public FieldInfo? FieldOf(Step region) => region.FieldInfo ?? nodes[region.Node].FieldInfo;

    /// <summary>
    /// Follows the paths from the delegate's target and from statics to the objects that the kernel uses.
    /// </summary>
    public void FindObjects(object? target, Span<object?> objects)
    {
        foreach (Step node in nodes)
        {
            objects[node.Index] = node.Source switch
            {
                Source.Target => target,
                Source.Literal => node.Literal,
                _ => ReferenceAt(ref node.Field(objects)),
            };
        }
    }

    /// <summary>
    /// Fills every slot but those of regions, and returns the classes that the kernel must learn first, if any.
    /// </summary>
    public unsafe HashSet<object>? ReadArguments(Span<object?> objects, ulong* arguments)
    {
        HashSet<object>? unknown = null;
        foreach (Step slot in slots)
        {
            arguments[slot.Index] = slot.Source switch
            {
                Source.Token => TokenOf(objects[slot.Node], objects),
                Source.Value => ValueAt(ref slot.Field(objects), slot.Bytes),
                Source.Measure => objects[slot.Node] is { } sequence ? (uint)MeasureOf(sequence, slot.Number) : 0,
                Source.Class => objects[slot.Node] is { } instance ? (uint)ClassOf(instance, ref unknown) : 0,
                _ => 0,
            };
        }
        return unknown;
    }

    private int ClassOf(object instance, ref HashSet<object>? unknown)
    {
        ClassLayout layout = Heap.LayoutOf(instance);
        if (layout.IsUnknown)
            (unknown ??= []).Add(layout.Class);
        return layout.Id;
    }

    private static Step[] Decode(ReadOnlySpan<Entry> entries, Handles handles)
    {
        var steps = new Step[entries.Length];
        for (int i = 0; i < steps.Length; i++)
            steps[i] = new Step(i, entries[i], handles);
        return steps;
    }

    private static object? ReferenceAt(ref byte place) =>
        Unsafe.IsNullRef(ref place) ? null : Unsafe.As<byte, object?>(ref place);

    private static ulong ValueAt(ref byte place, int bytes) => Unsafe.IsNullRef(ref place) ? 0 : bytes switch
    {
        1 => place,
        2 => Unsafe.ReadUnaligned<ushort>(ref place),
        4 => Unsafe.ReadUnaligned<uint>(ref place),
        _ => Unsafe.ReadUnaligned<ulong>(ref place),
    };

    private static int MeasureOf(object sequence, int measure) => sequence switch
    {
        _ when measure == Measures.HashCode => RuntimeHelpers.GetHashCode(sequence),
        Array array when measure == Measures.Count => (int)Math.Min(array.LongLength, int.MaxValue),
        Array array when measure == Measures.Rank => array.Rank,
        Array array when measure / 2 - 1 is var axis && axis < array.Rank =>
            measure % 2 == 0 ? array.GetLength(axis) : array.GetLowerBound(axis),
        string text => text.Length,
        _ => 0,
    };

    internal readonly record struct Entry(Source Source, int Node, int Number, int Offset, int Bytes);

    /// <summary>An entry, with its field found.</summary>
    internal sealed class Step
    {
        private readonly Fields.StaticAddress? staticAddress;
        private readonly Fields.InstanceAddress? addedAddress;
        private readonly Type? owner;
        private readonly int offset;
        private Type? checkedType;

        public Step(int index, Entry entry, Handles handles)
        {
            Index = index;
            (Source, Node, Number, offset, Bytes) = entry;
            OffsetInField = offset;
            if (Source == Source.Literal)
                Literal = handles[Number];
            if (Source is not (Source.Reference or Source.Value or Source.FieldAddress))
                return;

            FieldInfo field = handles.Field(Number);
            FieldInfo = field;
            owner = field.DeclaringType;
            if (field.IsStatic)
                staticAddress = Fields.AddressOf(field);
            else if (HotReload.HasAdded(field))
                addedAddress = Fields.AddressWithin(field);
            else
                offset += Fields.OffsetOf(field);
        }

        public int Index { get; }

        public Source Source { get; }

        public int Node { get; }

        public int Number { get; }

        public int OffsetInField { get; }

        public int Bytes { get; }

        public object? Literal { get; }

        /// <summary>Of a region: whether the kernel may write it.</summary>
        public bool IsWritten { get; set; }

        /// <summary>Of a token: whether the object must be in the heap.</summary>
        public bool IsRoot => Number == 1;

        public FieldInfo? FieldInfo { get; }

        /// <summary>The bytes that this entry names, or a null reference where the path to them is broken.</summary>
        public ref byte Field(Span<object?> objects)
        {
            if (staticAddress != null)
                return ref Unsafe.Add(ref staticAddress(), offset);
            if (objects[Node] is not { } instance ||
                (instance.GetType() != checkedType && !HasField(instance.GetType())))
                return ref Unsafe.NullRef<byte>();
            return ref Unsafe.Add(
                ref addedAddress == null ? ref Fields.DataOf(instance) : ref addedAddress(instance), offset);
        }

        // The compiler may name objects that never reach the access, and those can be of any class.
        private bool HasField(Type type)
        {
            bool hasField = HiddenFields.Has(type, owner!);
            if (hasField && !type.IsCollectible)
                checkedType = type;
            return hasField;
        }
    }
}
