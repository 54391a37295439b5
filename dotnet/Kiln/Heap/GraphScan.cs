using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;

namespace Kiln.Heap;

/// <summary>Finds all objects that any kernel could reach from a root.</summary>
internal static class GraphScan
{
    private static readonly ConditionalWeakTable<Type, int[]> Known = [];

    /// <summary>These lead into the runtime, or into all the rest of the program.</summary>
    private static readonly Type[] Opaque =
    [
        typeof(MemberInfo), typeof(Assembly), typeof(Module), typeof(Thread), typeof(Task), typeof(ExecutionContext),
        typeof(Device), typeof(DeviceMemory), typeof(KeptGraph),
    ];

    public static ObjectTable Reachable(object root)
    {
        var found = new ObjectTable();
        Visit(root, found);
        (Type? Type, int[] Offsets) last = (null, []);
        for (int index = 0; index < found.Count; index++)
        {
            object instance = found[index];
            if (instance.GetType() != last.Type)
                last = (instance.GetType(), Known.GetValue(instance.GetType(), ReferenceOffsets));
            if (last.Offsets.Length == 0)
                continue;
            if (instance is not Array array)
            {
                VisitAll(ref Fields.DataOf(instance), last.Offsets, found);
                continue;
            }
            long stride = ValueShape.Of(last.Type.GetElementType()!).Bytes;
            for (long at = 0, end = array.LongLength * stride; at < end; at += stride)
                VisitAll(ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)at), last.Offsets, found);
        }
        return found;
    }

    private static void VisitAll(ref byte value, int[] offsets, ObjectTable found)
    {
        foreach (int offset in offsets)
        {
            if (Unsafe.As<byte, object?>(ref Unsafe.Add(ref value, offset)) is { } referent)
                Visit(referent, found);
        }
    }

    private static void Visit(object instance, ObjectTable found)
    {
        int hash = found.HashOf(instance);
        if (found.Find(instance, hash) == 0)
            found.Add(instance, hash, 1);
    }

    private static int[] ReferenceOffsets(Type type)
    {
        if (type.IsArray)
            return Array.ConvertAll(ValueShape.Of(type.GetElementType()!).References, leaf => leaf.Offset);
        List<int> offsets = [];
        if (Array.Exists(Opaque, type.IsAssignableTo))
            return [];
        for (Type? owner = type; owner != null; owner = owner.BaseType)
            offsets.AddRange(ValueShape.DeclaredReferences(owner).Select(leaf => leaf.Offset));
        return [.. offsets];
    }
}
