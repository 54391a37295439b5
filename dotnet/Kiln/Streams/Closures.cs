using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>Keeps captured variables as they are now, for an exception's message that is built later.</summary>
internal static class Closures
{
    private static readonly ConditionalWeakTable<Type, FieldInfo[]> OuterScopes = [];

    /// <summary>The objects, with a copy in place of each closure that C# made.</summary>
    public static object?[] Freeze(ReadOnlySpan<object?> objects)
    {
        object?[] frozen = [.. objects];
        foreach (ref object? item in frozen.AsSpan())
            item = Freeze(item);
        return frozen;
    }

    private static object? Freeze(object? item)
    {
        if (item == null || !IsClosure(item.GetType()))
            return item;
        object copy = Copy(item);
        foreach (FieldInfo outer in OuterScopes.GetOrAdd(item.GetType(), ClosureFields))
            outer.SetValue(copy, Freeze(outer.GetValue(copy)));
        return copy;
    }

    private static bool IsClosure(Type type) => type.Name.StartsWith("<>c__DisplayClass", StringComparison.Ordinal);

    private static FieldInfo[] ClosureFields(Type closure) =>
        Array.FindAll(closure.GetFields(), field => IsClosure(field.FieldType));

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = nameof(MemberwiseClone))]
    private static extern object Copy(object item);
}
