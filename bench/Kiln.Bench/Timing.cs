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
    public double LeastSeconds(Action work, Func<Action, TimeSpan> clock)
    {
        TimeSpan perCall = clock(work);
        if (Once)
            return perCall.TotalSeconds;

        double least = double.MaxValue;
        var elapsed = Stopwatch.StartNew();
        for (int batches = 0; batches < 3 || elapsed.Elapsed < Budget; batches++)
        {
            int calls = (int)Math.Clamp(BatchLength / perCall, 1, 200);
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
