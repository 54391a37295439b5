using System.Diagnostics;
using Kiln.Bench.Reports;

namespace Kiln.Bench.Blocks;

/// <summary>Queries, algorithms and group kernels beside other libraries.</summary>
internal static class BlockTable
{
    /// <summary>A row that takes a GPU longer than this has hung.</summary>
    private static readonly TimeSpan Patience = TimeSpan.FromSeconds(40);

    /// <summary>Whether every contender of every row ran and was right.</summary>
    public static bool Print(Row[] rows, Device device, GpuPeers? gpu, Timing timing)
    {
        Markdown.Header("Building block", "Size", "Kiln, µs", "Peer", "Peer, µs", "Kiln's speed");
        List<Heat> heats = [];
        for (int next = 1; next <= rows.Length; next++)
        {
            (Row row, Row[] later) = (rows[next - 1], rows[next..]);
            TimeSpan limit = device.Capabilities.IsHardwareGpu ? Patience : Timeout.InfiniteTimeSpan;
            using (new Timer(
                _ => Environment.Exit(GiveUp($"{row.Name} hangs", later)), null, limit, Timeout.InfiniteTimeSpan))
            {
                int[] sizes = row.Sizes(onGpu: gpu is not null);
                foreach (int size in timing.Once && sizes.Length > 0 ? [row.CheckSize] : sizes)
                    heats.Add(Run(row, new Heat(row.Name, size, device, gpu, timing)));
            }
            if (heats.Exists(heat => heat.Failed) && gpu?.IsLost() == true)
                return GiveUp($"{row.Name} has lost the GPU", later) == 0;
        }
        PrintSummary(heats);
        return !heats.Exists(heat => heat.Failed);

        // Only a new process can use the GPU again.
        int GiveUp(string why, Row[] later)
        {
            PrintSummary([.. heats]);
            Console.WriteLine($"FAILED: {why}. The other rows run in a new process.");
            if (later.Length > 0)
            {
                string[] command = Environment.GetCommandLineArgs();
                bool isHosted = Path.GetFileNameWithoutExtension(Environment.ProcessPath) == "dotnet";
                using var child = Process.Start(Environment.ProcessPath!,
                [
                    .. command.Take(isHosted ? 1 : 0), "gpu", $"--device={device.Id}",
                    .. command.Where(option => option is "--check" or "--no-ilgpu"), .. later.Select(row => row.Name),
                ]);
                child.WaitForExit();
            }
            return 1;
        }
    }

    private static Heat Run(Row row, Heat heat)
    {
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

    private static void PrintSummary(List<Heat> heats)
    {
        Console.WriteLine();
        double[] overIlgpu =
        [
            .. heats.GroupBy(heat => heat.Name)
                .Select(row => row.MaxBy(heat => heat.Size)!.Speedups.GetValueOrDefault("ILGPU"))
                .Where(speedup => speedup > 0),
        ];
        if (overIlgpu.Length > 0)
        {
            string mean = Markdown.Ratio(Markdown.GeometricMean(overIlgpu));
            Console.WriteLine($"Geometric mean over ILGPU, at each row's largest size: {mean}");
        }
        foreach (string note in heats.SelectMany(heat => heat.Notes).Distinct())
            Console.WriteLine(note);
    }
}
