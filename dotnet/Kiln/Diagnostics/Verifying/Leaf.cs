using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;

namespace Kiln.Diagnostics;

/// <summary>A number or a reference within a value. Padding belongs to none.</summary>
/// <param name="Path">Such as <c>.Position.X</c>.</param>
/// <param name="Type">The leaf's own type.</param>
/// <param name="Offset">From the start of the value.</param>
internal sealed record Leaf(string Path, Type Type, int Offset)
{
    private static readonly ConditionalWeakTable<Type, Leaf[]> Known = OwnContext.WeakTable<Type, Leaf[]>();

    private readonly int size = RuntimeHelpers.SizeOf(Type.TypeHandle);
    private readonly bool isFloat = Type == typeof(float) || Type == typeof(double) || Type == typeof(Half);

    public bool IsReference { get; } = Types.KindOf(Type) is TypeKind.Class or TypeKind.Array;

    public static Leaf[] In(Type type) => Known.GetValue(type, static type =>
    {
        Leaf[] leaves = [.. Names.PartsOf(type).SelectMany(part =>
            In(part.Type).Select(leaf => new Leaf(part.Name + leaf.Path, leaf.Type, part.Offset + leaf.Offset)))];
        return leaves.Length > 0 ? leaves : [new Leaf("", type, 0)];
    });

    public ReadOnlySpan<byte> Bytes(ref byte value) =>
        MemoryMarshal.CreateReadOnlySpan(ref Unsafe.Add(ref value, Offset), size);

    /// <summary>The reference, or the number in a box.</summary>
    public object? Read(ref byte value) => IsReference
        ? Unsafe.As<byte, object?>(ref Unsafe.Add(ref value, Offset))
        : RuntimeHelpers.Box(ref Unsafe.Add(ref value, Offset), (Type.IsValueType ? Type : typeof(nint)).TypeHandle);

    /// <summary>With <paramref name="mayBeFloatBits"/>, also an integer that has a NaN's bits.</summary>
    public bool IsNaN(ref byte value, bool mayBeFloatBits) => (isFloat || mayBeFloatBits) && size switch
    {
        2 => Half.IsNaN(MemoryMarshal.Read<Half>(Bytes(ref value))),
        4 => float.IsNaN(MemoryMarshal.Read<float>(Bytes(ref value))),
        8 => double.IsNaN(MemoryMarshal.Read<double>(Bytes(ref value))),
        _ => false,
    };
}
