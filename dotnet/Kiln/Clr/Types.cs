using System.Reflection;

namespace Kiln.Clr;

internal static class Types
{
    public static TypeKind KindOf(Type type) => Type.GetTypeCode(type) switch
    {
        TypeCode.SByte => TypeKind.I8,
        TypeCode.Byte or TypeCode.Boolean => TypeKind.U8,
        TypeCode.Int16 => TypeKind.I16,
        TypeCode.UInt16 or TypeCode.Char => TypeKind.U16,
        TypeCode.Int32 => TypeKind.I32,
        TypeCode.UInt32 => TypeKind.U32,
        TypeCode.Int64 => TypeKind.I64,
        TypeCode.UInt64 => TypeKind.U64,
        TypeCode.Single => TypeKind.F32,
        TypeCode.Double => TypeKind.F64,
        _ when type == typeof(void) => TypeKind.Void,
        _ when type == typeof(nint) => TypeKind.I64,
        _ when type == typeof(nuint) => TypeKind.U64,
        _ when type.IsByRef => TypeKind.ByRef,
        _ when type.IsPointer || type.IsFunctionPointer => TypeKind.Pointer,
        _ when type.IsArray => TypeKind.Array,
        _ => type.IsValueType ? TypeKind.Struct : TypeKind.Class,
    };

    public static bool HasFinalizer(Type type) =>
        type.GetMethod("Finalize", BindingFlags.Instance | BindingFlags.NonPublic, []) is { } finalizer &&
            finalizer.DeclaringType != typeof(object);

    /// <summary>Whether the type belongs to .NET, FSharp.Core or Kiln, and so not to the user.</summary>
    public static bool IsLibrary(Type type) =>
        type.Assembly == typeof(object).Assembly || type.Assembly == typeof(Types).Assembly ||
        (type.Module.ScopeName is var file &&
            (file.StartsWith("System.", StringComparison.Ordinal) || file == "FSharp.Core.dll"));
}
