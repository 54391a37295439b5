namespace Kiln.Algorithms;

/// <summary>Counts in private copies of the bins wherever those cost less than contended atomic additions.</summary>
internal static class Histograms
{
    private const int ShortestChunk = 16 * 1024, CountsPerLine = 16;
    private const int LargestGroup = 256, MostSharedBins = 4096;

    /// <summary>Fills <paramref name="counts"/>, which are zero.</summary>
    public static void Count<T>(DeviceArray<T> elements, DeviceArray<int> counts, Func<T, int> binOf)
        where T : unmanaged
    {
        if (elements.Length == 0)
            return;
        if (elements.Device.HasFewThreads())
            CountInChunks(elements, counts, binOf);
        else if (counts.Length <= Math.Min(MostSharedBins, elements.Device.Capabilities.MaxSharedBytes / sizeof(int)))
            CountInGroups(elements, counts, binOf);
        else
            elements.Device.For(elements.Length, i => CountAtomically(counts.AsSpan(), binOf(elements[i])));
    }

    private static void CountInChunks<T>(DeviceArray<T> elements, DeviceArray<int> counts, Func<T, int> binOf)
        where T : unmanaged
    {
        Device device = elements.Device.With(elements.Device.Options with { VectorWidth = 1 });
        int bins = counts.Length, chunks = device.ChunksOf(elements.Length, Math.Max(bins, ShortestChunk));
        // Threads must not share a cache line.
        using DeviceArray2D<int>? copies = chunks > 1 ? device.Allocate<int>(bins + CountsPerLine, chunks) : null;
        DeviceArray2D<int> partials = copies ?? counts.Reshape(bins, 1);
        device.For(chunks, chunk =>
        {
            foreach (T element in elements.AsSpan()[Tuning.Chunk(chunk, chunks, elements.Length)])
            {
                if (binOf(element) is var bin && (uint)bin < (uint)bins)
                    partials[bin, chunk]++;
            }
        });
        if (copies != null)
            AddRows(copies, counts);
    }

    private static void AddRows(DeviceArray2D<int> partials, DeviceArray<int> counts) =>
        counts.Device.Unchecked().For(counts.Length, bin =>
        {
            int total = 0;
            for (int chunk = 0; chunk < partials.Height; chunk++)
                total += partials[bin, chunk];
            counts[bin] = total;
        });

    private static void CountInGroups<T>(DeviceArray<T> elements, DeviceArray<int> counts, Func<T, int> binOf)
        where T : unmanaged
    {
        int bins = counts.Length, size = Math.Min(LargestGroup, elements.Device.Capabilities.MaxGroupSize);
        elements.Device.Launch(GridLoop.GroupsFor(elements, size), size, g =>
        {
            SharedArray<int> shared = g.Shared<int>(bins);
            GridLoop.ForEach(g, elements, element => CountAtomically(shared.Span, binOf(element)));
            g.Barrier();
            for (int bin = g.LocalIndex; bin < bins; bin += g.Size)
            {
                if (shared[bin] != 0)
                    Interlocked.Add(ref counts[bin], shared[bin]);
            }
        });
    }

    private static void CountAtomically(Span<int> counts, int bin)
    {
        if ((uint)bin < (uint)counts.Length)
            Interlocked.Increment(ref counts[bin]);
    }
}
