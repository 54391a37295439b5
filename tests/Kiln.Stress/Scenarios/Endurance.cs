namespace Kiln.Stress.Scenarios;

/// <summary>Long runs, whose memory must level off.</summary>
public static class Endurance
{
    [Scenario]
    public static void AMillionLaunches(Run run)
    {
        Device device = run.Device;
        int launches = run.Size(28_000, 1_000_000), done = 0;
        var counts = new int[8];
        Jobs.Node[] nodes = Make(8, i => new Jobs.Node(i));
        using DeviceArray<int> resident = device.Allocate<int>(8), queued = device.Allocate<int>(8);
        using DeviceStream stream = device.CreateStream();

        void LaunchUpTo(int end)
        {
            for (; done < end; done += 4)
            {
                device.For(8, i => counts[i]++);
                device.For(8, i => nodes[i].Result++);
                device.For(8, i => resident[i]++);
                stream.For(8, i => queued[i]++);
                if (done % 1000 == 0)
                    Jobs.All[done / 1000 % Jobs.All.Length](device, done / 1000);
            }
        }

        LaunchUpTo(launches / 4);
        long early = Host.SettledBytes();
        LaunchUpTo(launches);
        long late = Host.SettledBytes();
        int[] all = [.. counts, .. nodes.Select(node => node.Result), .. resident.ToArray(), .. queued.ToArray()];
        Assert.All(all, count => Assert.Equal(launches / 4, count));
        Console.WriteLine($"{early / Host.MiB} MiB after {launches / 4} launches, {late / Host.MiB} after {launches}");
        Assert.InRange(late - early, long.MinValue, 16 * Host.MiB);
    }

    [Scenario("KILN_CACHE=off")]
    public static void TwoThousandKernels(Run run)
    {
        int kernels = run.IsShaderDevice ? 40 : run.Size(40, 2000);
        long early = 0;
        for (int number = 0; number < kernels; number++)
        {
            Numbered.Launch(run.Device, number);
            early = number + 1 == kernels / 2 ? Host.SettledBytes() : early;
        }
        long peak = Host.PeakResidentBytes, late = Host.SettledBytes();
        Console.WriteLine($"{early / Host.MiB} MiB after {kernels / 2} kernels, {late / Host.MiB} after {kernels}, " +
            $"{peak / Host.MiB} at most; {(late - early) / (kernels / 2) / 1024} KiB more for each");
        long mostEach = run.IsCpu ? 64 << 10 : run.IsShaderDevice ? 2 * Host.MiB : 256 << 10;
        Assert.InRange(late - early, long.MinValue, 12 * Host.MiB + kernels / 2 * mostEach);
    }

    /// <summary>The heap that one large launch needed is not kept for the small ones that follow.</summary>
    [Scenario(CpuOnly = true, FullOnly = true)]
    public static void OneLargeGraphDoesNotStay(Run run)
    {
        void Touch(int count)
        {
            Jobs.Node[] nodes = Make(count, i => new Jobs.Node(i));
            run.Device.For(count, i => nodes[i].Result = nodes[i].Value);
            Assert.Equal(count - 1, nodes[^1].Result);
        }

        Touch(10);
        long before = Host.SettledBytes();
        Touch(5_000_000);
        long held = Host.SettledBytes();
        for (int tenths = 0; tenths < 250; tenths++, Thread.Sleep(100))
            Touch(10);
        long after = Host.SettledBytes();
        Console.WriteLine($"{before / Host.MiB} MiB before, {held / Host.MiB} just after, {after / Host.MiB} later");
        Assert.InRange(after - before, long.MinValue, 32 * Host.MiB);
    }
}
