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

    public static HashSet<object> Reachable(object root)
    {
        HashSet<object> found = new(ReferenceEqualityComparer.Instance) { root };
        Stack<object> pending = new([root]);
        (Type? Type, int[] Offsets) last = (null, []);
        while (pending.TryPop(out object? instance))
        {
            if (instance.GetType() != last.Type)
                last = (instance.GetType(), Known.GetValue(instance.GetType(), ReferenceOffsets));
            if (last.Offsets.Length == 0)
                continue;
            if (instance is not Array array)
            {
                VisitAll(ref Fields.DataOf(instance), last.Offsets);
                continue;
            }
            long stride = ValueShape.Of(last.Type.GetElementType()!).Bytes;
            for (long at = 0, end = array.LongLength * stride; at < end; at += stride)
                VisitAll(ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)at), last.Offsets);
        }
        return found;

        void VisitAll(ref byte value, int[] offsets)
        {
            foreach (int offset in offsets)
            {
                if (Unsafe.As<byte, object?>(ref Unsafe.Add(ref value, offset)) is { } referent && found.Add(referent))
                    pending.Push(referent);
            }
        }
    }

    private static int[] ReferenceOffsets(Type type)
    {
        if (type.IsArray)
            return Array.ConvertAll(ValueShape.Of(type.GetElementType()!).References, leaf => leaf.Offset);
        if (Array.Exists(Opaque, type.IsAssignableTo))
            return [];
        List<int> offsets = [];
        for (Type? owner = type; owner != null; owner = owner.BaseType)
            offsets.AddRange(ValueShape.DeclaredReferences(owner).Select(leaf => leaf.Offset));
        return [.. offsets];
    }
}
