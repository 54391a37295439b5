using System.Diagnostics.CodeAnalysis;
using Kiln.Heap;

namespace Kiln;

/// <summary>Objects that a device holds between launches. See <see cref="Device.Keep"/>.</summary>
public sealed class KeptGraph : IDisposable
{
    private readonly Residence? residence;
    private bool disposed;

    internal KeptGraph(Device device, object graph) => residence = device.IsDebug ? null : new Residence(device, graph);

    /// <summary>Ends the keeping, if nobody has.</summary>
    ~KeptGraph() => residence?.End();

    /// <summary>
    /// Makes later launches see what the host has changed in the graph, objects that it has added included.
    /// </summary>
    /// <exception cref="ObjectDisposedException">The graph is no longer kept.</exception>
    public void Refresh()
    {
        ObjectDisposedException.ThrowIf(disposed, this);
        residence?.Refresh();
    }

    /// <summary>Frees the device's copy. Later launches read the objects each time, like any others.</summary>
    public void Dispose()
    {
        if (Interlocked.Exchange(ref disposed, true))
            return;
        GC.SuppressFinalize(this);
        residence?.End();
    }
}

public sealed partial class Device
{
    /// <summary>
    /// Lets launches on this device reuse their copy of <paramref name="graph"/> and of all that it reaches.
    /// </summary>
    /// <remarks>
    /// <para>
    /// Kernels capture the objects as before, and other objects may refer to them. What a kernel writes is visible
    /// when its launch returns, and to later launches. While nothing changes, a launch copies and uploads nothing.
    /// </para>
    /// <para>
    /// After the host has changed any of the objects, call <see cref="KeptGraph.Refresh"/>. Until then a kernel may
    /// see the old or the new values. A launch on <see cref="Debug"/> counts as the host.
    /// </para>
    /// </remarks>
    /// <exception cref="ArgumentNullException"><paramref name="graph"/> is null.</exception>
    [RequiresUnreferencedCode(
        "Kiln finds the objects of a graph by reflection on their fields, which trimming may hide.")]
    public KeptGraph Keep(object graph)
    {
        ArgumentNullException.ThrowIfNull(graph);
        return new KeptGraph(this, graph);
    }
}
