using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>A copy of an array in a contender's memory.</summary>
/// <param name="View">What a kernel receives.</param>
/// <param name="Fetch">Reads the contents back.</param>
/// <param name="Owner">Frees the copy.</param>
internal sealed record Placement(object View, Func<Array> Fetch, IDisposable? Owner = null);

/// <summary>One way to run workloads. Contenders with one name are variants, of which the best counts.</summary>
internal abstract class Contender(string name)
{
    public string Name => name;

    /// <summary>The relative L2 error that it is permitted if its arithmetic differs from .NET's by design.</summary>
    public virtual double Tolerance => 0;

    /// <summary>Null if it has no way to run this workload.</summary>
    public abstract ISession? Open(Workload workload);

    /// <summary>Waits for all launches that were started.</summary>
    public virtual void Finish()
    {
    }

    /// <summary>How long the launches that <paramref name="work"/> starts take to run.</summary>
    public virtual TimeSpan Time(Action work) => Timing.OnHost(work);
}

/// <summary>A contender that runs the portable workloads, on its own copies of their arrays.</summary>
internal abstract class PortableContender(string name) : Contender(name)
{
    public override ISession? Open(Workload workload) =>
        workload.Lambda is null ? new PlacedSession(this, workload) : null;

    public abstract Placement Place<T>(T[] array) where T : unmanaged;

    /// <summary>An action that starts the launch with the given arguments.</summary>
    public abstract Action Bind(Launch launch, OrderedDictionary<string, object> arguments);

    /// <summary>Claims the calling thread for a session.</summary>
    public virtual void Enter()
    {
    }
}

/// <summary>A contender that compiles the C# kernel structs.</summary>
internal abstract class ManagedContender(string name) : PortableContender(name)
{
    public sealed override Action Bind(Launch launch, OrderedDictionary<string, object> arguments)
    {
        dynamic kernel = launch.Instantiate(arguments);
        return launch.Height is { } height ? Bind(kernel, launch.Width, height) : Bind(kernel, launch.Width);
    }

    protected abstract Action Bind<TKernel>(TKernel kernel, int count) where TKernel : struct, IPortable1D;

    protected abstract Action Bind<TKernel>(TKernel kernel, int width, int height) where TKernel : struct, IPortable2D;
}
