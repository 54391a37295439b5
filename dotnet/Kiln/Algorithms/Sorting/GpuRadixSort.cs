namespace Kiln.Algorithms;

/// <summary>The GPU's radix sort: a pass for each byte, from the lowest up. The schedules differ in how a tile learns
/// how many rows of each digit lie before it.</summary>
internal static class GpuRadixSort<TKey, TValue> where TKey : unmanaged where TValue : unmanaged
{
    private const int Digits = TileSort<TKey, TValue>.Digits, MostRuns = 256;

    private static int Passes => RadixKey<TKey>.Bits / TileSort<TKey, TValue>.DigitBits;

    public static void Sort(Table<TKey, TValue> table)
    {
        // To stop later would lose elements.
        table.Device.Options.CancellationToken.ThrowIfCancellationRequested();
        Device device = table.Device.Unchecked();
        bool onCuda = device.Kind == DeviceKind.Cuda;
        int groupSize = TileSort<TKey, TValue>.Subgroups * device.Capabilities.SubgroupSize;
        int tileLength = groupSize * TileSort<TKey, TValue>.RowsPerItem(onCuda);
        if (table.Length <= tileLength)
        {
            SortOneTile(device, groupSize, table);
            return;
        }

        // Only on CUDA may a group wait for another.
        bool sweepsOnce = onCuda && table.Length + (long)tileLength < SweepPlaces.CountLimit;
        int tiles = Tuning.DivideUp(table.Length, tileLength), tilesPerRun = Tuning.DivideUp(tiles, MostRuns);
        int runs = Tuning.DivideUp(tiles, tilesPerRun);
        using Table<TKey, TValue> spare = table.NewSpare();
        using DeviceArray<int> counts =
            device.Allocate<int>(sweepsOnce ? Passes * (tiles + 2L) * Digits : runs * Digits);
        table.WaitForQueuedWork();
        using DeviceStream stream = device.CreateStream();

        if (sweepsOnce)
            CountAllDigits(stream, table.Keys, counts);
        (Table<TKey, TValue> from, Table<TKey, TValue> to) = (table, spare);
        for (int pass = 0; pass < Passes; pass++, (from, to) = (to, from))
        {
            if (sweepsOnce)
                Sweep(stream, from, to, pass, counts, tiles);
            else
                CountAndMoveRuns(stream, groupSize, from, to, pass, counts, runs, tilesPerRun);
        }
        stream.Synchronize();
        if (Passes % 2 == 1)
            spare.CopyTo(table);
    }

    private static void SortOneTile(Device device, int groupSize, Table<TKey, TValue> table) =>
        device.Launch(1, groupSize, g =>
        {
            var tile = new TileSort<TKey, TValue>(g);
            for (int pass = 0; pass < Passes; pass++)
            {
                tile.Move(table, table, 0, pass, default(InPlace));
                g.Barrier();
            }
        });

    /// <summary>Fills the first row of <paramref name="counts"/> for each pass, in one read of the keys.</summary>
    private static void CountAllDigits(DeviceStream stream, DeviceArray<TKey> keys, DeviceArray<int> counts)
    {
        stream.Launch(GridLoop.GroupsFor(keys, Digits), Digits, g =>
        {
            SharedArray<int> shared = g.Shared<int>(Passes * Digits);
            GridLoop.ForEach(g, keys, key =>
            {
                for (int pass = 0; pass < Passes; pass++)
                    Interlocked.Increment(ref shared[pass * Digits + TileSort<TKey, TValue>.DigitOf(key, pass)]);
            });
            g.Barrier();
            for (int pass = 0; pass < Passes; pass++)
                Interlocked.Add(ref counts[pass * Digits + g.LocalIndex], shared[pass * Digits + g.LocalIndex]);
        });
    }

