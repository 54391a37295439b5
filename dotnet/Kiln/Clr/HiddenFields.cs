using System.Reflection;

#pragma warning disable CS0649 // These fields only lend their handles.

namespace Kiln.Clr;

/// <summary>Fields for the parts of an object that no field of its own type names.</summary>
internal static class HiddenFields
{
    public enum Kind { BoxedValue, DelegateTarget, ExceptionOrigin }

    public static FieldInfo Of(Kind kind, Type? type) => kind switch
    {
        Kind.BoxedValue => typeof(Box<>).MakeGenericType(Unboxed(type!)).GetField(nameof(Box<>.Value))!,
        Kind.DelegateTarget => typeof(Delegate).GetField("_target", BindingFlags.Instance | BindingFlags.NonPublic)!,
        _ => typeof(Thrown).GetField(nameof(Thrown.Origin))!,
    };

    /// <summary>
    /// Whether instances of <paramref name="type"/> have the fields that <paramref name="owner"/> declares.
    /// </summary>
    public static bool Has(Type type, Type owner) =>
        type.IsAssignableTo(owner) ||
        (owner.IsGenericType && owner.GetGenericTypeDefinition() == typeof(Box<>) &&
            owner.GenericTypeArguments[0] == Unboxed(type));

    private static Type Unboxed(Type type) => type.IsEnum ? type.GetEnumUnderlyingType() : type;

    /// <summary>Has the layout of a boxed <typeparamref name="T"/>.</summary>
    internal sealed class Box<T>
    {
        public T? Value;
    }

    /// <summary>An exception that a kernel made has this field, and the host builds the real one from it.</summary>
    internal sealed class Thrown
    {
        public ExceptionOrigin Origin;
    }

    /// <summary>The last two members of a kiln_fault.</summary>
    internal unsafe struct ExceptionOrigin
    {
        public ulong Site;
        public fixed ulong Words[24];
    }
}
