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
}
