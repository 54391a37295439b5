namespace Kiln.Bench.Workloads;

internal static class Lookups
{
    /// <summary>Finds each value's bucket among 1,000 sorted limits.</summary>
    public static Workload BinarySearch(int count)
    {
        var random = new Random(41);
        float[] limits = [.. random.Floats(1000, 0, 1).Order()], values = random.Floats(count, 0, 1);
        var buckets = new int[count];
        return new(count, i =>
        {
            int low = 0, high = limits.Length;
            while (low < high)
            {
                int middle = (low + high) / 2;
                if (limits[middle] < values[i])
                    low = middle + 1;
                else
                    high = middle;
            }
            buckets[i] = low;
        }, buckets);
    }

    /// <summary>The table-driven CRC-32 of records of 16 bytes.</summary>
    public static Workload Crc32(int count)
    {
        const int Record = 16;
        uint[] table = [.. Enumerable.Range(0, 256).Select(entry =>
            Enumerable.Range(0, 8).Aggregate((uint)entry, (crc, _) => crc >> 1 ^ (crc % 2 == 1 ? 0xEDB88320 : 0)))];
        var records = new byte[count * Record];
        new Random(42).NextBytes(records);
        var sums = new uint[count];
        return new(count, i =>
        {
            uint crc = uint.MaxValue;
            foreach (byte value in records.AsSpan(i * Record, Record))
                crc = table[(crc ^ value) & 0xFF] ^ crc >> 8;
            sums[i] = ~crc;
        }, sums);
    }

    /// <summary>Prices orders through a dictionary of 500 products.</summary>
    public static Workload PriceList(int count)
    {
        var random = new Random(43);
        Dictionary<int, float> prices = Enumerable.Range(0, 500).ToDictionary(k => 7 * k, _ => random.Between(1, 99));
        int[] products = random.Many(count, r => 7 * r.Next(550)), quantities = random.Many(count, r => r.Next(1, 9));
        var totals = new float[count];
        return new(count, i => totals[i] = prices.TryGetValue(products[i], out float price) ? price * quantities[i] : 0,
            totals);
    }
}
