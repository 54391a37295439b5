using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;
using Kiln.Launching;

namespace Kiln.Heap;

/// <summary>
/// Gives the managed objects for the references that a launch left, and makes those that the kernel made.
/// </summary>
/// <remarks>
/// Items that race can leave a reference to anything. Each is therefore checked, so that no such fault of the
/// kernel's reaches the collector.
/// </remarks>
/// <param name="kernel">The kernel that ran.</param>
/// <param name="workspace">Where it ran.</param>
/// <param name="nodes">The objects of its plan, which tokens number from 1.</param>
internal sealed unsafe class Referents(Kernel kernel, Workspace workspace, List<object?> nodes)
{
    private readonly HeapPlan plan = kernel.Plan.Heap;
    private readonly byte* heap = workspace.Heap;
    private readonly Dictionary<int, ClassLayout> layouts = [];

    /// <summary>
    /// A made object's identity is one more than its index here. An exception is null while it is being built.
    /// </summary>
    private readonly List<object?> made = [];

    private readonly Stack<(object Instance, ClassLayout Layout, int Offset)> unfilled = [];

    /// <summary>Objects that refer to an exception which was being built from them.</summary>
    private readonly List<(object Instance, ClassLayout Layout, int Offset)> waiting = [];

    private bool metUnbuilt;

    public object? Resolve(int reference) => Resolve(reference, typeof(object));

    public object? Resolve(long reference, Type type)
    {
        object? referent = Start(reference, type);
        while (unfilled.TryPop(out var next))
        {
            metUnbuilt = false;
            Fill(next.Instance, next.Layout, next.Offset);
            if (metUnbuilt)
                waiting.Add(next);
        }
        return referent;
    }

    private static DeviceException Corrupt() => new(
        "The kernel left a reference to something that is no object of the right type. Its items may have raced to " +
        "write the same field or element, or unsafe code may have written over it.");

    /// <summary>The object, whose fields may still have to be filled.</summary>
    private object? Start(long reference, Type type)
    {
        if (reference == 0)
            return null;
        object? referent;
        if ((ulong)reference < HeapFormat.ZeroBytes)
            referent = reference <= nodes.Count ? nodes[(int)reference - 1] : throw Corrupt();
        else if ((ulong)reference < (ulong)workspace.ImageEnd)
            referent = workspace.CapturedAt((int)reference) ?? throw Corrupt();
        else
            referent = MadeAt(reference);
        return referent == null || type == typeof(object) || referent.GetType() == type ||
            type.IsInstanceOfType(referent)
            ? referent
            : throw Corrupt();
    }

    private object? MadeAt(long reference)
    {
        var header = (ObjectHeader*)Need(reference, sizeof(ObjectHeader));
        if (header->Identity != 0)
        {
            object? known = (uint)(header->Identity - 1) < made.Count ? made[header->Identity - 1] : throw Corrupt();
            metUnbuilt |= known == null;
            return known;
        }

        int offset = (int)reference;
        ClassLayout layout = LayoutAt(offset);
        if (layout.Class is DelegateClass)
            return MakeDelegates(offset);
        made.Add(null);
        int identity = header->Identity = made.Count;
        return made[identity - 1] = layout switch
        {
            { Kind: ClassKind.String } => MakeString(offset),
            { Kind: ClassKind.Array } => MakeArray(layout, offset),
            { Origin: not 0 } => SetFields(MakeException(layout, offset), layout, offset),
            _ => SetFields(RuntimeHelpers.GetUninitializedObject(layout.Type), layout, offset),
        };
    }

    private ClassLayout LayoutAt(int offset)
    {
        int id = ((ObjectHeader*)(heap + offset))->Class;
        if (!layouts.TryGetValue(id, out ClassLayout? layout))
            layouts[id] = layout = plan.LayoutWithId(id) is { Type.IsAbstract: false } found ? found : throw Corrupt();
        Need(offset, layout.Kind == ClassKind.Object ? layout.Made.End : layout.Bytes);
        return layout;
    }

    private byte* Need(long offset, long bytes) => workspace.FetchMade(offset, bytes) ? heap + offset : throw Corrupt();

    private object SetFields(object instance, ClassLayout layout, int offset)
    {
        // An exception's constructor may have thrown one of another class.
        if (instance.GetType() != layout.Type)
            return instance;
        CopyPlain(layout.Made, ref Fields.DataOf(instance), heap + offset);
        if (layout.Made.References.Length > 0)
            unfilled.Push((instance, layout, offset));
        return instance;
    }

