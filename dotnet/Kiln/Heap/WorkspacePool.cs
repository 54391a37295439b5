namespace Kiln.Heap;

/// <summary>
/// The idle workspaces. One lasts while it holds kept objects, and otherwise until it has long been unused.
/// </summary>
internal static class WorkspacePool
{
    private const int IdleMilliseconds = 10_000;

    private static readonly List<Workspace> Idle = [];
    private static Timer? sweeper;

    static WorkspacePool() => Clr.OwnContext.WhenUnloading(() => Sweep(idleMilliseconds: 0));

    /// <summary>A workspace that holds the kernel's kept objects, or else an empty one.</summary>
    public static Workspace Rent(nint device, HeapPlan plan)
    {
        lock (Idle)
        {
            int best = -1;
            for (int i = 0; i < Idle.Count; i++)
            {
                bool isSpare = Idle[i].Kept.Plan == null && Idle[i].Device == device;
                if (Idle[i].Kept.Plan == plan || (isSpare && (best < 0 || Idle[best].Kept.Plan == null)))
                    best = i;
            }
            if (best >= 0)
            {
                Workspace found = Idle[best];
                Idle.RemoveAt(best);
                return found;
            }
        }
        return new Workspace(device);
    }

    public static void Return(Workspace workspace)
    {
        workspace.Reset();
        lock (Idle)
        {
            Idle.Add(workspace);
            if (sweeper != null)
                return;
            using (ExecutionContext.SuppressFlow())
                sweeper = new Timer(_ => Sweep(IdleMilliseconds), null, IdleMilliseconds, IdleMilliseconds);
        }
    }

    /// <summary>
    /// Lets go of objects that are no longer kept, and frees the workspaces that have been empty for so long.
    /// </summary>
    public static void Sweep(int idleMilliseconds = IdleMilliseconds)
    {
        List<Workspace> unused = [];
        lock (Idle)
        {
            foreach (Workspace workspace in Idle)
            {
                workspace.Kept.DropIfStale();
                if (workspace.Kept.Plan == null && Environment.TickCount64 - workspace.IdleSince >= idleMilliseconds)
                    unused.Add(workspace);
            }
            Idle.RemoveAll(unused.Contains);
            if (Idle.Count == 0)
            {
                sweeper?.Dispose();
                sweeper = null;
            }
        }
        unused.ForEach(workspace => workspace.Dispose());
    }
}
