namespace Kiln.Queries;

/// <summary>The body that is launched for a kind of work. It is reused, as finding a new delegate's method is slow.</summary>
internal sealed class Job<TWork, TShape> where TWork : struct, IWork where TShape : IShape
{
    private static Job<TWork, TShape>? spare;

    private readonly Delegate body;
    private TWork work;
    private long tiles;

    private Job() => body = TShape.IsSubgroup ? (Action<Group>)RunInSubgroup : (Action<long>)RunAlone;

    /// <summary>A negative number of <paramref name="tiles"/> runs every subgroup.</summary>
    public static void Run(Device device, in TWork work, long tiles, long groups, int groupSize)
    {
        Job<TWork, TShape> job = Interlocked.Exchange(ref spare, null) ?? new();
        (job.work, job.tiles) = (work, tiles);
        try
        {
            if (TShape.IsSubgroup)
                device.Launch(checked((int)groups), groupSize, (Action<Group>)job.body);
            else
                device.For(tiles, (Action<long>)job.body);
        }
        catch (Exception thrown) when (device.IsDebug && ElementIndex.Label(thrown))
        {
        }
        finally
        {
            job.work = default;
            Volatile.Write(ref spare, job);
        }
    }

    private void RunAlone(long tile) => work.Run<TShape>(tile);

    private void RunInSubgroup(Group group)
    {
        Subgroup subgroup = group.Subgroup;
        int tile = subgroup.Count == 1 ? group.Index : group.Index * subgroup.Count + subgroup.Index;
        if (subgroup.Count == 1 || (ulong)tile < (ulong)tiles)
            work.Run<TShape>((uint)tile);
    }
}
