using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using Kiln.Launching;
using static Kiln.Groups.DebugItem;

namespace Kiln.Groups;

/// <summary>
/// Runs the groups of one launch on the Debug device, with one item at a time and always in the same order.
/// </summary>
/// <remarks>
/// An item runs until it ends or must wait, and then the next one that can. One that waits keeps a thread for its
/// stack. Only the thread whose turn it is touches any state, so nothing here needs a lock.
/// </remarks>
internal sealed class Turns(Extent extent, Delegate body, DebugLaunch launch, bool isBackward) : IDisposable
{
    /// <summary>
    /// After so many uses of shared memory an item steps aside, as it may be waiting for another in a loop.
    /// </summary>
    private const int TouchesPerTurn = 2000;

    private readonly Strand launcher = new();
    private readonly Stack<Strand> idle = [];
    private readonly List<Thread> threads = [];
    private readonly int[] sizes = [extent.GroupSize.X, extent.GroupSize.Y, extent.GroupSize.Z];
    private int[] index = [];
    private DebugItem[] items = [];
    private int atBarrier, touches;
    private ExceptionDispatchInfo? failure;

    public Extent Extent => extent;

    /// <summary>Whether this group is searched for races and for barriers at different places.</summary>
    public bool IsWatched { get; private set; }

    public Statements Statements { get; } = new();

    public WatchedMemory Memory { get; private set; } = null!;

    public int Size(int axis) => sizes[axis];

    public int Index(int axis) => index[axis];

    public int Count(int axis) =>
        (int)((axis == 0 ? extent.Width : axis == 1 ? extent.Height : extent.Depth) / sizes[axis]);

    /// <summary>Groups are numbered with x the fast axis.</summary>
    public void RunGroup(long number, bool isWatched)
    {
        IsWatched = isWatched;
        index = [(int)(number % Count(0)), (int)(number / Count(0) % Count(1)), (int)(number / Count(0) / Count(1))];
        items = [.. Enumerable.Range(0, sizes[0] * sizes[1] * sizes[2]).Select(item => new DebugItem(this, item))];
        Memory = new WatchedMemory(this);
        Resume(isBackward ? items[^1] : items[0]);
        launcher.Sleep();
        failure?.Throw();
    }

    /// <summary>Returns when all that meet with the item have come.</summary>
    public void Wait(DebugItem item)
    {
        LeaveIfFailed();
        Memory.EndTurn(item);
        item.State = States.Waiting;
        if (item.Arrival.Kind == Meeting.Barrier)
        {
            if (++atBarrier == items.Length)
                Release(items);
        }
        else if (SubgroupOf(item) is var lanes &&
            lanes.All(lane => lane is { State: States.Waiting, Arrival.Kind: not Meeting.Barrier }))
        {
            Release(lanes);
        }
        StepAside(item);
    }

    public ref byte Touch(DebugItem item, WatchedArray array, int element)
    {
        if (++touches == TouchesPerTurn)
        {
            Memory.EndTurn(item);
            StepAside(item);
        }
        if (!IsWatched)
            return ref array[element];
        ref byte bytes = ref Memory.Touch(item, array, element);
        LeaveIfFailed();
        return ref bytes;
    }

    /// <summary>Ends the launch with an error in the kernel, unless it has failed already.</summary>
    public void Report(DebugItem item, string problem) =>
        Fail(item, new InvalidOperationException($"In group {extent.Index(index[0], index[1], index[2])}, {problem}"));

    public void Fail(DebugItem item, Exception thrown)
    {
        if (failure != null)
            return;
        thrown.Data[Extent.IndexKey] = item.Index;
        failure = ExceptionDispatchInfo.Capture(thrown);
    }

    public void LeaveIfFailed()
    {
        if (failure != null)
            throw new OperationCanceledException("The group has failed.");
    }

    public void Dispose()
    {
        while (idle.TryPop(out Strand? strand))
        {
            strand.Item = null;
            strand.Wake();
        }
        threads.ForEach(thread => thread.Join());
    }

    private ArraySegment<DebugItem> SubgroupOf(DebugItem item)
    {
        int first = item.Subgroup * DebugGroup.SubgroupSize;
        return new(items, first, Math.Min(DebugGroup.SubgroupSize, items.Length - first));
    }

