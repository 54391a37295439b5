using System.Runtime.CompilerServices;
using Kiln.Groups;

namespace Kiln;

/// <summary>Consecutive items of a group that exchange values in registers: a warp, or a SIMD step.</summary>
/// <remarks>
/// All items of a subgroup must make the same calls in the same order. Other subgroups may do something else.
/// </remarks>
public readonly struct Subgroup
{
    /// <summary>The lanes of a subgroup: <see cref="DeviceCapabilities.SubgroupSize"/>.</summary>
    public int Size => GroupPrimitives.SubgroupSize();

    /// <summary>The lanes that have an item: <see cref="Size"/>, or fewer at the end of a group.</summary>
    public int LaneCount =>
        Collectives.ItemCount % Size == 0 ? Size : Math.Min(Size, Collectives.ItemCount - Index * Size);

    /// <summary>The item's index in its subgroup.</summary>
    public int LaneIndex => GroupPrimitives.FlatLocalIndex() & (Size - 1);

    /// <summary>The subgroup's index in its group.</summary>
    public int Index => (int)((uint)GroupPrimitives.FlatLocalIndex() / (uint)Size);

    /// <summary>The number of subgroups in the group.</summary>
    public int Count => (Collectives.ItemCount + Size - 1) / Size;

    /// <summary>Waits for all lanes, and makes what they have written visible to each other.</summary>
    [MethodImpl(Trace.Landmark)]
    public void Barrier() => GroupPrimitives.SubgroupBarrier();

    /// <summary>The votes of all lanes, with that of lane 0 in the lowest bit.</summary>
    [MethodImpl(Trace.Landmark)]
    public uint Ballot(bool vote) => GroupPrimitives.Ballot(vote);

    /// <summary>Whether some lane votes true.</summary>
    public bool Any(bool vote) => Ballot(vote) != 0;

    /// <summary>Whether all lanes vote true.</summary>
    public bool All(bool vote) => Ballot(!vote) == 0;

    /// <summary>The <paramref name="value"/> of a lane, or this item's own if there is no such lane.</summary>
    [MethodImpl(Trace.Landmark)]
    public T Shuffle<T>(T value, int lane) where T : unmanaged =>
        Exchange(value, (uint)lane < (uint)LaneCount ? lane : LaneIndex);

    /// <summary>Does <see cref="Shuffle"/> from the lane <c>LaneIndex - distance</c>.</summary>
    public T ShuffleUp<T>(T value, int distance) where T : unmanaged => Shuffle(value, LaneIndex - distance);

    /// <summary>Does <see cref="Shuffle"/> from the lane <c>LaneIndex + distance</c>.</summary>
    public T ShuffleDown<T>(T value, int distance) where T : unmanaged => Shuffle(value, LaneIndex + distance);

    /// <summary>Does <see cref="Shuffle"/> from the lane <c>LaneIndex ^ mask</c>.</summary>
    public T ShuffleXor<T>(T value, int mask) where T : unmanaged => Shuffle(value, LaneIndex ^ mask);

    /// <summary>Combines the values of all lanes, in their order, and gives every lane the result.</summary>
    /// <inheritdoc cref="Group.Reduce{T}"/>
    public T Reduce<T>(T value, Func<T, T, T> combine) where T : unmanaged =>
        Exchange(ReduceToFirst(value, combine, Math.Min(Size, Collectives.ItemCount), LaneCount), 0);

    /// <summary>Combines the values of the lanes up to and including this one.</summary>
    /// <inheritdoc cref="Group.Reduce{T}"/>
    public T InclusiveScan<T>(T value, Func<T, T, T> combine) where T : unmanaged =>
        Scan(value, combine, Math.Min(Size, Collectives.ItemCount), Size);

    /// <summary>Combines <paramref name="seed"/> and the values of the lanes before this one.</summary>
    /// <inheritdoc cref="Group.ExclusiveScan{T}(T, T, Func{T, T, T})"/>
    public T ExclusiveScan<T>(T value, T seed, Func<T, T, T> combine) where T : unmanaged
    {
        T before = ShuffleUp(InclusiveScan(value, combine), 1);
        return LaneIndex == 0 ? seed : combine(seed, before);
    }

    /// <summary>
    /// Combines neighbours, then neighbouring pairs, and so on, over the first <paramref name="lanes"/>, of which there
    /// are at most the constant <paramref name="most"/>. Only lane 0 gets the result.
    /// </summary>
    internal T ReduceToFirst<T>(T value, Func<T, T, T> combine, int most, int lanes) where T : unmanaged
    {
        for (int step = 1; step < most; step *= 2)
        {
            T right = ShuffleXor(value, step);
            if ((LaneIndex & (2 * step - 1)) == 0 && LaneIndex + step < lanes)
                value = combine(value, right);
        }
        return value;
    }

    /// <summary>Sklansky's scan, in which the last lane's tree is that of <see cref="ReduceToFirst"/>.</summary>
    internal T Scan<T>(T value, Func<T, T, T> combine, int most, int lanes) where T : unmanaged
    {
        for (int step = 1; step < most; step *= 2)
        {
            bool isRight = (LaneIndex & step) != 0;
            T left = Exchange(value, isRight ? (LaneIndex & -step) - 1 : LaneIndex);
            if (isRight && LaneIndex < lanes)
                value = combine(left, value);
        }
        return value;
    }

    private static T Exchange<T>(T value, int lane) where T : unmanaged
    {
        if (Unsafe.SizeOf<T>() == sizeof(uint))
            return Unsafe.BitCast<uint, T>(GroupPrimitives.Shuffle(Unsafe.BitCast<T, uint>(value), lane));

        ref byte bytes = ref Unsafe.As<T, byte>(ref value);
        int wholeWords = Unsafe.SizeOf<T>() & -sizeof(uint);
        for (int offset = 0; offset < wholeWords; offset += sizeof(uint))
        {
            ref byte word = ref Unsafe.Add(ref bytes, offset);
            Unsafe.WriteUnaligned(ref word, GroupPrimitives.Shuffle(Unsafe.ReadUnaligned<uint>(ref word), lane));
        }
        if ((Unsafe.SizeOf<T>() & sizeof(ushort)) != 0)
        {
            ref byte half = ref Unsafe.Add(ref bytes, wholeWords);
            uint other = GroupPrimitives.Shuffle(Unsafe.ReadUnaligned<ushort>(ref half), lane);
            Unsafe.WriteUnaligned(ref half, (ushort)other);
        }
        if ((Unsafe.SizeOf<T>() & sizeof(byte)) != 0)
        {
            ref byte last = ref Unsafe.Add(ref bytes, Unsafe.SizeOf<T>() - 1);
            last = (byte)GroupPrimitives.Shuffle(last, lane);
        }
        return value;
    }
}
