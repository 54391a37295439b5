using System.Runtime.CompilerServices;

namespace Kiln.Overrides;

/// <summary>The methods that every enum inherits.</summary>
internal static class EnumOverrides
{
    public static bool Equals<T>(object self, object? other) =>
        other is T value && EqualityComparer<T>.Default.Equals((T)self, value);

    public static int CompareTo<T>(object self, object? other) => other switch
    {
        null => 1,
        T value => Comparer<T>.Default.Compare((T)self, value),
        _ => throw new ArgumentException(
            $"Object must be the same type as the enum. The type passed in was '{other.GetType()}'; the enum type " +
            $"was '{typeof(T)}'."),
    };

    public static int GetHashCode<T>(object self)
    {
        T value = (T)self;
        return typeof(T).GetEnumUnderlyingType() == typeof(sbyte) ? Unsafe.As<T, sbyte>(ref value).GetHashCode()
            : typeof(T).GetEnumUnderlyingType() == typeof(short) ? Unsafe.As<T, short>(ref value).GetHashCode()
            : Unsafe.SizeOf<T>() == 1 ? Unsafe.As<T, byte>(ref value).GetHashCode()
            : Unsafe.SizeOf<T>() == 2 ? Unsafe.As<T, ushort>(ref value).GetHashCode()
            : Unsafe.SizeOf<T>() == 4 ? Unsafe.As<T, int>(ref value).GetHashCode()
            : Unsafe.As<T, long>(ref value).GetHashCode();
    }
}