    private void Release(ArraySegment<DebugItem> members)
    {
        DebugItem first = members[0];
        if (first.Arrival.Kind == Meeting.Barrier)
            atBarrier = 0;
        uint votes = 0;
        foreach (DebugItem member in members)
        {
            if (member.Arrival.Kind != first.Arrival.Kind ||
                member.Arrival.Trace?.IsElsewhereThan(first.Arrival.Trace!, Statements) == true)
            {
                ReportDivergence(first, member);
                return;
            }
            votes |= member.Arrival.Word << member.Number;
        }
        foreach (DebugItem member in members)
        {
            member.Received = member.Arrival.Kind == Meeting.Shuffle
                ? members[member.Arrival.Lane].Arrival.Word
                : votes;
            member.State = States.Ready;
        }
    }

    private void ReportDivergence(DebugItem waiting, DebugItem other)
    {
        static string Place(DebugItem item) => item.Arrival.Kind switch
        {
            Meeting.Barrier => "a barrier",
            Meeting.SubgroupBarrier => "a subgroup's barrier",
            Meeting.Shuffle => "a shuffle",
            _ => "a vote",
        } + (item.Arrival.Trace is { } trace ? $" at {trace}" : "");

        string whole = waiting.Arrival.Kind == Meeting.Barrier ? "group" : "subgroup";
        Report(waiting, $"items diverge: {waiting} waits for {Place(waiting)}, but {other} " +
            $"{(other.State == States.Ended ? "has ended" : $"waits for {Place(other)}")}. " +
            $"All items of a {whole} must reach the same one.");
    }

    /// <summary>
    /// The item whose turn follows, or null when the group is over. After a failure, each is to unwind.
    /// </summary>
    private DebugItem? Next(DebugItem last)
    {
        touches = 0;
        for (int step = 1; failure == null && step <= items.Length; step++)
        {
            if (items[(last.Number + (isBackward ? items.Length - step : step)) % items.Length]
                is { State: States.Ready } ready)
                return ready;
        }
        if (failure == null &&
            items.Where(item => item.State == States.Waiting).MaxBy(item => item.Arrival.Kind != Meeting.Barrier)
                is { } stuck)
        {
            bool isBarrier = stuck.Arrival.Kind == Meeting.Barrier;
            ReportDivergence(stuck, (isBarrier ? items : SubgroupOf(stuck)).First(
                item => item.State == States.Ended || (item.Arrival.Kind == Meeting.Barrier) != isBarrier));
        }
        return Array.Find(items, item => item.Strand != null);
    }

    private void StepAside(DebugItem item)
    {
        if (Next(item) is var next && next != item)
        {
            Strand own = item.Strand!;
            Resume(next!);
            own.Sleep();
        }
        LeaveIfFailed();
    }

    private void Resume(DebugItem item)
    {
        if (item.Strand == null && idle.Count == 0)
        {
            var strand = new Strand();
            var thread = new Thread(() => Work(strand)) { IsBackground = true, Name = "Kiln group item" };
            thread.Start();
            threads.Add(thread);
            idle.Push(strand);
        }
        item.Strand ??= idle.Pop();
        item.Strand.Item = item;
        item.Strand.Wake();
    }

    private void Work(Strand strand)
    {
        launch.Join();
        for (strand.Sleep(); strand.Item is { } item; strand.Sleep())
        {
            DebugItem? next = item;
            // Items that have not started need no other thread.
            do
            {
                next.Strand = strand;
                RunItem(next);
                (next.State, next.Strand) = (States.Ended, null);
                next = Next(next);
            }
            while (next is { Strand: null });

            idle.Push(strand);
            if (next == null)
                launcher.Wake();
            else
                Resume(next);
        }
    }

    // Not optimised, so that the body always has a frame of its own.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private void RunItem(DebugItem item)
    {
        DebugGroup.Current = item;
        try
        {
            switch (body)
            {
                case Action<Group> run: run(default); break;
                case Action<Group2D> run: run(default); break;
                default: ((Action<Group3D>)body)(default); break;
            }
            Memory.EndTurn(item);
        }
        catch (Exception thrown)
        {
            Fail(item, thrown);
        }
    }
}
