using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>Maps a primitive or an enum to unsigned bits that are ordered as <c>CompareTo</c> orders it.</summary>
/// <remarks>
/// Keys that compare equal, as both zeros and all NaNs do, get the same bits. So there is no way back.
/// </remarks>
internal static class RadixKey<T> where T : unmanaged
{
    public static bool Exists => typeof(T).IsPrimitive || typeof(T).IsEnum || typeof(T) == typeof(Half);

    public static int Bits => 8 * Unsafe.SizeOf<T>();

    private static bool IsSigned => Is<sbyte>() || Is<short>() || Is<int>() || Is<long>() || Is<nint>();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static ulong Of(T key) => Bits <= 32 ? OfNarrow(key) : OfWide(Unsafe.BitCast<T, ulong>(key));

    /// <summary>The bits of <c>Of(key) - least</c> from <paramref name="shift"/> up, in the key's own width.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int Digit(T key, ulong least, int shift, int mask) =>
        (Bits <= 32 ? (int)((OfNarrow(key) - (uint)least) >> shift) : (int)((Of(key) - least) >> shift)) & mask;

    private static bool Is<TOther>() =>
        typeof(T).IsEnum ? typeof(T).GetEnumUnderlyingType() == typeof(TOther) : typeof(T) == typeof(TOther);

    private static uint OfNarrow(T key)
    {
        uint bits = Bits == 8 ? Unsafe.BitCast<T, byte>(key)
            : Bits == 16 ? Unsafe.BitCast<T, ushort>(key)
            : Unsafe.BitCast<T, uint>(key);
        uint sign = 1u << (Bits - 1);
        if (typeof(T) != typeof(float) && typeof(T) != typeof(Half))
            return IsSigned ? bits ^ sign : bits;
        // A mask negates, since a branch on the sign could not be predicted.
        uint magnitude = bits & ~sign, negative = 0 - (bits >> (Bits - 1));
        uint infinity = Bits == 16 ? 0x7C00u : 0x7F80_0000u;
        return magnitude > infinity ? 0 : sign + ((magnitude ^ negative) - negative);
    }

    private static ulong OfWide(ulong bits)
    {
        const ulong Sign = 1ul << 63, Infinity = 0x7FF0ul << 48;
        if (typeof(T) != typeof(double))
            return IsSigned ? bits ^ Sign : bits;
        ulong magnitude = bits & ~Sign, negative = 0 - (bits >> 63);
        return magnitude > Infinity ? 0 : Sign + ((magnitude ^ negative) - negative);
    }
}
