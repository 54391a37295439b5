using System.Diagnostics;
using System.Numerics;
using System.Reflection;
using System.Runtime.ExceptionServices;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Diagnostics;

/// <summary>Checks one launch against runs of its body on the CLR.</summary>
/// <remarks>
/// A race shows between runs on the CLR, whose arithmetic is always the same: first to last against last to first, and
/// against runs of half of the items, which must each leave a byte as it was or as the whole leaves it. The device is
/// then compared with the first run, as far as the contract promises equal results.
/// </remarks>
internal sealed partial class Verifier
{
    /// <summary>
    /// Up to 2^20 items, the halves part every pair. Beyond, and for groups, six part 63 pairs in 64.
    /// </summary>
    private const int MostExhaustiveHalves = 20, SampledHalves = 6;

    /// <summary>Runs on the CLR take turns with statics.</summary>
    private static readonly Lock StaticsGate = new();

    private readonly Device device;
    private readonly Extent extent;
    private readonly Delegate body;
    private readonly KernelLatitude latitude;
    private readonly Footprint footprint;
    private readonly Snapshot inputs;

    private Verifier(Device device, in Extent extent, Delegate body, KernelLatitude latitude, Footprint footprint)
    {
        (this.device, this.extent, this.body, this.latitude, this.footprint) =
            (device, extent, body, latitude, footprint);
        inputs = Snapshot.Take(footprint, device, onlyWritten: false);
    }

    /// <summary>Calls <paramref name="launch"/>, which must wait for the device, and checks what it did.</summary>
    public static void Run(Device device, in Extent extent, Delegate body, Action launch)
    {
        body = Capture.Innermost(body);
        Device compiler = device.IsDebug ? Device.Cpu.With(device.Options) : device;
        Rehearsal rehearsal = Rehearsal.Of(compiler, extent, body);
        if (Native.FollowsHostPointers(rehearsal.Kernel.Handle) != 0)
        {
            Notices.Once(
                $"{Names.Of(body.Method)} is not verified: it follows a pointer, whose memory cannot be copied.");
            launch();
            return;
        }

        KernelLatitude latitude = KernelLatitude.Of(rehearsal.Kernel, compiler, extent);
        var footprint = new Footprint(device, rehearsal, body.Target, latitude.Regions);
        // Else this launch could take another's run on the CLR for its input.
        bool usesStatics = footprint.WritesFixed;
        if (usesStatics)
            StaticsGate.Enter();
        try
        {
            new Verifier(device, extent, body, latitude, footprint).Check(launch);
        }
        finally
        {
            if (usesStatics)
                StaticsGate.Exit();
        }
    }

    private static Exception? Attempt(Action run)
    {
        try
        {
            run();
            return null;
        }
        catch (Exception thrown) when (thrown.Data.Contains(Extent.IndexKey) && !IsOutOfRoom(thrown))
        {
            return thrown;
        }

        // The CLR has no such limits, and an endless recursion would end its process.
        static bool IsOutOfRoom(Exception thrown) =>
            thrown is InsufficientExecutionStackException or InsufficientMemoryException;
    }

    /// <summary>
    /// A kernel needs no stack for tail calls, and is never the thread that made an iterator, which would reuse it.
    /// </summary>
    private static T OnOwnThread<T>(Func<T> work)
    {
        const int StackBytes = 256 << 20;
        // Another thread would wait for the static constructor that waits for it.
        if (new StackTrace().GetFrames().Any(frame => frame.GetMethod() is ConstructorInfo { IsStatic: true }))
            return work();
        var task = new Task<T>(work);
        var thread = new Thread(task.RunSynchronously, StackBytes) { IsBackground = true, Name = "Kiln verify" };
        thread.Start();
        thread.Join();
        return task.GetAwaiter().GetResult();
    }

    private void Check(Action launch)
    {
        KernelVerifyException? failure = null;
        try
        {
            // Without checks, the device must not meet a bad index.
            Outcome? forward = device.Options.BoundsChecks ? null : PreservingFixed(() => OnOwnThread(RunForward));
            if (forward?.Thrown is IndexOutOfRangeException or NullReferenceException)
                throw failure = Threw(
                    forward.Thrown, "on the CLR, so it was not launched without bounds checks", dependsOnOrder: false);

            Exception? thrown = Attempt(launch);
            using var actual = new Outcome(Snapshot.Take(footprint, device, onlyWritten: true), thrown);
            try
            {
                failure = OnOwnThread(() =>
                {
                    using Outcome expected = forward ?? RunForward();
                    return FindRace(expected) ?? CompareWithDevice(expected, actual);
                });
            }
            finally
            {
                actual.Values.RestoreFixed();
            }
            if (failure != null)
                throw failure;
            if (thrown != null)
                ExceptionDispatchInfo.Throw(thrown);
        }
        finally
        {
            // A failure keeps them, to replay.
            if (failure == null)
                inputs.Dispose();
        }
    }

    private Outcome RunForward() => RunOnClr(Schedule.Forward(extent), watchedGroups: 1);

