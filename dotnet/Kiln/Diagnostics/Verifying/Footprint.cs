using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;
using Kiln.Heap;
using Kiln.Launching;

namespace Kiln.Diagnostics;

/// <summary>An object that a launch reaches.</summary>
/// <param name="Instance">The original.</param>
/// <param name="Parent">The object in which it was first found, if any.</param>
/// <param name="Field">The field or static that holds it; null in an array.</param>
/// <param name="Offset">Where it lies in that field or array.</param>
/// <param name="IsFixed">Whether the CLR cannot be pointed at a copy, as with what statics reach.</param>
internal sealed record Reached(object Instance, Reached? Parent, FieldInfo? Field, long Offset, bool IsFixed)
{
    public int Number { get; init; }

    public bool IsWritten { get; set; }
}

/// <summary>What a kernel may write: a static, a field of one object, or all elements of an array.</summary>
internal sealed record Variable(Reached? Owner, FieldInfo? Field, int Offset, Type Type, long Count, Latitude Latitude);

/// <summary>All that a launch reaches through the fields which its kernel uses, and the variables in that.</summary>
internal sealed class Footprint
{
    private readonly Device device;
    private readonly Kernel kernel;
    private readonly Dictionary<object, Reached> reached = new(ReferenceEqualityComparer.Instance);
    private readonly HashSet<FieldInfo> fields = [];
    private readonly Dictionary<Type, (FieldInfo Info, int Offset)[]> fieldsByType = [];

    /// <summary>By field or by array.</summary>
    private readonly Dictionary<object, Latitude> written = [];

    public Footprint(Device device, Rehearsal launch, object? target, Latitude[] regions)
    {
        (this.device, kernel) = (device, launch.Kernel);
        Plan plan = kernel.Plan;
        foreach (Plan.Step step in (Plan.Step[])[.. plan.Nodes, .. plan.Slots])
        {
            if (step.FieldInfo is { } field)
                fields.Add(field);
        }
        fields.UnionWith(HeapFields().Select(field => field.Info));
        NoteWrites(launch.Objects, regions);

        foreach (FieldInfo field in fields.Where(field => field.IsStatic))
        {
            Follow(ref Snapshot.AddressOf(field), field.FieldType, null, field, 0, isFixed: true);
            if (written.TryGetValue(field, out Latitude latitude))
                Variables.Add(new Variable(null, field, 0, field.FieldType, 1, latitude));
        }
        foreach (Plan.Step node in plan.Nodes)
            Add(node.Literal, null, null, 0, isFixed: true);
        int next = Walk(0);
        // A copy would have another hash code.
        Add(target, null, null, 0, isFixed: (plan.HasHeap && plan.Heap.NeedsHashCodes) ||
            plan.Slots.Any(slot => slot is { Source: Plan.Source.Measure, Number: < 0 }));
        Walk(next);
    }

    /// <summary>Each after the one in which it was found.</summary>
    public List<Reached> Objects { get; } = [];

    public List<Variable> Variables { get; } = [];

    /// <summary>Whether the kernel may write a static, or an object for which no copy can stand in.</summary>
    public bool WritesFixed =>
        Variables.Exists(variable => variable.Owner is null or { IsFixed: true, Instance: not DeviceMemory });

    public Reached? Find(object instance) => reached.GetValueOrDefault(instance);

    /// <summary>The instance fields of a class that the kernel uses.</summary>
    public (FieldInfo Info, int Offset)[] FieldsOf(Type type) =>
        fieldsByType.TryGetValue(type, out (FieldInfo, int)[]? known) ? known : fieldsByType[type] =
            [.. fields.Where(field => !field.IsStatic && HiddenFields.Has(type, field.DeclaringType!))
                .Select(field => (field, Fields.OffsetOf(field)))];

    public string NameOf(Variable variable)
    {
        string owner = variable.Owner == null ? "" : NameOf(variable.Owner);
        return variable.Field == null ? owner : Names.Member(owner, variable.Field);
    }

    private string NameOf(Reached item)
    {
        const int MostSteps = 12;
        Stack<Reached> path = [];
        for (Reached? step = item; step != null; step = step.Parent)
            path.Push(step);
        string name = "";
        foreach (Reached step in path)
        {
            if (step.Field != null)
            {
                name = Names.Member(name, step.Field) +
                    Names.PartAt(step.Field.FieldType, (int)step.Offset, IntPtr.Size).Path;
            }
            else if (step.Parent?.Instance is Array array && array.GetType().GetElementType() is { } element)
            {
                (long index, long offset) = Math.DivRem(step.Offset, ValueShape.Of(element).Bytes);
                name += Names.Index(array, index) + Names.PartAt(element, (int)offset, IntPtr.Size).Path;
            }
            else if (step.IsFixed && kernel.Plan.Nodes.Any(node => node.Literal == step.Instance))
            {
                name = Names.OfConstant(kernel, step.Instance);
            }
            if (name.Count('.') > MostSteps)
                name = "…" + name[name.IndexOf('.', 2)..];
        }
        return name.TrimStart('.');
    }

