using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Clr;

namespace Kiln.Columns;

/// <summary>A primitive within a struct. Its array starts at <c>Offset</c> times the capacity, in bytes.</summary>
internal readonly record struct Column(int Offset, int Bytes, TypeKind Kind)
{
    public int End => Offset + Bytes;
}

/// <summary>Divides a struct into columns, for the host and for the compiler.</summary>
internal static class ColumnLayout
{
    private const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>The columns in order. They do not overlap, and cover all but padding.</summary>
    public static Column[] Of(Type type)
    {
        int size = RuntimeHelpers.SizeOf(type.TypeHandle);
        if (Types.KindOf(type) is var kind and not TypeKind.Struct)
            return [new(0, size, kind == TypeKind.Pointer ? TypeKind.U64 : kind)];

        List<Column> columns = [];
        int covered = 0;
        bool gapsCount = type.IsExplicitLayout || type.StructLayoutAttribute?.Size > 0;
        foreach (Column member in MembersOf(type, size).OrderBy(member => member.Offset))
        {
            if (member.Offset < covered)
                continue;
            CoverUpTo(member.Offset);
            columns.Add(member);
            covered = member.End;
        }
        CoverUpTo(size);
        return [.. columns];

        // In a union, these bytes may belong to a member that was passed over.
        void CoverUpTo(int end)
        {
            for (; gapsCount && covered < end; covered++)
                columns.Add(new(covered, 1, TypeKind.U8));
        }
    }

    /// <summary>Finds a field or automatic property by a path such as <c>Position.X</c>.</summary>
    public static (int Offset, Type Type)? Find(Type type, string path)
    {
        int offset = 0;
        foreach (string name in path.Split('.'))
        {
            // Those are the names that C# and F# give a property's field.
            FieldInfo? field = type.GetField(name, Instance) ?? type.GetField($"<{name}>k__BackingField", Instance) ??
                type.GetField($"{name}@", Instance);
            if (field == null)
                return null;
            (offset, type) = (offset + Fields.OffsetOf(field), field.FieldType);
        }
        return (offset, type);
    }

    private static IEnumerable<Column> MembersOf(Type type, int size)
    {
        FieldInfo[] fields = type.GetFields(Instance);
        foreach (FieldInfo field in fields)
        {
            // Inline arrays and fixed buffers declare only their first element.
            int start = Fields.OffsetOf(field), step = RuntimeHelpers.SizeOf(field.FieldType.TypeHandle);
            Column[] inner = Of(field.FieldType);
            for (int offset = start; offset == start || (fields.Length == 1 && offset + step <= size); offset += step)
            {
                foreach (Column column in inner)
                    yield return column with { Offset = offset + column.Offset };
            }
        }
    }
}
