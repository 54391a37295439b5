using System.Diagnostics;
using Kiln.Bench.Workloads;

namespace Kiln.Bench;

/// <summary>Times are the least of repeated runs, as noise only ever adds.</summary>
internal static class Timing
{
    private static readonly TimeSpan BatchLength = TimeSpan.FromMilliseconds(10), Budget = TimeSpan.FromSeconds(0.5);

    public static TimeSpan OnHost(Action work)
    {
        long start = Stopwatch.GetTimestamp();
        work();
        return Stopwatch.GetElapsedTime(start);
    }

    /// <summary>
    /// The least seconds per call of <paramref name="work"/>, over batches of up to 200 calls that
    /// <paramref name="clock"/> times. Small sizes only show that things run, so they get one call.
    /// </summary>
    public static double LeastSeconds(Action work, Func<Action, TimeSpan> clock, Size size)
    {
        TimeSpan once = clock(work);
        if (size == Size.Small)
            return once.TotalSeconds;

        double least = double.MaxValue;
        var elapsed = Stopwatch.StartNew();
        for (int batches = 0; batches < 3 || elapsed.Elapsed < Budget; batches++)
        {
            int calls = (int)Math.Clamp(BatchLength / once, 1, 200);
            TimeSpan batch = clock(() =>
            {
                for (int i = 0; i < calls; i++)
                    work();
            });
            once = batch / calls;
            least = Math.Min(least, batch.TotalSeconds / calls);
        }
        return least;
    }
}