    private Outcome RunOnClr(Schedule schedule, Snapshot? values = null, int watchedGroups = 0)
    {
        values ??= inputs.Fork();
        Exception? thrown = Attempt(() => DebugLoop.Run(
            extent, values.Bind(body), schedule.StoppedBy(device.Options.CancellationToken) with
            {
                AddressOf = values.AddressOf,
                WatchedGroups = watchedGroups,
            }));
        values.SaveFixed();
        return new Outcome(values, thrown);
    }

    private T PreservingFixed<T>(Func<T> run)
    {
        using Snapshot present = Snapshot.TakeFixed(footprint, device);
        try
        {
            return run();
        }
        finally
        {
            present.RestoreFixed();
        }
    }

    private KernelVerifyException? FindRace(Outcome forward)
    {
        long units = Schedule.UnitsOf(extent);
        bool comparesThrows = !latitude.Throws.HasFlag(Latitude.Ordered);
        if (latitude.MayWait || (units == 1 && !extent.HasGroups))
            return null;

        using (Outcome backward = RunOnClr(Schedule.Backward(extent)))
        {
            if (comparesThrows && (forward.Thrown == null) != (backward.Thrown == null))
                return Threw(forward.Thrown ?? backward.Thrown!,
                    $"only when the items run {(forward.Thrown != null ? Rising : Falling)}", true);
            if ((forward.Thrown ?? backward.Thrown) != null)
                return null;
            if (new Comparison(footprint, forward.Values, backward.Values).First(Latitude.Ordered) is { } difference)
                return Differs(
                    difference, $"when the items run {Rising}", $"when they run {Falling}", dependsOnOrder: true);
        }

        // Updates such as `counts[k]++` give the same in any order, and still lose each other when they run at once.
        const Latitude Excused = Latitude.Ordered | Latitude.Shared;
        if (units == 1 || !footprint.Variables.Exists(
            variable => (variable.Latitude & (Excused | Latitude.Reread)) == Latitude.Reread))
            return null;
        int bits = BitOperations.Log2((ulong)units - 1) + 1;
        int halves = bits <= (extent.HasGroups ? SampledHalves : MostExhaustiveHalves) ? bits : SampledHalves;
        for (int bit = 0; bit < halves; bit++)
        {
            using Outcome half = RunOnClr(Schedule.Half(extent, bits, bit));
            if (half.Thrown == null && new Comparison(footprint, forward.Values, half.Values)
                .First(Excused, found => !IsMixOf(found, half.Values, forward.Values)) is { } difference)
                return Differs(
                    difference, "when all items run", "when it is left to some of them", dependsOnOrder: true);
        }
        return null;
    }

    /// <summary>Items may write different bytes of one number.</summary>
    private bool IsMixOf(Difference difference, Snapshot part, Snapshot whole)
    {
        if (difference.Leaf.IsReference)
            return WasUnchanged(difference, part);
        ReadOnlySpan<byte> mixed = difference.Leaf.Bytes(ref difference.In(part)),
            before = difference.Leaf.Bytes(ref difference.In(inputs)),
            after = difference.Leaf.Bytes(ref difference.In(whole));
        for (int i = 0; i < mixed.Length; i++)
        {
            if (mixed[i] != before[i] && mixed[i] != after[i])
                return false;
        }
        return true;
    }

    private bool WasUnchanged(Difference difference, Snapshot values) =>
        new Comparison(footprint, inputs, values).AgreeAt(difference);

    private KernelVerifyException? CompareWithDevice(Outcome expected, Outcome actual)
    {
        const Latitude Excused = Latitude.Ordered | Latitude.Approximate;
        if ((expected.Thrown ?? actual.Thrown) is { } thrown)
        {
            string where = expected.Thrown != null
                ? $"on the CLR, but not on {device.Id}"
                : $"on {device.Id}, but not on the CLR";
            return (expected.Thrown != null && actual.Thrown != null) || (latitude.Throws & Excused) != 0
                ? null
                : Threw(thrown, where, dependsOnOrder: false);
        }

        var comparison = new Comparison(footprint, expected.Values, actual.Values);
        Difference? difference = comparison.First(Excused);
        // Another thread may be using what the kernel leaves alone. A launch on a private copy tells who wrote it.
        if (difference != null && WasUnchanged(difference, expected.Values))
        {
            using Snapshot? alone =
                footprint.Variables.TrueForAll(variable => variable.Owner is { IsFixed: false }) ? inputs.Fork() : null;
            if (alone != null)
                Supervisor.LaunchPlainly(
                    device.With(device.Options with { Progress = null }), extent, alone.Bind(body), null);
            difference = alone != null
                ? new Comparison(footprint, expected.Values, alone).First(Excused)
                : comparison.First(Excused, found => !WasUnchanged(found, expected.Values));
        }
        return difference == null ? null : Differs(difference, "on the CLR", $"on {device.Id}", dependsOnOrder: false);
    }

    private sealed record Outcome(Snapshot Values, Exception? Thrown) : IDisposable
    {
        public void Dispose() => Values.Dispose();
    }
}
