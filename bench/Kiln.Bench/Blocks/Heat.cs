using ILGPU.Runtime;
using Kiln.Bench.Contenders;
using Kiln.Bench.Reports;

namespace Kiln.Bench.Blocks;

/// <summary>
/// One row at one size on one device. It checks, times and prints each contender that the row enters.
/// </summary>
/// <remarks>A row may enter every peer: those of the other kind of device are ignored, and not even prepared.</remarks>
internal sealed class Heat(string name, int size, Device device, GpuPeers? gpu, Timing timing) : IDisposable
{
    private readonly Stack<IDisposable> owned = [];
    private double kilnSeconds = double.NaN;

    public string Name => name;

    public int Size => size;

    public Device Device => device;

    public bool OnGpu => gpu is not null;

    /// <summary>Each peer's time divided by Kiln's.</summary>
    public Dictionary<string, double> Speedups { get; } = [];

    /// <summary>Skips and failures, to be printed under the table.</summary>
    public List<string> Notes { get; } = [];

    public bool Failed { get; private set; }

    /// <summary>Has the resource disposed of when the contender that made it is done, or else the heat.</summary>
    public T Own<T>(T resource) where T : IDisposable
    {
        owned.Push(resource);
        return resource;
    }

    /// <summary>
    /// Enters Kiln, with which the peers that follow are compared. Its work must wait for the device.
    /// </summary>
    public void Kiln(Func<Entry> prepare)
    {
        kilnSeconds = Measure("Kiln", prepare, finish: null) ?? double.NaN;
        Markdown.Row(name, $"{size:N0}", Markdown.Number(kilnSeconds * 1e6), "", "", "");
    }

    /// <summary>Enters a peer on either kind of device. Its work must wait for the device.</summary>
    public void Peer(string peer, Func<Entry> prepare) => Compare(peer, prepare, finish: null);

    public void CpuPeer(string peer, Func<Entry> prepare)
    {
        if (gpu is null)
            Peer(peer, prepare);
    }

    /// <summary>
    /// Enters a peer from bench/cuda/blocks/<paramref name="file"/>.cu, which queues on <c>Gpu.Stream</c>.
    /// </summary>
    public void CudaPeer(string peer, string file, Func<CudaLibrary, Entry> prepare)
    {
        if (gpu is not null)
            Compare(peer, () => prepare(gpu.EnterCuda(file)), gpu.Gpu.Synchronize);
    }

    public void IlgpuPeer(Func<Accelerator, Entry> prepare)
    {
        if (gpu is not null)
            Compare("ILGPU", () => prepare(gpu.EnterIlgpu()), gpu.FinishIlgpu);
    }

    /// <summary>A copy of the elements in GPU memory that is not Kiln's, for a <see cref="CudaPeer"/>.</summary>
    public CudaGpu.Memory<T> CudaCopy<T>(T[] elements) where T : unmanaged
    {
        CudaGpu.Memory<T> memory = Own(new CudaGpu.Memory<T>(gpu!.Gpu, elements.Length));
        memory.CopyFrom(elements);
        return memory;
    }

    public void Fail(string who, string why)
    {
        Failed = true;
        Notes.Add($"FAILED: {name} of {size:N0}, {who}: {why}");
    }

    public void Dispose() => Release(keep: 0);

    private void Compare(string peer, Func<Entry> prepare, Action? finish)
    {
        if (Measure(peer, prepare, finish) is not { } seconds)
            return;
        Speedups[peer] = seconds / kilnSeconds;
        Markdown.Row("", "", "", peer, Markdown.Number(seconds * 1e6), Markdown.Ratio(Speedups[peer]));
    }

    private double? Measure(string who, Func<Entry> prepare, Action? finish)
    {
        int shared = owned.Count;
        try
        {
            Entry entry = prepare();
            Action work = entry.Work + finish;
            Action? reset = entry.Reset is null ? null : entry.Reset + finish;
            reset?.Invoke();
            work();
            if (!entry.IsRight())
                throw new InvalidOperationException("the result is wrong.");
            double seconds = timing.LeastSecondsOnHost(work, reset, brief: OnGpu);
            if (!entry.IsRight())
                throw new InvalidOperationException("the result is wrong after repeated calls.");
            Release(keep: shared);
            return seconds;
        }
        catch (SkippedException skip)
        {
            Notes.Add($"Skipped {who}: {skip.Message}");
        }
        catch (Exception failure)
        {
            Fail(who, failure.GetBaseException().Message);
        }
        return null;
    }

    private void Release(int keep)
    {
        while (owned.Count > keep)
            owned.Pop().Dispose();
    }
}
