namespace Kiln.Stress.Harness;

internal static class Threads
{
    /// <summary>Starts the threads together and waits for them. An exception in one ends the process.</summary>
    public static void Run(int count, Action<int> work)
    {
        using var start = new Barrier(count);
        Thread[] threads = Make(count, number => Start(() =>
        {
            start.SignalAndWait();
            work(number);
        }));
        Array.ForEach(threads, thread => thread.Join());
    }

    /// <summary>A thread that does not keep the process alive.</summary>
    public static Thread Start(Action work)
    {
        var thread = new Thread(work.Invoke) { IsBackground = true };
        thread.Start();
        return thread;
    }

    /// <summary>Runs <paramref name="work"/> while another thread keeps moving objects, and counts the times.</summary>
    public static int WhileCompacting(Action work)
    {
        using var done = new ManualResetEventSlim();
        int collections = 0;
        Thread collector = Start(() =>
        {
            // Whatever lies above one of these moves when it is dropped.
            var gaps = new byte[64][];
            for (; !done.Wait(1); collections++)
            {
                gaps[Random.Shared.Next(gaps.Length)] = new byte[Random.Shared.Next(4096)];
                GC.Collect(collections % 3, GCCollectionMode.Forced, blocking: true, compacting: true);
            }
        });
        work();
        done.Set();
        collector.Join();
        return collections;
    }
}
