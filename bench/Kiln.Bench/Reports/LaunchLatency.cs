using Kiln.Bench.Contenders;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Reports;

/// <summary>What a launch of Saxpy over 1,000 resident items costs the host.</summary>
internal static class LaunchLatency
{
    public static void Print(Device device, IEnumerable<Contender> contenders, Timing timing)
    {
        Markdown.Header("Launch", "Queued µs", "Blocking µs");
        foreach (Contender contender in contenders.DistinctBy(contender => contender.Name))
        {
            using ISession session = contender.Open(Saxpy.Create(Size.Small))!;
            Markdown.Row(contender.Name,
                Microseconds(session.Start, TimeQueueing), Microseconds(StartAndWait, Timing.OnHost));

            TimeSpan TimeQueueing(Action batch)
            {
                TimeSpan queueing = Timing.OnHost(batch);
                contender.Finish();
                return queueing;
            }

            void StartAndWait()
            {
                session.Start();
                contender.Finish();
            }
        }

        using DeviceArray<float> x = device.Allocate<float>(1000), y = device.Allocate<float>(1000);
        Action<int> body = i => y[i] = 2.5f * x[i] + y[i];
        Markdown.Row("Kiln, device.For", "", Microseconds(() => device.For(x.Length, body), Timing.OnHost));

        string Microseconds(Action work, Func<Action, TimeSpan> clock) =>
            Markdown.Number(1e6 * timing.LeastSeconds(work, clock));
    }
}
