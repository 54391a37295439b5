using Kiln.Bench.Reports;

namespace Kiln.Bench.Blocks;

/// <summary>Queries, algorithms and group kernels beside other libraries.</summary>
internal static class BlockTable
{
    /// <summary>Whether every contender of every row ran and was right.</summary>
    public static bool Print(IEnumerable<Row> rows, Device device, GpuPeers? gpu, Timing timing)
    {
        Markdown.Header("Building block", "Size", "Kiln, µs", "Peer", "Peer, µs", "Kiln's speed");
        List<Heat> heats = [];
        List<Heat> largest = [];
        foreach (Row row in rows)
        {
            int[] sizes = row.Sizes(onGpu: gpu is not null);
            Heat[] ofRow = [.. (timing.Once && sizes.Length > 0 ? [row.CheckSize] : sizes).Select(size => Run(row, size))];
            heats.AddRange(ofRow);
            largest.AddRange(ofRow.OrderByDescending(heat => heat.Size).Take(1));
        }

        Console.WriteLine();
        double[] overIlgpu = [.. largest.Select(heat => heat.Speedups.GetValueOrDefault("ILGPU")).Where(x => x > 0)];
        if (overIlgpu.Length > 0)
            Console.WriteLine($"Geometric mean over ILGPU, at each row's largest size: {Markdown.Ratio(Markdown.GeometricMean(overIlgpu))}");
        foreach (string note in heats.SelectMany(heat => heat.Notes).Distinct())
            Console.WriteLine(note);
        return !heats.Any(heat => heat.Failed);

        Heat Run(Row row, int size)
        {
            var heat = new Heat(row.Name, size, device, gpu, timing);
            try
            {
                using (heat)
                    row.Run(heat);
            }
            catch (Exception failure)
            {
                heat.Fail("its inputs", failure.GetBaseException().Message);
            }
            return heat;
        }
    }
}
