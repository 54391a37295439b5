using System.Numerics;

namespace Kiln.Algorithms;

/// <summary>
/// The CPU's radix sort. All threads split the rows by their highest digit until a bucket fits a core's cache, where
/// <see cref="BucketSort{TKey, TValue}"/> finishes it. So most rows cross the memory bus only twice.
/// </summary>
internal static class CpuRadixSort<TKey, TValue> where TKey : unmanaged where TValue : unmanaged
{
    private const int MostSplitBits = 10, BucketBytes = 32 * 1024, MostBucketBytes = 384 * 1024;
    private const int ShortestChunk = 8 * 1024, MostCellBits = 18, SamplesPerBucket = 16;

    private static int LongestBucket => Math.Max(MostBucketBytes / Table<TKey, TValue>.RowBytes, 1024);

    public static void Sort(Table<TKey, TValue> table)
    {
        // To stop later would lose elements.
        table.Device.Options.CancellationToken.ThrowIfCancellationRequested();
        using Table<TKey, TValue> spare = table.NewSpare();
        Device device = table.Device.OneItemPerThread();
        if (table.Length <= LongestBucket)
            SortBuckets(device, table, spare, [0, table.Length], endsInTwin: false);
        else
            Split(device, table, spare, endsInTwin: false, samples: true);
    }

    /// <summary>Sorts <paramref name="rows"/> in place or into its twin, and leaves rubbish in the other.</summary>
    private static void Split(
        Device device, Table<TKey, TValue> rows, Table<TKey, TValue> twin, bool endsInTwin, bool samples)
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
        int bits = Math.Min(wanted, MostSplitBits), cellBits = Math.Min(wanted + 7, MostCellBits);
        using DeviceArray<ushort>? cells = samples ? device.Allocate<ushort>(1 << cellBits) : null;
        var buckets = new Buckets(Highest(cellBits), cells, 1 << bits);
        if (cells == null || !TryBalance(device, buckets, rows.Keys))
            buckets = new Buckets(Highest(bits), null, 1 << bits);
        int[] starts = Distribute(device, rows, twin, chunks, buckets);

        SortBuckets(device, twin, rows, starts, !endsInTwin);
        // Without samples each round takes bits off the range, however the keys are arranged.
        for (int bucket = 0; bucket + 1 < starts.Length; bucket++)
        {
            int start = starts[bucket], length = starts[bucket + 1] - start;
            if (length > LongestBucket)
                Split(device, twin.Slice(start, length), rows.Slice(start, length), !endsInTwin, samples: false);
        }

        Digit<TKey> Highest(int count) => new(least, Math.Max(BitOperations.Log2(most - least) + 1 - count, 0), count);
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

    /// <summary>
    /// Samples the keys. If equal shares of their range would make some bucket too long, as with floats, whose highest
    /// bits are the exponent, this gives each bucket cells with about as many samples.
    /// </summary>
    private static bool TryBalance(Device device, Buckets buckets, DeviceArray<TKey> keys)
    {
        int samples = SamplesPerBucket * buckets.Count, stride = keys.Length / samples;
        bool isSkewed = false;
        device.For(1, _ =>
        {
            Span<ushort> cells = buckets.OfCell!.AsSpan();
            for (int sample = 0; sample < samples; sample++)
                cells[buckets.Cell.Of(keys[sample * stride])]++;
            int share = cells.Length / buckets.Count, fullest = 0;
            for (int bucket = 0, before = 0; bucket < buckets.Count; bucket++)
            {
                int first = before;
                foreach (ref ushort cell in cells.Slice(bucket * share, share))
                    (cell, before) = ((ushort)(Math.Min(before, samples - 1) / SamplesPerBucket), before + cell);
                fullest = Math.Max(fullest, before - first);
            }
            isSkewed = fullest * stride > LongestBucket && fullest > 4 * SamplesPerBucket;
        });
        return isSkewed;
    }

    /// <summary>Moves the rows to their buckets in the twin, and gives the buckets' bounds.</summary>
    private static int[] Distribute(
        Device device, Table<TKey, TValue> rows, Table<TKey, TValue> twin, int chunks, Buckets buckets)
    {
        int[] places = new int[chunks * buckets.Count], starts = new int[buckets.Count + 1];
        device.For(chunks, chunk =>
        {
            Span<int> counts = places.AsSpan(chunk * buckets.Count, buckets.Count);
            foreach (TKey key in rows.Keys.AsSpan()[Tuning.Chunk(chunk, chunks, rows.Length)])
                counts[buckets.Of(key)]++;
        });

        int place = 0;
        for (int bucket = 0; bucket < buckets.Count; bucket++)
        {
            for (int slot = bucket; slot < places.Length; slot += buckets.Count)
                (places[slot], place) = (place, place + places[slot]);
            starts[bucket + 1] = place;
        }

        device.For(chunks, chunk =>
        {
            Span<int> next = places.AsSpan(chunk * buckets.Count, buckets.Count);
            Range share = Tuning.Chunk(chunk, chunks, rows.Length);
            Rows<TKey, TValue> from = rows.Rows(share.Start.Value, share.End.Value), to = twin.Rows(0, twin.Length);
            for (int i = 0; i < from.Length; i++)
                to.Set(next[buckets.Of(from.Keys[i])]++, from.Keys[i], from.ValueAt(i));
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

    /// <summary>Equal cells of the keys' range. A bucket takes a run of them, or one if there is no table.</summary>
    private readonly record struct Buckets(Digit<TKey> Cell, DeviceArray<ushort>? OfCell, int Count)
    {
        public int Of(TKey key) => OfCell == null ? Cell.Of(key) : OfCell[Cell.Of(key)];
    }
}
