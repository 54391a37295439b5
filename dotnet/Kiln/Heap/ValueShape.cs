using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Clr;

namespace Kiln.Heap;

/// <summary>Where the references lie in a field or an element of some type.</summary>
internal sealed class ValueShape
{
    private static readonly ConditionalWeakTable<Type, ValueShape> Known = OwnContext.WeakTable<Type, ValueShape>();

    private ValueShape(Type type)
    {
        Bytes = RuntimeHelpers.SizeOf(type.TypeHandle);
        References = Types.KindOf(type) switch
        {
            TypeKind.Class or TypeKind.Array => [(0, type)],
            TypeKind.Struct => ReferencesInStruct(type),
            _ => [],
        };
    }

    public int Bytes { get; }

    /// <summary>In the order of their offsets.</summary>
    public (int Offset, Type Type)[] References { get; }

    public static ValueShape Of(Type type) => Known.GetValue(type, static type => new ValueShape(type));

    /// <summary>The references among the fields that <paramref name="type"/> itself declares.</summary>
    public static List<(int Offset, Type Type)> DeclaredReferences(Type type)
    {
        const BindingFlags Declared =
            BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        List<(int Offset, Type Type)> found = [];
        foreach (FieldInfo field in type.GetFields(Declared))
        {
            ValueShape shape = Of(field.FieldType);
            if (shape.References.Length == 0 || HotReload.HasAdded(field))
                continue;
            int start = Fields.OffsetOf(field);
            int copies = type.IsValueType ? type.GetCustomAttribute<InlineArrayAttribute>()?.Length ?? 1 : 1;
            for (int copy = 0; copy < copies; copy++)
            {
                foreach ((int offset, Type referent) in shape.References)
                    found.Add((start + copy * shape.Bytes + offset, referent));
            }
        }
        return found;
    }

    private static (int, Type)[] ReferencesInStruct(Type type)
    {
        List<(int Offset, Type Type)> found = DeclaredReferences(type);
        if (found.Count == 0)
            return [];
        // References that an explicit layout overlays may be of either type.
        return [.. found.GroupBy(leaf => leaf.Offset).OrderBy(same => same.Key)
            .Select(same => (same.Key, same.Count() == 1 ? same.First().Type : typeof(object)))];
    }
}
