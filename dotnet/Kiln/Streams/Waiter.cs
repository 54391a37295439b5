using System.Runtime.InteropServices;

namespace Kiln;

/// <summary>Turns a blocking wait into a task.</summary>
internal static class Waiter
{
    /// <summary>
    /// Calls <paramref name="wait"/> on a thread of its own, so that long kernels cannot starve the thread pool, and
    /// keeps <paramref name="handle"/> open until then.
    /// </summary>
    public static Task Start(SafeHandle handle, Action wait)
    {
        const TaskCreationOptions Options = TaskCreationOptions.LongRunning | TaskCreationOptions.DenyChildAttach |
            TaskCreationOptions.RunContinuationsAsynchronously;
        bool added = false;
        handle.DangerousAddRef(ref added);
        return Task.Factory.StartNew(WaitAndRelease, CancellationToken.None, Options, TaskScheduler.Default);

        void WaitAndRelease()
        {
            try
            {
                wait();
            }
            finally
            {
                handle.DangerousRelease();
            }
        }
    }
}
