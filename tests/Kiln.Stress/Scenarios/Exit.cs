using System.Runtime.InteropServices;

namespace Kiln.Stress.Scenarios;

public static class Exit
{
    private const int Status = 42;

    [Scenario(QuickEverywhere = true)]
    public static void TheProcessEndsWhileThreadsCompileAndLaunch(Run run)
    {
        for (int round = 0; round < run.Size(run.IsCpu ? 3 : 1, run.IsCpu ? 40 : 12); round++)
        {
            using var child = new Child(ExitWhileBusy, run, "KILN_CACHE=off", $"{Child.Lingering}=300000");
            Assert.Equal("", child.Expect(Status));
        }
    }

    [Scenario(CpuOnly = true)]
    public static void TheProcessEndsWhileKernelsNeverDo(Run run)
    {
        DeviceArray<int> queued = run.Device.Allocate<int>(1), blocking = run.Device.Allocate<int>(1);
        DeviceStream stream = run.Device.CreateStream();
        stream.For(1, _ => Spin(queued));
        _ = stream.SynchronizeAsync();
        Threads.Start(() => run.Device.For(1_000_000, _ => Spin(blocking)));
        SpinWait.SpinUntil(() => Marshal.ReadInt32(queued.Pointer) + Marshal.ReadInt32(blocking.Pointer) == 2);
    }

    private static void Spin(DeviceArray<int> started)
    {
        Volatile.Write(ref started[0], 1);
        while (Volatile.Read(ref started[0]) != 0)
        {
        }
    }

    private static void ExitWhileBusy(Run run)
    {
        using var busy = new CountdownEvent(3);
        for (int thread = 0; thread < 3; thread++)
        {
            int first = 1000 * thread;
            Threads.Start(() =>
            {
                for (int number = first; ; number++)
                {
                    Numbered.Launch(run.Device, number);
                    if (number == first)
                        busy.Signal();
                    Jobs.All[number % Jobs.All.Length](run.Device, number);
                }
            });
        }
        busy.Wait();
        Thread.Sleep(Random.Shared.Next(50));
        Environment.Exit(Status);
    }
}
