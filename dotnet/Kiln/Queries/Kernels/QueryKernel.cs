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
        // A launch may run static constructors, whose own queries are not queued.
        ref Scratch? ambient = ref Scratch.Queued;
        Scratch? queued = ambient;
        ambient = null;
        try
        {
            if (queued == null)
                kernel.Launch(device, checked((int)groups), groupSize);
            else
                kernel.Queue(queued.Stream!, checked((int)groups), groupSize);
        }
        finally
        {
            ambient = queued;
            kernel.work = default;
            Volatile.Write(ref spare, kernel);
        }
    }

    private void Launch(Device device, int groups, int groupSize)
    {
        try
        {
            if (TShape.IsSubgroup)
                device.Launch(groups, groupSize, (Action<Group>)body);
            else
                device.For(tiles, (Action<long>)body);
        }
        catch (Exception thrown) when (device.IsDebug && ElementIndex.Label(thrown))
        {
        }
    }

    private void Queue(DeviceStream stream, int groups, int groupSize)
    {
        if (stream.Device.IsDebug)
            stream.RunInTurn(() => Launch(stream.Device, groups, groupSize));
        else if (TShape.IsSubgroup)
            stream.Launch(groups, groupSize, (Action<Group>)body);
        else
            stream.For(tiles, (Action<long>)body);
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