    /// <summary>
    /// A pass that reads the keys once (Adinets and Merrill's Onesweep). Behind the totals of all passes,
    /// <paramref name="counts"/> has for each pass a row with the next ticket, and a row for each tile.
    /// </summary>
    private static void Sweep(
        DeviceStream stream, Table<TKey, TValue> from, Table<TKey, TValue> to, int pass,
        DeviceArray<int> counts, int tiles)
    {
        int tickets = (Passes + pass * (tiles + 1)) * Digits;
        stream.Launch(tiles, Digits, g =>
        {
            Target.KeepResident(3);
            // Tiles are taken in order, so those that a group waits for are already running.
            int tile = g.Broadcast(g.LocalIndex == 0 ? SweepPlaces.TakeTicket(ref counts[tickets]) : 0, 0);
            int origin = tile == 0 ? g.ExclusiveScan(counts[pass * Digits + g.LocalIndex], 0, (a, b) => a + b) : 0;
            int start = tile * g.Size * TileSort<TKey, TValue>.RowsPerItem(onCuda: true);
            new TileSort<TKey, TValue>(g).Move(
                from, to, start, pass,
                new SweepPlaces(counts, tickets + (tile + 1) * Digits, Digits, tile == 0, origin));
        });
    }

    /// <summary>
    /// A pass in which each group first counts a run of tiles, and then moves them one after the other.
    /// </summary>
    private static void CountAndMoveRuns(
        DeviceStream stream, int groupSize, Table<TKey, TValue> from, Table<TKey, TValue> to, int pass,
        DeviceArray<int> counts, int runs, int tilesPerRun)
    {
        stream.Launch(runs, groupSize, g =>
        {
            SharedArray<int> shared = g.Shared<int>(Digits);
            (long start, long end) = RunOf(g, tilesPerRun, from.Length);
            for (long i = start + g.LocalIndex; i < end; i += g.Size)
                Interlocked.Increment(ref shared[TileSort<TKey, TValue>.DigitOf(from.Keys[i], pass)]);
            g.Barrier();
            for (int digit = g.LocalIndex; digit < Digits; digit += g.Size)
                counts[g.Index * Digits + digit] = shared[digit];
        });
        stream.Launch(runs, groupSize, g =>
        {
            var places = new NextPlaces(StartsOfRun(g, counts));
            var tile = new TileSort<TKey, TValue>(g);
            for ((long start, long end) = RunOf(g, tilesPerRun, from.Length); start < end; start += TileLength(g))
            {
                g.Barrier();
                tile.Move(from, to, (int)start, pass, places);
            }
        });
    }

    private static int TileLength(Group g) => g.Size * TileSort<TKey, TValue>.RowsPerItem(Target.IsCuda);

    private static (long Start, long End) RunOf(Group g, int tilesPerRun, int length)
    {
        long runLength = (long)tilesPerRun * TileLength(g);
        return (g.Index * runLength, Math.Min((g.Index + 1) * runLength, length));
    }

    /// <summary>Where this group's first row with each digit belongs.</summary>
    private static SharedArray<int> StartsOfRun(Group g, DeviceArray<int> counts)
    {
        SharedArray<int> starts = g.SharedUninitialized<int>(Digits);
        for (int first = 0, lower = 0; first < Digits; first += g.Size)
        {
            int digit = first + g.LocalIndex, before = 0, all = 0;
            for (int run = 0; run < g.Count; run++)
            {
                before = run == g.Index ? all : before;
                all += counts[run * Digits + digit];
            }
            starts[digit] = g.ExclusiveScan(all, lower, (a, b) => a + b, out int total) + before;
            lower += total;
        }
        return starts;
    }

    private readonly struct InPlace : ITilePlaces
    {
        public void Announce(int digit, int count)
        {
        }

        public int Claim(int digit, int count, int start) => start;
    }

    private readonly struct NextPlaces(SharedArray<int> next) : ITilePlaces
    {
        public void Announce(int digit, int count)
        {
        }

        public int Claim(int digit, int count, int start) => (next[digit] += count) - count;
    }
}