    private IEnumerable<(FieldInfo Info, Use Use)> HeapFields() => !kernel.Plan.HasHeap ? [] :
    [
        .. kernel.Plan.Heap.Fields.Select(field => (field.Info, field.Use)),
        .. kernel.Plan.Heap.Statics.Select(field => (field.Info, field.Use)),
    ];

    private void NoteWrites(object?[] nodes, Latitude[] regions)
    {
        Plan.Step[] steps = kernel.Plan.Regions;
        object?[] keys = Array.ConvertAll(steps, step => step.FieldInfo ?? nodes[step.Node]);
        // Where two regions are one, the compiler has not seen what flows from one to the other.
        bool isAliased = steps.Index().Any(first => first.Item.IsWritten &&
            keys.Index().Any(other => other.Index != first.Index && AreOne(keys[first.Index], other.Item)));
        Latitude all = isAliased ? regions.Aggregate((first, second) => first | second) : Latitude.None;
        for (int i = 0; i < steps.Length; i++)
        {
            if (steps[i].IsWritten && keys[i] is { } key)
                CollectionsMarshal.GetValueRefOrAddDefault(written, key, out _) |= regions[i] | all;
        }
        if (!kernel.Plan.HasHeap)
            return;
        written[kernel.Plan.Heap] = regions[^1] | all;
        foreach ((FieldInfo field, _) in HeapFields().Where(field => field.Use.HasFlag(Use.Writes)))
            CollectionsMarshal.GetValueRefOrAddDefault(written, field, out _) |= regions[^1] | all;

        static bool AreOne(object? first, object? second) => first != null &&
            (first == second || (first is DeviceMemory one && second is DeviceMemory other && one.Overlaps(other)));
    }

    private int Walk(int next)
    {
        for (; next < Objects.Count; next++)
        {
            Reached item = Objects[next];
            if (item.Instance is Array || (item.Instance is DeviceMemory memory && memory.IsUsableOn(device)))
                VisitElements(item);
            foreach ((FieldInfo field, int offset) in FieldsOf(item.Instance.GetType()))
            {
                Follow(ref Unsafe.Add(ref Fields.DataOf(item.Instance), offset), field.FieldType, item, field, 0,
                    item.IsFixed);
                if (written.TryGetValue(field, out Latitude latitude))
                    AddVariable(new Variable(item, field, offset, field.FieldType, 1, latitude));
            }
        }
        return next;
    }

    private void VisitElements(Reached item)
    {
        Type element = item.Instance.GetType().GetElementType() ?? item.Instance.GetType().GenericTypeArguments[0];
        long count = (item.Instance as Array)?.LongLength
            ?? ((DeviceMemory)item.Instance).Bytes / ValueShape.Of(element).Bytes;
        Use use = kernel.Plan.HasHeap ? kernel.Plan.Heap.LayoutOf(item.Instance).ElementUse : Use.None;
        if (written.TryGetValue(item.Instance, out Latitude latitude) | use.HasFlag(Use.Writes))
            AddVariable(new Variable(
                item, null, 0, element, count, latitude | (use.HasFlag(Use.Writes) ? written[kernel.Plan.Heap] : 0)));
        if (use == Use.None || item.Instance is not Array array ||
            ValueShape.Of(element) is not { References: [_, ..], Bytes: var size })
            return;
        for (long offset = 0; offset < count * size; offset += size)
            Follow(ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)offset), element, item, null,
                offset, item.IsFixed);
    }

    private void AddVariable(Variable variable)
    {
        variable.Owner!.IsWritten = true;
        Variables.Add(variable);
    }

    private void Follow(ref byte value, Type type, Reached? parent, FieldInfo? field, long start, bool isFixed)
    {
        foreach ((int offset, _) in ValueShape.Of(type).References)
            Add(Unsafe.As<byte, object?>(ref Unsafe.Add(ref value, offset)), parent, field, start + offset, isFixed);
    }

    private void Add(object? instance, Reached? parent, FieldInfo? field, long offset, bool isFixed)
    {
        if (instance is null or string || reached.ContainsKey(instance))
            return;
        bool hasNoCopy = isFixed || instance is DeviceMemory or MemberInfo;
        var item = new Reached(instance, parent, field, offset, hasNoCopy) { Number = Objects.Count };
        reached.Add(instance, item);
        Objects.Add(item);
    }
}
