using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>The atomic operations that <see cref="Interlocked"/> lacks, in kernels and on the CLR.</summary>
/// <remarks>
/// As with <see cref="Interlocked"/>, <c>Add</c> returns the sum and the others return the original value. The
/// arithmetic is that of <c>+</c>, <see cref="Math.Min(double, double)"/> and <see cref="Math.Max(double, double)"/>,
/// with subnormals, NaN and negative zero. A floating-point total depends on the order in which items arrive.
/// </remarks>
public static class Atomic
{
    /// <summary>Adds <paramref name="value"/> to <paramref name="location"/>.</summary>
    /// <returns>The sum.</returns>
    public static float Add(ref float location, float value) => Update(ref location, value, (a, b) => a + b) + value;

    /// <inheritdoc cref="Add(ref float, float)"/>
    public static double Add(ref double location, double value) => Update(ref location, value, (a, b) => a + b) + value;

    /// <inheritdoc cref="Add(ref float, float)"/>
    public static int Add(ref int location, int value) => Interlocked.Add(ref location, value);

    /// <inheritdoc cref="Add(ref float, float)"/>
    public static uint Add(ref uint location, uint value) => Interlocked.Add(ref location, value);

    /// <inheritdoc cref="Add(ref float, float)"/>
    public static long Add(ref long location, long value) => Interlocked.Add(ref location, value);

    /// <inheritdoc cref="Add(ref float, float)"/>
    public static ulong Add(ref ulong location, ulong value) => Interlocked.Add(ref location, value);

    /// <summary>Stores the smaller of <paramref name="location"/> and <paramref name="value"/>.</summary>
    /// <returns>The original value.</returns>
    public static int Min(ref int location, int value) => Update(ref location, value, Math.Min);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static uint Min(ref uint location, uint value) => Update(ref location, value, Math.Min);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static long Min(ref long location, long value) => Update(ref location, value, Math.Min);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static ulong Min(ref ulong location, ulong value) => Update(ref location, value, Math.Min);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static float Min(ref float location, float value) => Update(ref location, value, Math.Min);

    /// <inheritdoc cref="Min(ref int, int)"/>
    public static double Min(ref double location, double value) => Update(ref location, value, Math.Min);

    /// <summary>Stores the larger of <paramref name="location"/> and <paramref name="value"/>.</summary>
    /// <returns>The original value.</returns>
    public static int Max(ref int location, int value) => Update(ref location, value, Math.Max);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static uint Max(ref uint location, uint value) => Update(ref location, value, Math.Max);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static long Max(ref long location, long value) => Update(ref location, value, Math.Max);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static ulong Max(ref ulong location, ulong value) => Update(ref location, value, Math.Max);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static float Max(ref float location, float value) => Update(ref location, value, Math.Max);

    /// <inheritdoc cref="Max(ref int, int)"/>
    public static double Max(ref double location, double value) => Update(ref location, value, Math.Max);

    /// <summary>Flips the bits of <paramref name="location"/> that are set in <paramref name="value"/>.</summary>
    /// <returns>The original value.</returns>
    public static int Xor(ref int location, int value) => Update(ref location, value, (a, b) => a ^ b);

    /// <inheritdoc cref="Xor(ref int, int)"/>
    public static uint Xor(ref uint location, uint value) => Update(ref location, value, (a, b) => a ^ b);

    /// <inheritdoc cref="Xor(ref int, int)"/>
    public static long Xor(ref long location, long value) => Update(ref location, value, (a, b) => a ^ b);

    /// <inheritdoc cref="Xor(ref int, int)"/>
    public static ulong Xor(ref ulong location, ulong value) => Update(ref location, value, (a, b) => a ^ b);

    // Only the CLR runs this: the compiler knows the methods that call it by name.
    private static T Update<T>(ref T location, T value, Func<T, T, T> combine) where T : unmanaged =>
        Unsafe.SizeOf<T>() == sizeof(int)
            ? UpdateBits(ref Unsafe.As<T, int>(ref location), value, combine)
            : UpdateBits(ref Unsafe.As<T, long>(ref location), value, combine);

    // Bits are compared, because NaN does not equal itself.
    private static T UpdateBits<T, TBits>(ref TBits location, T value, Func<T, T, T> combine)
        where T : unmanaged
        where TBits : unmanaged, IEquatable<TBits>
    {
        while (true)
        {
            TBits seen = location;
            T original = Unsafe.BitCast<TBits, T>(seen);
            TBits updated = Unsafe.BitCast<T, TBits>(combine(original, value));
            if (Interlocked.CompareExchange(ref location, updated, seen).Equals(seen))
                return original;
        }
    }
}
