using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Interop;
using Kiln.Launching;
using Kiln.Structs;

namespace Kiln.Diagnostics;

/// <summary>The times and bytes of one launch or copy. They are published once its work has finished.</summary>
internal sealed unsafe class Measurement : IDisposable
{
    private static readonly ConditionalWeakTable<MethodInfo, string> KernelNames = [];

    private readonly object? parent = Profiler.HasListeners ? Instruments.CurrentContext() : null;
    private readonly DeviceStream? stream;
    private readonly nint profile;

    private Measurement(Device device, DeviceStream? stream, string? kernel, long items)
    {
        (Device, this.stream, Kernel, Items, Start) = (device, stream, kernel, items, Stopwatch.GetTimestamp());
        if (!device.IsDebug || kernel == null)
            Native.Check(Native.BeginProfile(out profile));
    }

    public Device Device { get; }

    /// <summary>Null for a copy.</summary>
    public string? Kernel { get; }

    public long Items { get; }

    public int Thread { get; } = Environment.CurrentManagedThreadId;

    /// <summary>As <see cref="Stopwatch.GetTimestamp"/> gives it.</summary>
    public long Start { get; }

    /// <summary>How long the call took.</summary>
    public double Seconds { get; private set; }

    public Exception? Failure { get; set; }

    /// <summary>In seconds from <see cref="Start"/>.</summary>
    public NativeSpan[] Spans { get; private set; } = [];

    public bool IsComplete => profile == 0 || Native.IsProfileComplete(profile) != 0;

    public static Measurement OfLaunch(Device device, in Extent extent, Delegate body, DeviceStream? stream) => new(
        device, stream,
        body.Target is StructBody holder ? holder.KernelType.Name : KernelNames.GetValue(body.Method, Names.Of),
        extent.Width * extent.Height * extent.Depth);

    /// <summary>Null if nobody wants it.</summary>
    public static Measurement? OfCopy(Device device, DeviceStream? stream) =>
        Profiler.IsOn ? new(device, stream, null, 0) : null;

    public (double Seconds, long Bytes) Total(Phase phase) =>
        Spans.Where(span => span.Phase == phase)
            .Aggregate((0.0, 0L), (sum, span) => (sum.Item1 + span.Own, sum.Item2 + span.Bytes));

    /// <summary>Work on a stream is taken to start when it is queued, or when the work before it ends.</summary>
    public void Publish(StreamTrack? track)
    {
        if (profile != 0)
        {
            // A lost device is for the launch or the stream to report.
            if (Native.ProfileSpans(profile, out NativeSpan* spans, out int count) == Status.Ok)
                Spans = new ReadOnlySpan<NativeSpan>(spans, count).ToArray();
            Native.ReleaseProfile(profile);
        }
        foreach (ref NativeSpan span in Spans.AsSpan())
        {
            if (span.IsQueued == 0)
                continue;
            double origin = (double)Start / Stopwatch.Frequency, begin = Math.Max(Seconds, track!.IdleSince - origin);
            span = span with { Begin = begin, End = begin + span.Own };
            track.IdleSince = origin + span.End;
        }
        Profiler.Trace?.Write(this, track);
        if (Profiler.HasListeners)
            Instruments.Record(this, parent);
    }

    /// <summary>Ends the call.</summary>
    public void Dispose()
    {
        if (profile != 0)
            Native.EndProfile(profile);
        Seconds = Stopwatch.GetElapsedTime(Start).TotalSeconds;
        if (profile == 0)
            Spans = [new NativeSpan(Phase.Kernel, 0, 0, Seconds, Seconds, 0)];
        if (stream == null)
            Publish(null);
        else
            stream.Track.Add(this);
    }
}

/// <summary>The measurements of one stream whose work may not have finished.</summary>
internal sealed class StreamTrack
{
    private static int count;

    private readonly Queue<Measurement> pending = [];

    public int Number { get; } = Interlocked.Increment(ref count);

    /// <summary>When the last published work ended, in the seconds of <see cref="Stopwatch"/>.</summary>
    public double IdleSince { get; set; }

    public void Add(Measurement measurement)
    {
        lock (pending)
            pending.Enqueue(measurement);
        PublishFinished();
    }

    public void PublishFinished()
    {
        lock (pending)
        {
            while (pending.TryPeek(out Measurement? first) && first.IsComplete)
                pending.Dequeue().Publish(this);
        }
    }
}
