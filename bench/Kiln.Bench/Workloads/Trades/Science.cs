namespace Kiln.Bench.Workloads;

internal static class Science
{
    /// <summary>In F#: one step of PageRank over a sparse graph.</summary>
    public static Workload PageRank(int count)
    {
        var (body, ranks) = FSharp.Graphs.pageRank(count);
        return new(count, body, ranks);
    }

    /// <summary>In F#: damped pendulums, four steps of the midpoint method each.</summary>
    public static Workload Pendulum(int count)
    {
        var (body, angles) = FSharp.Physics.pendulums(count);
        return new(count, body, angles) { Tolerance = 1e-5 };
    }
}
