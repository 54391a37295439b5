using System.Runtime.CompilerServices;

namespace Kiln.Heap;

internal static unsafe class Bytes
{
    /// <summary>Copies a primitive with one store, and anything else as a block.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Copy(ref byte destination, ref byte source, int count)
    {
        if (count == sizeof(long))
            Unsafe.WriteUnaligned(ref destination, Unsafe.ReadUnaligned<long>(ref source));
        else if (count == sizeof(int))
            Unsafe.WriteUnaligned(ref destination, Unsafe.ReadUnaligned<int>(ref source));
        else if (count == sizeof(short))
            Unsafe.WriteUnaligned(ref destination, Unsafe.ReadUnaligned<short>(ref source));
        else if (count == sizeof(byte))
            destination = source;
        else
            Unsafe.CopyBlockUnaligned(ref destination, ref source, (uint)count);
    }

    /// <summary>The number of leading bytes that are equal.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static int SameFor(byte* first, byte* second, int count)
    {
        long difference =
            count < sizeof(long) ? 0 : Unsafe.ReadUnaligned<long>(first) ^ Unsafe.ReadUnaligned<long>(second);
        return difference != 0
            ? (int)long.TrailingZeroCount(difference) / 8
            : new ReadOnlySpan<byte>(first, count).CommonPrefixLength(new ReadOnlySpan<byte>(second, count));
    }

    /// <summary>
    /// Stores the units, whose size is a power of two, in which <paramref name="now"/> differs from
    /// <paramref name="sent"/>.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static bool StoreChanges(ref byte destination, byte* now, byte* sent, int count, int unit)
    {
        bool changed = false;
        for (int at = 0; at < count && (at += SameFor(now + at, sent + at, count - at) & -unit) < count; at += unit)
        {
            Copy(ref Unsafe.Add(ref destination, at), ref now[at], unit);
            changed = true;
        }
        return changed;
    }
}
