using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Launching;
using Kiln.Structs;

namespace Kiln.Diagnostics;

/// <summary>Names what a kernel captures as the user's code would: <c>settings.Weights</c>, <c>p[3].X</c>.</summary>
internal static class Names
{
    private const BindingFlags Instance = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>Such as <c>a lambda in Blur.Run (Blur.cs:10)</c>.</summary>
    public static string Of(MethodInfo body) =>
        DisplayNames.Of(body = UsersMethod(body)) + (SourceLines.Describe(body, 0) is [_, ..] line ? $" ({line})" : "");

    /// <summary>The body's first line, or without a PDB its name.</summary>
    public static string PositionOf(MethodInfo body) =>
        SourceLines.Describe(body = UsersMethod(body), 0) is [_, ..] line ? line : DisplayNames.Of(body);

    /// <summary>The subscript of an element that is counted in the order of memory.</summary>
    public static string Index(object elements, long index)
    {
        if (elements is not Array array)
            return $"[{index}]";
        var indices = new long[array.Rank];
        for (int axis = array.Rank - 1; axis >= 0; index /= array.GetLength(axis--))
            indices[axis] = array.GetLowerBound(axis) + index % array.GetLength(axis);
        return $"[{string.Join(", ", indices)}]";
    }

    /// <summary>The body itself, or the Execute of the struct that it calls.</summary>
    public static MethodInfo UsersMethod(MethodInfo body) =>
        body.DeclaringType is { GenericTypeArguments: [var kernel] } owner && owner.IsAssignableTo(typeof(StructBody))
            ? kernel.GetMethod(nameof(IKernel.Execute), [.. body.GetParameters().Select(p => p.ParameterType)]) ?? body
            : body;

    /// <summary>The path of fields by which a launch reaches a node or a slot of its plan.</summary>
    public static string Of(Kernel kernel, Plan.Step step)
    {
        string owner = step.Node >= 0 ? Of(kernel, kernel.Plan.Nodes[step.Node]) : "";
        if (step.FieldInfo is not { } field)
            return step.Source == Plan.Source.Literal ? OfConstant(kernel, step.Literal) : owner;
        int bytes = step.Source == Plan.Source.Reference ? IntPtr.Size : step.Bytes;
        return (Member(owner, field) + PartAt(field.FieldType, step.OffsetInField, bytes).Path).TrimStart('.');
    }

    /// <summary>The compiler takes the object in a static readonly field for a constant.</summary>
    public static string OfConstant(Kernel kernel, object? constant) =>
        kernel.Handles.All.OfType<FieldInfo>().FirstOrDefault(field =>
            field is { IsStatic: true, IsInitOnly: true, FieldType.IsValueType: false } &&
                field.GetValue(null) == constant)
            is { } holder ? Member("", holder) : "a constant";

    /// <summary>Leaves out the fields that only link closures, and the insides of boxes and delegates.</summary>
    public static string Member(string owner, FieldInfo field)
    {
        if (field.IsStatic)
            return $"{DisplayNames.Of(field.DeclaringType!).TrimStart('$')}.{DisplayNames.Of(field).Split('@')[0]}";
        bool isPlumbing =
            field.DeclaringType == typeof(Delegate) || field.DeclaringType!.Assembly == typeof(Names).Assembly;
        if (field.Name.StartsWith("CS$<>", StringComparison.Ordinal) || field.Name == "<>4__this" || isPlumbing)
            return owner;
        return owner.Length == 0 ? DisplayNames.Of(field) : $"{owner}.{DisplayNames.Of(field)}";
    }

    /// <summary>The innermost field of a value that holds these bytes, such as <c>.Position.X</c>.</summary>
    public static (string Path, Type Type) PartAt(Type type, int offset, int bytes)
    {
        foreach ((string name, Type inner, int start) in PartsOf(type))
        {
            if (offset < start || offset + bytes > start + RuntimeHelpers.SizeOf(inner.TypeHandle))
                continue;
            (string rest, Type innermost) = PartAt(inner, offset - start, bytes);
            return (name + rest, innermost);
        }
        return ("", type);
    }

    /// <summary>
    /// The fields of a struct, or the elements of an inline array or fixed buffer. Numbers have none.
    /// </summary>
    public static IEnumerable<(string Name, Type Type, int Offset)> PartsOf(Type type)
    {
        if (Types.KindOf(type) != TypeKind.Struct || type == typeof(Half))
            return [];
        FieldInfo[] fields = type.GetFields(Instance);
        if (!type.IsDefined(typeof(InlineArrayAttribute)) && !type.IsDefined(typeof(UnsafeValueTypeAttribute)) ||
            fields.Length != 1)
            return fields.Select(field => ("." + DisplayNames.Of(field), field.FieldType, Fields.OffsetOf(field)));
        int size = RuntimeHelpers.SizeOf(fields[0].FieldType.TypeHandle);
        return Enumerable.Range(0, RuntimeHelpers.SizeOf(type.TypeHandle) / size)
            .Select(index => ($"[{index}]", fields[0].FieldType, index * size));
    }
}
