using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>A copy of an array in a contender's memory.</summary>
/// <param name="View">What a kernel receives.</param>
/// <param name="Fetch">Reads the contents back.</param>
/// <param name="Owner">Frees the copy.</param>
internal sealed record Placement(object View, Func<Array> Fetch, IDisposable? Owner = null);

/// <summary>One way to run the workloads. Contenders with one name are variants, of which the best counts.</summary>
internal abstract class Contender(string name)
{
    public string Name => name;

    /// <summary>The relative L2 error that it is permitted if its arithmetic differs from .NET's by design.</summary>
    public virtual double Tolerance => 0;

    public abstract Placement Place<T>(T[] array) where T : unmanaged;

    /// <summary>An action that starts the launch with the given arguments.</summary>
    public abstract Action Bind(Launch launch, OrderedDictionary<string, object> arguments);

    /// <summary>Claims the calling thread, before any other member is used.</summary>
    public virtual void Enter()
    {
    }

    /// <summary>Waits for all launches that were started.</summary>
    public virtual void Finish()
    {
    }

    /// <summary>How long the launches that <paramref name="work"/> starts take to run.</summary>
    public virtual TimeSpan Time(Action work) => Timing.OnHost(work);
}

/// <summary>A contender that compiles the C# kernel structs.</summary>
internal abstract class ManagedContender(string name) : Contender(name)
{
    public sealed override Action Bind(Launch launch, OrderedDictionary<string, object> arguments)
    {
        dynamic kernel = launch.Instantiate(arguments);
        return launch.Height is { } height ? Bind(kernel, launch.Width, height) : Bind(kernel, launch.Width);
    }

    protected abstract Action Bind<TKernel>(TKernel kernel, int count) where TKernel : struct, IKernel1D;

    protected abstract Action Bind<TKernel>(TKernel kernel, int width, int height) where TKernel : struct, IKernel2D;
}

/// <summary>A workload whose data is in place and whose kernels are ready to start.</summary>
internal sealed class Session : IDisposable
{
    private readonly Dictionary<Array, Placement> placements = [];
    private readonly Action[] launches;

    public Session(Contender contender, Workload workload)
    {
        contender.Enter();
        launches = Array.ConvertAll(workload.Launches, launch => contender.Bind(launch, launch.Resolve(View)));

        object View(Array array)
        {
            if (!placements.TryGetValue(array, out Placement? placement))
                placements[array] = placement = (Placement)contender.Place((dynamic)array);
            return placement.View;
        }
    }

    public void Start()
    {
        foreach (Action launch in launches)
            launch();
    }

    public Array Fetch(Array original) => placements[original].Fetch();

    public void Dispose()
    {
        foreach (Placement placement in placements.Values)
            placement.Owner?.Dispose();
    }
}
