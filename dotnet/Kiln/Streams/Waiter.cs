using System.Collections.Concurrent;
using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>
/// Turns blocking waits into tasks. The waits for one stream or event have a thread to themselves, so that long kernels
/// cannot starve the thread pool, and threads are reused, since starting one takes longer than many kernels do.
/// </summary>
internal static class Waiter
{
    private static readonly BlockingCollection<Job> Jobs = [];

    /// <summary>The idle threads that no job has claimed.</summary>
    private static readonly SemaphoreSlim Idle = new(0);

    /// <summary>For each handle that has a job, those that come after it.</summary>
    private static readonly Dictionary<SafeHandle, Queue<Job>> Behind = [];

    /// <summary>Calls <paramref name="wait"/> on another thread, and keeps the handle open until it returns.</summary>
    public static Task Start(SafeHandle handle, Action wait)
    {
        bool added = false;
        handle.DangerousAddRef(ref added);
        try
        {
            var job = new Job(handle, wait);
            Add(job);
            return job.Task;
        }
        catch
        {
            handle.DangerousRelease();
            throw;
        }
    }

    private static void Add(Job job)
    {
        lock (Behind)
        {
            if (Behind.TryGetValue(job.Handle, out Queue<Job>? later))
            {
                later.Enqueue(job);
                return;
            }
            if (!Idle.Wait(0))
                new Thread(Serve) { IsBackground = true, Name = "Kiln waiter" }.UnsafeStart();
            Behind[job.Handle] = [];
        }
        Jobs.Add(job);
    }

    /// <summary>Claims this thread for the handle's next job, or else offers it.</summary>
    private static void PassOn(SafeHandle handle)
    {
        lock (Behind)
        {
            if (Behind[handle].TryDequeue(out Job? next))
            {
                Jobs.Add(next);
                return;
            }
            Behind.Remove(handle);
            Idle.Release();
        }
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
        if (!Jobs.TryTake(out Job? job, TimeSpan.FromSeconds(1)))
            return false;
        Exception? failure = job.Run();
        PassOn(job.Handle);
        if (failure == null)
            job.SetResult();
        else
            job.SetException(failure);
        return true;
    }

    private sealed class Job(SafeHandle handle, Action wait)
        : TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously)
    {
        public SafeHandle Handle => handle;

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
