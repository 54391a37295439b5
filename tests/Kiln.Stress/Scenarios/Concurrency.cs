namespace Kiln.Stress.Scenarios;

public static class Concurrency
{
    private static Device device = null!;

    [Scenario("KILN_CACHE=off", QuickEverywhere = true)]
    public static void SixteenThreadsLaunchAndCompileWhileObjectsMove(Run run)
    {
        int rounds = run.Size(1, run.IsCpu ? 100 : run.IsShaderDevice ? 2 : 20);
        int collections = 0;
        // Whatever lies above one of these moves when it is dropped.
        var gaps = new byte[64][];
        Threads.Run(16, thread =>
        {
            for (int round = 0; round < rounds; round++)
            {
                // Pairs of threads ask for the same new kernel.
                if (run.IsCpu || run.IsFull)
                    Numbered.Launch(run.Device, round % 10 * 8 + thread / 2);
                for (int job = 0; job < Jobs.All.Length; job++)
                {
                    Jobs.All[(job + thread) % Jobs.All.Length](run.Device, 16 * round + thread);
                    gaps[Random.Shared.Next(gaps.Length)] = new byte[Random.Shared.Next(4096)];
                    // A thread that did nothing else would hardly get a turn on a busy machine.
                    if ((job + round) % 4 == 0)
                        GC.Collect(Interlocked.Increment(ref collections) % 3, GCCollectionMode.Forced, true, true);
                }
            }
        });
        Console.WriteLine($"{16 * rounds * Jobs.All.Length} jobs under {collections} compacting collections");
    }

    [Scenario]
    public static void LaunchesStartInsideParallelFor(Run run) =>
        Parallel.For(0, run.Size(4, 16), outer => Parallel.For(0, 4 * Jobs.All.Length, inner =>
            Jobs.All[inner % Jobs.All.Length](run.Device, 100 * outer + inner)));

    [Scenario]
    public static void LaunchesStartInAFinalizerAndInAProgressReport(Run run)
    {
        using var finalized = new ManualResetEventSlim();
        Threads.Run(1, _ => new Actor(() =>
        {
            Jobs.Queued(run.Device, 2);
            finalized.Set();
        }).Report(0));
        Host.Collect();
        Assert.True(finalized.IsSet);

        int reports = 0;
        var actor = new Actor(null, () => Jobs.Arrays(run.Device, ++reports));
        Jobs.Arrays(run.Device.With(new KernelOptions { Progress = actor }), 0);
        Assert.True(reports > 0);
    }

    /// <summary>One thread compiles a body that needs the class, while its constructor launches that body.</summary>
    [Scenario(CpuOnly = true)]
    public static void AStaticConstructorLaunchesWhatAnotherThreadCompiles(Run run)
    {
        device = run.Device;
        Jobs.Arrays(device, 0);
        Thread constructing = Threads.Start(() => Assert.Equal([0, 5, 10], Tables.Multiples));
        Constructing.Wait();
        Assert.Equal([0, 5, 10], Multiply());
        constructing.Join();
    }

    /// <summary>A stream of the CPU has a thread, and nothing else here would make the collector run.</summary>
    [Scenario]
    public static void DroppedStreamsDoNotPileUp(Run run)
    {
        int most = 0;
        for (int i = 0; i < run.Size(2000, 40_000); i++)
        {
            _ = run.Device.CreateStream();
            most = i % 100 == 0 ? Math.Max(most, Host.Threads) : most;
        }
        Console.WriteLine($"at most {most} threads");
        Assert.InRange(most, 0, 1000);
    }

    [Scenario]
    public static void ManyAwaitsOfOneStreamNeedFewThreads(Run run)
    {
        using DeviceArray<int> counts = run.Device.Allocate<int>(N);
        using DeviceStream stream = run.Device.CreateStream();
        using var release = new ManualResetEventSlim();
        using DeviceStream held = run.Device.With(new KernelOptions { Progress = new Actor(null, release.Wait) })
            .CreateStream();
        held.For(N, i => counts[i]++);
        using DeviceEvent released = held.Record();
        stream.Wait(released);

        Task[] awaits = Make(500, i => i % 2 == 0 ? stream.SynchronizeAsync() : released.SynchronizeAsync());
        int threads = Host.Threads;
        Assert.DoesNotContain(awaits, task => task.IsCompleted);
        release.Set();
        Task.WaitAll(awaits);
        Assert.InRange(threads, 0, 100 + 2 * Environment.ProcessorCount);
    }

    private static ManualResetEventSlim Constructing { get; } = new();

    private static int[] Multiply()
    {
        var results = new int[3];
        device.For(3, i => results[i] = i * Tables.Factor);
        return results;
    }

    private static class Tables
    {
        public static readonly int Factor = 5;
        public static readonly int[] Multiples;

        static Tables()
        {
            Constructing.Set();
            // Too short a pause only makes the scenario easier.
            Thread.Sleep(200);
            Multiples = Multiply();
        }
    }

    private sealed class Actor(Action? whenFinalized, Action? whenTold = null) : IProgress<double>
    {
        ~Actor() => whenFinalized?.Invoke();

        public void Report(double value) => whenTold?.Invoke();
    }
}
