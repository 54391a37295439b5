using Kiln.Interop;

namespace Kiln.Diagnostics;

/// <summary>Host copies of a launch's device arrays, in which views overlap as they do on the device.</summary>
internal sealed class ResidentCopies(Device device) : IDisposable
{
    private readonly List<Block> blocks = [];

    public static ResidentCopies Take(Footprint footprint, Device device, bool onlyWritten)
    {
        var copies = new ResidentCopies(device);
        List<List<Reached>> clusters = [];
        nint end = 0;
        foreach (Reached item in footprint.Objects
            .Where(item => item.Instance is DeviceMemory memory && memory.IsUsableOn(device))
            .Where(item => item.IsWritten || !onlyWritten).OrderBy(item => Memory(item).Pointer))
        {
            if (clusters.Count == 0 || Memory(item).Pointer >= end)
                clusters.Add([]);
            clusters[^1].Add(item);
            end = Math.Max(clusters[^1].Count == 1 ? 0 : end, Memory(item).Pointer + (nint)Memory(item).Bytes);
        }
        foreach (List<Reached> cluster in clusters)
            copies.Download([.. cluster.Select(Memory)], cluster.Exists(item => item.IsWritten));
        return copies;

        static DeviceMemory Memory(Reached item) => (DeviceMemory)item.Instance;
    }

    /// <summary>Copies what a run may write, and shares the rest.</summary>
    public ResidentCopies Fork()
    {
        var fork = new ResidentCopies(device);
        foreach (Block block in blocks)
        {
            DeviceArray<byte> bytes =
                block.IsWritten ? Device.Debug.Allocate<byte>(block.Bytes.LongLength) : block.Bytes.Slice(0);
            if (block.IsWritten)
                bytes.CopyFrom(block.Bytes);
            fork.blocks.Add(block with { Bytes = bytes });
        }
        return fork;
    }

    public nint AddressOf(DeviceMemory memory)
    {
        foreach (Block block in blocks)
        {
            if (block.Offsets.TryGetValue(memory, out nint offset))
                return block.Bytes.Pointer + offset;
        }
        // The CLR also runs the loads that the compiler has found to be of no use.
        return Download([memory], isWritten: false).Bytes.Pointer;
    }

    public void Dispose() => blocks.ForEach(block => block.Bytes.Dispose());

    private Block Download(DeviceMemory[] views, bool isWritten)
    {
        nint start = views[0].Pointer;
        var block = new Block(
            Device.Debug.Allocate<byte>(views.Max(view => view.Pointer - start + view.Bytes)),
            views.ToDictionary(view => view, view => view.Pointer - start), isWritten);
        blocks.Add(block);
        foreach (DeviceMemory view in views)
        {
            using DeviceMemory.Lease source = view.Hold(device);
            var destination =
                new NativeRegion(block.Bytes.Pointer + block.Offsets[view], source.Region.Bytes, Buffer: 0);
            Native.Check(Native.CopyMemory(device.MemoryHandle, destination, source.Region));
        }
        return block;
    }

    private sealed record Block(DeviceArray<byte> Bytes, Dictionary<DeviceMemory, nint> Offsets, bool IsWritten);
}
