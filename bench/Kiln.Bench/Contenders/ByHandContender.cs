using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>The versions written with Vector&lt;T&gt;, over the same ranges as Parallel.For.</summary>
internal sealed class ByHandContender() : Contender("Vector")
{
    public override ISession? Open(Workload workload)
    {
        if (workload.ByHand is not { } range)
            return null;
        int count = workload.Lambda?.Count ?? workload.Launches[0].Height ?? workload.Launches[0].Width;
        return new InPlaceSession(workload, () => ParallelContender.ForRanges(count, range));
    }
}
