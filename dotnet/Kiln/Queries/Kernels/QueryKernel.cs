namespace Kiln.Queries;

/// <summary>
/// The body that is launched for a kind of work. It is reused, as finding a new delegate's method is slow.
/// </summary>
internal sealed class QueryKernel<TWork, TShape> where TWork : struct, IWork where TShape : IShape
{
    private static QueryKernel<TWork, TShape>? spare;

    private readonly Delegate body;
    private TWork work;
    private long tiles;

    private QueryKernel() => body = TShape.IsSubgroup ? (Action<Group>)RunInSubgroup : (Action<long>)RunAlone;

    /// <summary>A negative number of <paramref name="tiles"/> runs every subgroup.</summary>
    public static void Run(Device device, in TWork work, long tiles, long groups, int groupSize)
    {
        QueryKernel<TWork, TShape> kernel = Interlocked.Exchange(ref spare, null) ?? new();
        (kernel.work, kernel.tiles) = (work, tiles);
        try
        {
            if (TShape.IsSubgroup)
                device.Launch(checked((int)groups), groupSize, (Action<Group>)kernel.body);
            else
                device.For(tiles, (Action<long>)kernel.body);
        }
        catch (Exception thrown) when (device.IsDebug && ElementIndex.Label(thrown))
        {
        }
        finally
        {
            kernel.work = default;
            Volatile.Write(ref spare, kernel);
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
