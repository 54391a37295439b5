using System.Numerics;

namespace Kiln.Algorithms;

/// <summary>
/// The CPU's radix sort. All threads split the rows by their highest digit until a bucket fits a core's cache, where
/// <see cref="BucketSort{TKey, TValue}"/> finishes it. So most rows cross the memory bus only twice.
/// </summary>
internal static class CpuRadixSort<TKey, TValue> where TKey : unmanaged where TValue : unmanaged
{
    private const int MostSplitBits = 10, BucketBytes = 32 * 1024, MostBucketBytes = 384 * 1024;
    private const int ShortestChunk = 8 * 1024;

    private static int LongestBucket => Math.Max(MostBucketBytes / Table<TKey, TValue>.RowBytes, 1024);

    public static void Sort(Table<TKey, TValue> table)
    {
        using Table<TKey, TValue> spare = table.NewSpare();
        Device device = table.Device.OneItemPerThread();
        if (table.Length <= LongestBucket)
            SortBuckets(device, table, spare, [0, table.Length], endsInTwin: false);
        else
            Split(device, table, spare, endsInTwin: false);
    }

    /// <summary>Sorts <paramref name="rows"/> in place or into its twin, and leaves rubbish in the other.</summary>
    private static void Split(Device device, Table<TKey, TValue> rows, Table<TKey, TValue> twin, bool endsInTwin)
    {
        int chunks = device.ChunksOf(rows.Length, ShortestChunk);
        (ulong least, ulong most) = FindRange(device, rows.Keys, chunks);
        if (least == most)
        {
            if (endsInTwin)
                rows.CopyTo(twin);
            return;
        }

        int wanted = BitOperations.Log2((ulong)rows.Length * (ulong)Table<TKey, TValue>.RowBytes / BucketBytes) + 1;
        int bits = Math.Min(wanted, MostSplitBits), shift = Math.Max(BitOperations.Log2(most - least) + 1 - bits, 0);
        int[] starts = Distribute(device, rows, twin, chunks, new Digit<TKey>(least, shift, bits));

        SortBuckets(device, twin, rows, starts, !endsInTwin);
        for (int bucket = 0; bucket + 1 < starts.Length; bucket++)
        {
            int start = starts[bucket], length = starts[bucket + 1] - start;
            if (length > LongestBucket)
                Split(device, twin.Slice(start, length), rows.Slice(start, length), !endsInTwin);
        }
    }

    private static (ulong Least, ulong Most) FindRange(Device device, DeviceArray<TKey> keys, int chunks)
    {
        ulong[] least = new ulong[chunks], most = new ulong[chunks];
        device.For(chunks, chunk =>
        {
            var range = new KeyRange<TKey>();
            foreach (TKey key in keys.AsSpan()[Tuning.Chunk(chunk, chunks, keys.Length)])
                range.Include(key);
            (least[chunk], most[chunk]) = (range.Least, range.Most);
        });
        return (least.Min(), most.Max());
    }

    /// <summary>Moves the rows to their buckets in the twin, and gives the buckets' bounds.</summary>
    private static int[] Distribute(
        Device device, Table<TKey, TValue> rows, Table<TKey, TValue> twin, int chunks, Digit<TKey> digit)
    {
        int buckets = digit.Count;
        int[] places = new int[chunks * buckets], starts = new int[buckets + 1];
        device.For(chunks, chunk => digit.Tally(
            rows.Keys.AsSpan()[Tuning.Chunk(chunk, chunks, rows.Length)], places.AsSpan(chunk * buckets, buckets)));

        int place = 0;
        for (int bucket = 0; bucket < buckets; bucket++)
        {
            for (int slot = bucket; slot < places.Length; slot += buckets)
                (places[slot], place) = (place, place + places[slot]);
            starts[bucket + 1] = place;
        }

        device.For(chunks, chunk =>
        {
            Span<int> next = places.AsSpan(chunk * buckets, buckets);
            Range share = Tuning.Chunk(chunk, chunks, rows.Length);
            Rows<TKey, TValue> from = rows.Rows(share.Start.Value, share.End.Value), to = twin.Rows(0, twin.Length);
            for (int i = 0; i < from.Length; i++)
                to.Set(next[digit.Of(from.Keys[i])]++, from.Keys[i], from.ValueAt(i));
        });
        return starts;
    }

    /// <summary>Sorts those buckets that are short enough.</summary>
    private static void SortBuckets(
        Device device, Table<TKey, TValue> rows, Table<TKey, TValue> twin, int[] starts, bool endsInTwin) =>
        device.For(starts.Length - 1, bucket =>
        {
            int start = starts[bucket], end = starts[bucket + 1];
            if (end - start <= LongestBucket)
                BucketSort<TKey, TValue>.Sort(rows.Rows(start, end), twin.Rows(start, end), endsInTwin);
        });
}
