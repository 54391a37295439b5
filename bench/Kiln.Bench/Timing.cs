using System.Diagnostics;

namespace Kiln.Bench;

/// <summary>Times are the least of repeated runs, as noise only ever adds.</summary>
/// <param name="Once">Whether to run things only once, to see that they work.</param>
internal sealed record Timing(bool Once)
{
    private static readonly TimeSpan BatchLength = TimeSpan.FromMilliseconds(10), Budget = TimeSpan.FromSeconds(0.5);

    public static TimeSpan OnHost(Action work)
    {
        long start = Stopwatch.GetTimestamp();
        work();
        return Stopwatch.GetElapsedTime(start);
    }

    /// <summary>The least seconds per call of the work, over batches of up to 200 calls that the clock times.</summary>
    public double LeastSeconds(Action work, Func<Action, TimeSpan> clock) => LeastSeconds(work, clock, Budget, 200);

    /// <summary>
    /// The same by the host's clock. With a <paramref name="reset"/>, that runs untimed before each call.
    /// </summary>
    /// <param name="brief">Whether the work is steady enough for a tenth of the usual time, as on a GPU.</param>
    public double LeastSecondsOnHost(Action work, Action? reset, bool brief)
    {
        return LeastSeconds(work, AfterReset, brief ? Budget / 10 : Budget, mostCalls: reset is null ? 200 : 1);

        TimeSpan AfterReset(Action batch)
        {
            reset?.Invoke();
            return OnHost(batch);
        }
    }

    private double LeastSeconds(Action work, Func<Action, TimeSpan> clock, TimeSpan budget, int mostCalls)
    {
        TimeSpan perCall = clock(work);
        if (Once)
            return perCall.TotalSeconds;

        double least = double.MaxValue;
        var elapsed = Stopwatch.StartNew();
        for (int batches = 0; batches < 3 || elapsed.Elapsed < budget; batches++)
        {
            int calls = (int)Math.Clamp(BatchLength / perCall, 1, mostCalls);
            TimeSpan batch = clock(() =>
            {
                for (int i = 0; i < calls; i++)
                    work();
            });
            perCall = batch / calls;
            least = Math.Min(least, batch.TotalSeconds / calls);
        }
        return least;
    }
}
