using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>One item's stable sort of rows that fit its cache, by digits from the lowest up.</summary>
[SkipLocalsInit]
internal static class BucketSort<TKey, TValue> where TKey : unmanaged where TValue : unmanaged
{
    private const int MostDigitBits = 11, MostDigits = 1 << MostDigitBits, MostInserted = 32;

    /// <summary>Keys that need more passes are told apart by their highest digits, with few exceptions.</summary>
    private const int MostWholePasses = 4, LeadingPasses = 2;

    /// <summary>Sorts <paramref name="rows"/> in place or into its twin, and leaves rubbish in the other.</summary>
    public static void Sort(Rows<TKey, TValue> rows, Rows<TKey, TValue> twin, bool endsInTwin)
    {
        Span<int> counters = stackalloc int[2 * MostDigits];
        (ulong least, int unsorted) = SortDigits(rows, twin, endsInTwin, counters, MostWholePasses);
        if (unsorted == 0)
            return;

        Rows<TKey, TValue> result = endsInTwin ? twin : rows, spare = endsInTwin ? rows : twin;
        ulong previous = 0;
        for (int start = 0, end = 0; end <= result.Length; end++)
        {
            ulong leading = end < result.Length ? (RadixKey<TKey>.Of(result.Keys[end]) - least) >> unsorted : ~0ul;
            if (leading == previous)
                continue;
            if (end - start > 1)
                SortDigits(result.Slice(start, end), spare.Slice(start, end), false, counters, int.MaxValue);
            (start, previous) = (end, leading);
        }
    }

    /// <summary>Gives the least key, and how many low bits of the distance from it are not in order yet.</summary>
    private static (ulong Least, int Unsorted) SortDigits(
        Rows<TKey, TValue> rows, Rows<TKey, TValue> twin, bool endsInTwin, Span<int> counters, int mostPasses)
    {
        if (rows.Length <= MostInserted)
        {
            rows.InsertInto(endsInTwin ? twin : rows, default(RadixOrder<TKey>));
            return default;
        }

        // Copying in order brings the twin into the cache, and lets the passes start on either side.
        var range = new KeyRange<TKey>();
        for (int i = 0; i < rows.Length; i++)
        {
            range.Include(rows.Keys[i]);
            twin.Set(i, rows.Keys[i], rows.ValueAt(i));
        }
        if (range.Least == range.Most)
            return default;

        int bits = BitOperations.Log2(range.Most - range.Least) + 1;
        int width = Math.Min(BitOperations.Log2((uint)rows.Length), MostDigitBits);
        int passes = Tuning.DivideUp(bits, width), unsorted = 0;
        if (passes > mostPasses)
            (passes, unsorted) = (LeadingPasses, bits - LeadingPasses * width);
        else
            width = Tuning.DivideUp(bits, passes);

        bool startsInTwin = endsInTwin == int.IsEvenInteger(passes);
        var lowest = new Digit<TKey>(range.Least, unsorted, width);
        RunPasses(startsInTwin ? twin : rows, startsInTwin ? rows : twin, lowest, passes, counters);
        return (range.Least, unsorted);
    }

    private static void RunPasses(
        Rows<TKey, TValue> from, Rows<TKey, TValue> to, Digit<TKey> digit, int passes, Span<int> counters)
    {
        Span<int> counts = counters[..digit.Count], places = counters.Slice(MostDigits, digit.Count);
        counts.Clear();
        foreach (TKey key in from.Keys)
            counts[digit.Of(key)]++;
        for (; ; digit = digit.Next)
        {
            for (int value = 0, place = 0; value < counts.Length; value++)
            {
                places[value] = place;
                place += counts[value];
                counts[value] = 0;
            }
            if (--passes == 0)
                break;

            for (int i = 0; i < from.Length; i++)
            {
                TKey key = from.Keys[i];
                counts[digit.Next.Of(key)]++;
                to.Set(places[digit.Of(key)]++, key, from.ValueAt(i));
            }
            Rows<TKey, TValue> filled = to;
            to = from;
            from = filled;
        }
        for (int i = 0; i < from.Length; i++)
            to.Set(places[digit.Of(from.Keys[i])]++, from.Keys[i], from.ValueAt(i));
    }
}