    private string MakeString(int offset)
    {
        var header = (SequenceHeader*)(heap + offset);
        return new string((char*)Need(header->Data, (long)header->Count * sizeof(char)), 0, header->Count);
    }

    private Array MakeArray(ClassLayout layout, int offset)
    {
        var header = (SequenceHeader*)(heap + offset);
        var axes = new ReadOnlySpan<Axis>(&header->First, layout.Rank);
        long bytes = (long)header->Count * layout.Element.End;
        byte* elements = Need(header->Data, bytes);
        Array array = layout.Type.IsSZArray
            ? Array.CreateInstanceFromArrayType(layout.Type, header->Count)
            : MakeArray(layout.Type, axes.ToArray());
        if (array.LongLength != header->Count)
            throw Corrupt();
        if (layout.Element.References.Length == 0)
            Unsafe.CopyBlockUnaligned(ref MemoryMarshal.GetArrayDataReference(array), ref *elements, (uint)bytes);
        else
            unfilled.Push((array, layout, (int)header->Data));
        return array;
    }

    private static Array MakeArray(Type type, Axis[] axes) => Array.CreateInstanceFromArrayType(
        type, Array.ConvertAll(axes, axis => axis.Length), Array.ConvertAll(axes, axis => axis.LowerBound));

    private Exception MakeException(ClassLayout layout, int offset)
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        var origin = (HiddenFields.ExceptionOrigin*)Need(offset + layout.Origin, sizeof(HiddenFields.ExceptionOrigin));
        bool wasWaiting = metUnbuilt;
        int firstWaiting = waiting.Count;
        Exception exception = Faults.Build(kernel, (uint)origin->Site, origin->Words, Resolve, workspace);
        for (int i = firstWaiting; i < waiting.Count; i++)
            unfilled.Push(waiting[i]);
        waiting.RemoveRange(firstWaiting, waiting.Count - firstWaiting);
        metUnbuilt = wasWaiting;
        return exception;
    }

    /// <summary>A delegate needs its target first, which may be a delegate again.</summary>
    private object MakeDelegates(int offset)
    {
        Stack<(DelegateClass Class, int Index)> chain = [];
        long target = offset;
        while (target >= workspace.ImageEnd && (ObjectHeader*)Need(target, sizeof(ObjectHeader)) is var header &&
               header->Identity == 0 && LayoutAt((int)target) is { Class: DelegateClass @class } layout)
        {
            made.Add(null);
            header->Identity = made.Count;
            chain.Push((@class, made.Count - 1));
            target = layout.Made.References is [var field] ? *(long*)(heap + target + field.Heap) : 0;
        }

        object? inner = Start(target, typeof(object));
        while (chain.TryPop(out var next))
            inner = made[next.Index] = MakeDelegate(next.Class, inner);
        return inner!;
    }

    private static Delegate MakeDelegate(DelegateClass @class, object? target)
    {
        MethodInfo method = @class.Method ?? throw Corrupt();
        if (method.IsStatic &&
            method.GetParameters().Length == @class.Type.GetMethod(nameof(Action.Invoke))!.GetParameters().Length)
            return method.CreateDelegate(@class.Type);
        Delegate call =
            Delegate.CreateDelegate(@class.Type, target, method, throwOnBindFailure: false) ?? throw Corrupt();
        // Reflection always binds virtually, which is wrong for base.Method.
        return @class.IsVirtual || !method.IsVirtual || call.Method.HasSameMetadataDefinitionAs(method)
            ? call
            : (Delegate)Activator.CreateInstance(@class.Type, target, method.MethodHandle.GetFunctionPointer())!;
    }

    private void Fill(object instance, ClassLayout layout, int offset)
    {
        if (instance is not Array array)
        {
            FillReferences(layout.Made, ref Fields.DataOf(instance), heap + offset);
            return;
        }
        nint stride = layout.Element.End;
        for (nint at = 0; at < array.Length * stride; at += stride)
        {
            ref byte element = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), at);
            CopyPlain(layout.Element, ref element, heap + offset + at);
            FillReferences(layout.Element, ref element, heap + offset + at);
        }
    }

    private static void CopyPlain(Parts parts, ref byte value, byte* copy)
    {
        foreach (ref readonly Part part in parts.Plain.AsSpan())
            Bytes.Copy(ref Unsafe.Add(ref value, part.Managed), ref copy[part.Heap], part.Bytes);
    }

    private void FillReferences(Parts parts, ref byte value, byte* copy)
    {
        foreach (ref readonly Part part in parts.References.AsSpan())
            Unsafe.As<byte, object?>(ref Unsafe.Add(ref value, part.Managed)) =
                Start(*(long*)(copy + part.Heap), part.Type!);
    }
}
