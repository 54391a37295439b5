using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>A workload that is ready to run under one contender.</summary>
internal interface ISession : IDisposable
{
    /// <summary>Starts one run.</summary>
    void Start();

    /// <summary>Runs once, and returns the outputs.</summary>
    Array[] Evaluate();
}

/// <summary>Works on copies of the workload's arrays.</summary>
internal sealed class PlacedSession : ISession
{
    private readonly Dictionary<Array, Placement> placements = [];
    private readonly PortableContender contender;
    private readonly Array[] outputs;
    private readonly Action[] launches;

    public PlacedSession(PortableContender contender, Workload workload)
    {
        this.contender = contender;
        outputs = workload.Outputs;
        contender.Enter();
        launches = Array.ConvertAll(workload.Launches, launch => contender.Bind(launch, launch.Resolve(View)));
    }

    public void Start()
    {
        foreach (Action launch in launches)
            launch();
    }

    public Array[] Evaluate()
    {
        Start();
        contender.Finish();
        return Array.ConvertAll(outputs, output => placements[output].Fetch());
    }

    public void Dispose()
    {
        foreach (Placement placement in placements.Values)
            placement.Owner?.Dispose();
    }

    private object View(Array array)
    {
        if (!placements.TryGetValue(array, out Placement? placement))
            placements[array] = placement = (Placement)contender.Place((dynamic)array);
        return placement.View;
    }
}

/// <summary>Works on the workload's own arrays, and clears its outputs so that no run can pass on another's.</summary>
internal sealed class InPlaceSession(Workload workload, Action run) : ISession
{
    public void Start() => run();

    public Array[] Evaluate()
    {
        Clear();
        run();
        return Array.ConvertAll(workload.Outputs, output => (Array)output.Clone());
    }

    public void Dispose() => Clear();

    private void Clear() => Array.ForEach(workload.Outputs, Array.Clear);
}
