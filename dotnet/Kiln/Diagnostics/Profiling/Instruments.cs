using System.Diagnostics;
using System.Diagnostics.Metrics;
using Kiln.Interop;

namespace Kiln.Diagnostics;

/// <summary>
/// The Meter and the ActivitySource, which are both called "Kiln". docs/debugging.md lists what they give.
/// </summary>
internal static class Instruments
{
    private static readonly ActivitySource Source = new("Kiln");
    private static readonly Meter Meter = new("Kiln");

    private static readonly InstrumentAdvice<double> Buckets =
        new() { HistogramBucketBoundaries = [1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1, 10] };

    private static readonly Histogram<double>
        LaunchTime = Duration("launch", "The time of a call that launches or queues a kernel."),
        CompileTime =
            Duration("compile", "The time that a launch spent compiling a kernel or loading it from the cache."),
        KernelTime = Duration("kernel", "The time in which a launch's items ran."),
        TransferTime = Duration("transfer", "The time that a launch or a copy spent moving data.");

    private static readonly Histogram<long> TransferSize =
        Meter.CreateHistogram<long>("kiln.transfer.size", "By", "The bytes that a launch or a copy moved.");

    public static bool AreOn =>
        Source.HasListeners() || LaunchTime.Enabled || CompileTime.Enabled || KernelTime.Enabled ||
        TransferTime.Enabled || TransferSize.Enabled;

    public static object? CurrentContext() => Activity.Current?.Context;

    public static void Record(Measurement measured, object? parent)
    {
        var tags = new TagList { { "kiln.device", measured.Device.Id } };
        if (measured.Kernel != null)
        {
            tags.Add("kiln.kernel", measured.Kernel);
            LaunchTime.Record(measured.Seconds, tags);
        }

        // Queued work is published much later, under whatever activity is current then.
        Activity? current = Activity.Current;
        Activity.Current = null;
        DateTime start = DateTime.UtcNow - Stopwatch.GetElapsedTime(measured.Start);
        using (Activity? activity = Source.StartActivity(
            measured.Kernel != null ? "kiln.launch" : "kiln.copy", ActivityKind.Internal,
            (ActivityContext?)parent ?? default, tags, null, start))
        {
            foreach (Phase phase in measured.Spans.Select(span => span.Phase).Distinct())
                Record(phase, measured.Total(phase), tags, activity);
            activity?.SetTag("kiln.items", measured.Kernel != null ? measured.Items : null);
            activity?.SetEndTime(
                start.AddSeconds(measured.Spans.Select(span => span.End).Append(measured.Seconds).Max()));
            if (measured.Failure is { } failure)
                activity?.SetStatus(ActivityStatusCode.Error, failure.Message)
                    .SetTag("error.type", failure.GetType().FullName);
        }
        Activity.Current = current;
    }

    private static void Record(Phase phase, (double Seconds, long Bytes) total, TagList tags, Activity? activity)
    {
        string name = TraceFile.NameOf(phase);
        activity?.SetTag($"kiln.{name}.duration", total.Seconds);
        if (phase is Phase.Compile or Phase.Kernel)
        {
            (phase == Phase.Compile ? CompileTime : KernelTime).Record(total.Seconds, tags);
            return;
        }
        activity?.SetTag($"kiln.{name}.size", total.Bytes);
        tags.Add("kiln.direction", name);
        TransferTime.Record(total.Seconds, tags);
        TransferSize.Record(total.Bytes, tags);
    }

    private static Histogram<double> Duration(string name, string description) =>
        Meter.CreateHistogram($"kiln.{name}.duration", "s", description, advice: Buckets);
}
