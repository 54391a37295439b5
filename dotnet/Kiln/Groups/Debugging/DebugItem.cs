namespace Kiln.Groups;

/// <summary>What items wait for each other at.</summary>
internal enum Meeting
{
    Barrier,
    SubgroupBarrier,
    Shuffle,
    Vote,
}

/// <summary>One item of the group that the Debug device is running.</summary>
internal sealed class DebugItem(Turns turns, int number)
{
    public enum States
    {
        Ready,
        Waiting,
        Ended,
    }

    public Turns Turns => turns;

    /// <summary>The item's number in its group.</summary>
    public int Number => number;

    public int Subgroup => number / DebugGroup.SubgroupSize;

    public States State { get; set; }

    /// <summary>The thread that holds the item's stack, once it has started.</summary>
    public Strand? Strand { get; set; }

    /// <summary>Where the item waits, and what it offers there.</summary>
    public (Meeting Kind, Trace? Trace, uint Word, int Lane) Arrival { get; private set; }

    public uint Received { get; set; }

    public int ArraysMade { get; set; }

    /// <summary>The barriers of its group, and those of its subgroup, that the item has passed.</summary>
    public (int Group, int Subgroup) Passed { get; private set; }

    /// <summary>
    /// Whether it may have read another item's atomic write since the last barrier, as to take a lock.
    /// </summary>
    public bool MayHaveSynchronised { get; set; }

    /// <summary>The global index, as an exception's data shows it.</summary>
    public object Index => turns.Extent.Index(GlobalIndex(0), GlobalIndex(1), GlobalIndex(2));

    public int LocalIndex(int axis) => axis switch
    {
        0 => number % turns.Size(0),
        1 => number / turns.Size(0) % turns.Size(1),
        _ => number / (turns.Size(0) * turns.Size(1)),
    };

    public uint Meet(Meeting kind, uint word = 0, int lane = 0)
    {
        Arrival = (kind, turns.IsWatched ? Trace.Capture() : null, word, lane);
        turns.Wait(this);
        if (kind == Meeting.Barrier)
            (Passed, MayHaveSynchronised) = ((Passed.Group + 1, 0), false);
        else if (kind == Meeting.SubgroupBarrier)
            Passed = (Passed.Group, Passed.Subgroup + 1);
        return Received;
    }

    /// <summary>The item by its local index.</summary>
    public override string ToString() => $"item {turns.Extent.Index(LocalIndex(0), LocalIndex(1), LocalIndex(2))}";

    private int GlobalIndex(int axis) => turns.Index(axis) * turns.Size(axis) + LocalIndex(axis);
}
