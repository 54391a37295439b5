using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>Decides where a tile's rows go. One item of the group makes both calls for a value of the digit.</summary>
internal interface ITilePlaces
{
    /// <summary>Tells how many rows of the tile have this digit, as early as that is known.</summary>
    void Announce(int digit, int count);

    /// <summary>
    /// Gives the index for the first of them, which is at <paramref name="start"/> in the sorted tile.
    /// </summary>
    int Claim(int digit, int count, int start);
}

/// <summary>
/// One group's part in a pass of the GPU's radix sort: it sorts a tile by one byte in shared memory, so that rows with
/// the same digit leave for neighbouring addresses.
/// </summary>
internal readonly struct TileSort<TKey, TValue>(Group g) where TKey : unmanaged where TValue : unmanaged
{
    public const int DigitBits = 8, Digits = 1 << DigitBits, Subgroups = 8;
    private const int MostRowsPerItem = 20;

    /// <summary>For each subgroup and digit, a count of rows and later their start in the tile.</summary>
    private readonly SharedArray<int> counters = g.SharedUninitialized<int>(Subgroups * Digits);

    /// <summary>For each digit, a count of rows and later how far they move from the tile.</summary>
    private readonly SharedArray<int> moves = g.SharedUninitialized<int>(Digits);

    private readonly SharedArray<TKey> keys = g.SharedUninitialized<TKey>(g.Size * PerItem);

    private readonly SharedArray<TValue> values =
        g.SharedUninitialized<TValue>(Table<TKey, TValue>.HasValues ? g.Size * PerItem : 1);

    private static int PerItem => RowsPerItem(Target.IsCuda);

    /// <summary>A tile takes up to 32 KiB on CUDA. Other GPUs may have only 16 KiB for the counters as well.</summary>
    public static int RowsPerItem(bool onCuda) =>
        Math.Min((onCuda ? 128 : 20) / Table<TKey, TValue>.RowBytes, MostRowsPerItem);

    public static int DigitOf(TKey key, int pass) => RadixKey<TKey>.Digit(key, 0, pass * DigitBits, Digits - 1);

    /// <summary>Moves the tile that begins at <paramref name="start"/>. Another call needs a barrier first.</summary>
    public void Move<TPlaces>(Table<TKey, TValue> from, Table<TKey, TValue> to, int start, int pass, TPlaces places)
        where TPlaces : struct, ITilePlaces
    {
        // A subgroup takes a run of rows, a stripe at a time, so that their order is that of stripe and lane.
        Subgroup lanes = g.Subgroup;
        int first = lanes.Index * lanes.Size * PerItem + lanes.LaneIndex, length = from.Length - start;
        var myKeys = Load(from.Keys, (long)start + first, length - first);
        var slots = default(Stripes<int>);

        Span<int> myCounters = counters.Span.Slice(lanes.Index * Digits, Digits);
        for (int step = 0; step < Digits / lanes.Size; step++)
            myCounters[step * lanes.Size + lanes.LaneIndex] = 0;
        // A subgroup's barrier would do, but this one also keeps all the loads in front of the ranking.
        g.Barrier();
        for (int stripe = 0; stripe < PerItem; stripe++)
        {
            // Rows beyond the end get the last digit, and so stay behind all others.
            int digit = stripe * lanes.Size < length - first ? DigitOf(myKeys[stripe], pass) : Digits - 1;
            slots[stripe] = Rank(lanes, digit, myCounters) << DigitBits | digit;
        }
        g.Barrier();
        TurnCountsIntoStarts(places);
        g.Barrier();

        for (int stripe = 0; stripe < PerItem; stripe++)
        {
            slots[stripe] = myCounters[slots[stripe] & (Digits - 1)] + (slots[stripe] >> DigitBits);
            keys[slots[stripe]] = myKeys[stripe];
        }
        var myValues = Table<TKey, TValue>.HasValues ? Load(from.Values, (long)start + first, length - first) : default;
        for (int step = 0; step < Digits / g.Size; step++)
        {
            int digit = MyDigit(step);
            moves[digit] = places.Claim(digit, moves[digit], counters[digit]) - counters[digit];
        }
        for (int stripe = 0; Table<TKey, TValue>.HasValues && stripe < PerItem; stripe++)
            values[slots[stripe]] = myValues[stripe];
        g.Barrier();
        Store(to, length, pass);
    }

    /// <summary>
    /// Counts a stripe's rows, and gives how many earlier rows of the subgroup have this lane's digit.
    /// </summary>
    private static int Rank(Subgroup lanes, int digit, Span<int> counts)
    {
        uint peers = uint.MaxValue >> (32 - lanes.Size);
        for (int bit = 0; bit < DigitBits; bit++)
            peers &= LanesThatAgree(lanes, digit, 1 << bit);
        int rank = counts[digit] + BitOperations.PopCount(peers & ((1u << lanes.LaneIndex) - 1));
        lanes.Barrier();
        if ((peers & (~1u << lanes.LaneIndex)) == 0)
            counts[digit] = rank + 1;
        lanes.Barrier();
        return rank;
    }

    /// <summary>The lanes whose digit has the same <paramref name="bit"/> as this lane's.</summary>
    private static uint LanesThatAgree(Subgroup lanes, int digit, int bit)
    {
        if (!Target.IsCuda)
            return lanes.Ballot((digit & bit) != 0) ^ ((digit & bit) != 0 ? 0 : uint.MaxValue);
        // This is most of the sort's work, and LLVM would turn the negation into twice as many shifts and masks.
        Ptx.Run(
            "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0; " +
            "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }",
            out uint agreeing, (digit, bit));
        return agreeing;
    }

    private int MyDigit(int step) => g.LocalIndex * (Digits / g.Size) + step;

    private Stripes<T> Load<T>(DeviceArray<T> array, long first, int available) where T : unmanaged
    {
        // From an array that it knows to be read-only, ptxas would load each row just before its use, one at a time.
        if (Target.IsCuda)
            Ptx.Run("// %0", Ptx.Writes(ref array[0]));
        var loaded = default(Stripes<T>);
        for (int stripe = 0; stripe < PerItem; stripe++)
        {
            if (stripe * g.Subgroup.Size < available)
                loaded[stripe] = array[first + stripe * g.Subgroup.Size];
        }
        return loaded;
    }

    private void TurnCountsIntoStarts<TPlaces>(TPlaces places) where TPlaces : struct, ITilePlaces
    {
        int total = 0;
        for (int step = 0; step < Digits / g.Size; step++)
        {
            int digit = MyDigit(step), count = 0;
            for (int subgroup = 0; subgroup < Subgroups; subgroup++)
                count += counters[subgroup * Digits + digit];
            places.Announce(digit, count);
            moves[digit] = count;
            total += count;
        }
        int start = g.ExclusiveScan(total, 0, (a, b) => a + b);
        for (int step = 0; step < Digits / g.Size; step++)
        {
            for (int subgroup = 0; subgroup < Subgroups; subgroup++)
            {
                ref int counter = ref counters[subgroup * Digits + MyDigit(step)];
                (counter, start) = (start, start + counter);
            }
        }
    }

    private void Store(Table<TKey, TValue> to, int length, int pass)
    {
        for (int stripe = 0; stripe < PerItem; stripe++)
        {
            int slot = stripe * g.Size + g.LocalIndex;
            TKey key = keys[slot];
            int place = moves[DigitOf(key, pass)] + slot;
            // The second test keeps the stores inside the array even if another thread changes the keys meanwhile.
            if (slot >= length || (uint)place >= (uint)to.Length)
                continue;
            to.Keys[place] = key;
            if (Table<TKey, TValue>.HasValues)
                to.Values[place] = values[slot];
        }
    }

    [InlineArray(MostRowsPerItem)]
    private struct Stripes<T>
    {
        private T first;
    }
}
