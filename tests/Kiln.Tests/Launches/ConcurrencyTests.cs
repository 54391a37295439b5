namespace Kiln.Tests.Launches;

public class ConcurrencyTests
{
    private const int Rounds = 25;

    private static void OnThreads(int count, Action<int> work)
    {
        using var start = new Barrier(count);
        Task.WaitAll(Make(count, thread => Task.Factory.StartNew(
            () =>
            {
                start.SignalAndWait();
                work(thread);
            },
            TaskCreationOptions.LongRunning)));
    }

    /// <summary>Runs the launches while another thread repeats a step, and gives the number of steps.</summary>
    private static int Meanwhile(Action step, Action launches)
    {
        int steps = 0;
        using var done = new ManualResetEventSlim();
        OnThreads(2, thread =>
        {
            if (thread == 0)
            {
                for (; !done.IsSet; steps++)
                    step();
                return;
            }
            try { launches(); }
            finally { done.Set(); }
        });
        return steps;
    }

    [Theory, EachDevice]
    public void ThreadsLaunchTheSameNewKernelWithTheirOwnCaptures(Device device) => OnThreads(4, thread =>
    {
        var o = new int[N + thread];
        for (int round = 0; round < Rounds; round++)
            device.For(o.Length, i => o[i] += i * thread);
        Assert.Equal(Make(o.Length, i => Rounds * i * thread), o);
    });

    [Theory, EachDevice]
    public void ThreadsShareTheDeviceForLargeLaunches(Device device)
    {
        device.RequireHardware();
        OnThreads(3, thread =>
        {
            var o = new int[400_000];
            for (int round = 0; round < Rounds; round++)
                device.For(o.Length, i => o[i] += thread + 1);
            Assert.Equal(o.Length, o.AsSpan().Count(Rounds * (thread + 1)));
        });
    }

    [Theory, EachDevice]
    public void TwoThreadsLaunchOnDisjointHalvesOfOneArray(Device device)
    {
        var shared = new byte[2 * N];
        OnThreads(2, half =>
        {
            for (int round = 0; round < Rounds; round++)
                device.For(N, i => shared[half * N + i] += (byte)(half + 1));
        });
        Assert.Equal(Make(2 * N, i => (byte)(Rounds * (i / N + 1))), shared);
    }

    [Theory, EachDevice]
    public void TwoThreadsLaunchOnAlternateBytesOfOneArray(Device device)
    {
        var shared = new byte[N];
        OnThreads(2, parity =>
        {
            for (int round = 0; round < Rounds; round++)
            {
                device.For(N, i =>
                {
                    if (i % 2 == parity)
                        shared[i]++;
                });
            }
        });
        Assert.Equal(Make(N, _ => (byte)Rounds), shared);
    }

    [Theory, EachDevice]
    public void TheHostMayUpdateFieldsBesideThoseAKernelWrites(Device device)
    {
        var rows = new (int Kernel, int Host)[N];
        (int last, int hostSteps) = (0, 0);
        int steps = Meanwhile(() => (_, _) = (rows[70].Host++, hostSteps++), () =>
        {
            for (int round = 0; round < Rounds; round++)
            {
                device.For(N, i =>
                {
                    rows[i].Kernel++;
                    if (i == 0)
                        last = round;
                });
            }
        });
        Assert.Equal(((Rounds, steps), Rounds - 1, steps), (rows[70], last, hostSteps));
    }

    [Theory, EachDevice]
    public void AnExceptionGoesToTheThreadWhoseLaunchThrew(Device device) => OnThreads(4, thread =>
    {
        int bad = thread % 2 == 0 ? thread : -1;
        for (int round = 0; round < Rounds; round++)
        {
            Exception? thrown = Record.Exception(() => device.For(N, i => _ = 1 / (i - bad)));
            Assert.Equal(bad, thrown is null ? -1 : thrown.Data[DeviceAssertions.IndexKey]);
        }
    });

    [Theory, EachDevice]
    public void TheCollectorMayRunDuringLaunches(Device device)
    {
        static void Collect()
        {
            GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);
            Thread.Sleep(1);
        }

        Meanwhile(Collect, () =>
        {
            for (int round = 0; round < 4 * Rounds; round++)
            {
                (int[] young, int total) = (new int[N], 0);
                device.For(N, i =>
                {
                    young[i] = i;
                    Interlocked.Add(ref total, i);
                });
                Assert.Equal((N * (N - 1) / 2, total), (total, young.Sum()));
            }
        });
    }
}
