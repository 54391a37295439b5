using System.Collections.Concurrent;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>
/// Turns blocking waits into tasks. Each wait has a thread to itself, so that long kernels cannot starve the thread
/// pool, and threads are reused, since starting one takes longer than many kernels do.
/// </summary>
internal static class Waiter
{
    private static readonly BlockingCollection<Job> Jobs = [];

    /// <summary>The idle threads that no job has claimed.</summary>
    private static readonly SemaphoreSlim Idle = new(0);

    /// <summary>Calls <paramref name="wait"/> on another thread, and keeps the handle open until it returns.</summary>
    public static Task Start(SafeHandle handle, Action wait)
    {
        bool added = false;
        handle.DangerousAddRef(ref added);
        if (!Idle.Wait(0))
            new Thread(Serve) { IsBackground = true, Name = "Kiln waiter" }.UnsafeStart();
        var job = new Job(handle, wait);
        Jobs.Add(job);
        return job.Task;
    }

    private static void Serve()
    {
        // A thread that found no job may end only by withdrawing an offer, or a claimed job would be left waiting.
        while (TryRunJob() || !Idle.Wait(0))
        {
        }
    }

    private static bool TryRunJob()
    {
        if (!Jobs.TryTake(out Job? job, TimeSpan.FromSeconds(10)))
            return false;
        Exception? failure = job.Run();
        Idle.Release();
        if (failure == null)
            job.SetResult();
        else
            job.SetException(failure);
        return true;
    }

    private sealed class Job(SafeHandle handle, Action wait)
        : TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously)
    {
        public Exception? Run()
        {
            try
            {
                wait();
                return null;
            }
            catch (Exception thrown)
            {
                return thrown;
            }
            finally
            {
                handle.DangerousRelease();
            }
        }
    }
}
