namespace Kiln.Bench.Workloads;

/// <summary>Full sizes take milliseconds. Small ones have about 1,000 items, and suit the simulator too.</summary>
internal enum Size
{
    Full,
    Small,
}

/// <summary>A computation over seeded inputs: either launches of portable kernels, or one ordinary lambda.</summary>
internal sealed record Workload(Launch[] Launches, Array[] Outputs)
{
    public Workload(Launch launch, params Array[] outputs) : this([launch], outputs)
    {
    }

    public Workload(int count, Action<int> body, Array output) : this([], [output]) => Lambda = (count, body);

    public (int Count, Action<int> Body)? Lambda { get; }

    /// <summary>Where that is natural: a range of the items (of rows, in 2D), written with Vector&lt;T&gt;.</summary>
    public Action<int, int>? ByHand { get; init; }

    /// <summary>The permitted relative L2 error against .NET: zero unless transcendental functions are used.</summary>
    public double Tolerance { get; init; }
}
