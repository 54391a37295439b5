using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using Kiln.Clr;

namespace Kiln.Cli.Exporting;

/// <summary>
/// Names value types without references in C, and declares the structs among them as the CLR lays them out.
/// </summary>
internal sealed class CTypes(string prefix)
{
    private readonly Dictionary<Type, (string Name, int Alignment)> structs = [];
    private readonly CNames names = new();

    public StringBuilder Declarations { get; } = new();

    public static int SizeOf(Type type) => RuntimeHelpers.SizeOf(type.TypeHandle);

    public static FieldInfo[] FieldsOf(Type type) =>
        [.. type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic)
            .OrderBy(field => field.MetadataToken)];

    public string NameOf(Type type) => Describe(type).Name;

    private (string Name, int Alignment) Describe(Type type) => Types.KindOf(type) switch
    {
        TypeKind.Struct => structs.TryGetValue(type, out var known) ? known : structs[type] = Declare(type),
        _ when type == typeof(bool) => ("bool", 1),
        TypeKind.F32 => ("float", 4),
        TypeKind.F64 => ("double", 8),
        TypeKind.Pointer => ("void*", 8),
        TypeKind.I8 or TypeKind.I16 or TypeKind.I32 or TypeKind.I64 => ($"int{8 * SizeOf(type)}_t", SizeOf(type)),
        _ => ($"uint{8 * SizeOf(type)}_t", SizeOf(type)),
    };

    /// <summary>What C cannot place, such as packed or overlaid fields, becomes bytes.</summary>
    private (string, int) Declare(Type type)
    {
        string name = names.Take($"{prefix}_{DisplayNames.Of(type)}_t");
        var members = new StringBuilder();
        var memberNames = new CNames();
        int end = 0, alignment = 1;
        void PadTo(int offset)
        {
            if (offset > end)
                members.Append($"    uint8_t {memberNames.Take("bytes")}[{offset - end}];\n");
        }

        int copies = type.GetCustomAttribute<InlineArrayAttribute>()?.Length ?? 1;
        foreach (FieldInfo field in FieldsOf(type).OrderBy(Fields.OffsetOf))
        {
            (int offset, (string member, int wanted)) = (Fields.OffsetOf(field), Describe(field.FieldType));
            if (offset < end || offset % wanted != 0 || SizeOf(type) % wanted != 0)
                continue;
            PadTo(offset);
            members.Append(
                $"    {member} {memberNames.Take(DisplayNames.Of(field))}{(copies > 1 ? $"[{copies}]" : "")};\n");
            (end, alignment) = (offset + copies * SizeOf(field.FieldType), Math.Max(alignment, wanted));
        }
        PadTo(SizeOf(type));
        Declarations.Append($"typedef struct {name} {{\n{members}}} {name};\n\n");
        return (name, alignment);
    }
}
