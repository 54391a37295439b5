using System.Runtime.InteropServices;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Heap;

/// <summary>
/// A kept graph: which objects are in it, which of them have changed, and a GPU's copies of its large arrays.
/// </summary>
/// <remarks>Each kernel has a view of its own of the objects, in a <see cref="KeptImage"/>.</remarks>
internal sealed class Residence
{
    /// <summary>After more changes than this, all objects count as changed.</summary>
    private const int MostChangesListed = 256;

    private static readonly Lock Registry = new();
    private static volatile Residence[] all = [];
    private static volatile Dictionary<nint, Residence[]> byDevice = [];

    private readonly Lock gate = new();
    private readonly Device device;

    /// <summary>The version in which each object last changed, since <see cref="allChanged"/>.</summary>
    private readonly Dictionary<object, long> changes = new(ReferenceEqualityComparer.Instance);

    private readonly Dictionary<object, DeviceMemory> copies = new(ReferenceEqualityComparer.Instance);

    /// <summary>Never changed once set, so that launches read it without a lock.</summary>
    private volatile HashSet<object> members = [];

    private object? root;
    private long version, allChanged;

    public Residence(Device device, object root)
    {
        (this.device, this.root) = (device, root);
        Refresh();
        lock (Registry)
            Publish([.. all, this]);
    }

    public static bool Any => all.Length > 0;

    public long Version => Volatile.Read(ref version);

    public static Residence[] On(nint device) => byDevice.GetValueOrDefault(device, []);

    /// <summary>
    /// Tells all graphs that these objects have changed, which <paramref name="author"/> already shows.
    /// </summary>
    public static void NoteWrites(ReadOnlySpan<object> written, KeptImage? author = null)
    {
        foreach (Residence graph in written.IsEmpty ? [] : all)
            graph.Note(written, author);
    }

    /// <summary>Holds a GPU's copy of a kept array, unless the launch may write the array.</summary>
    public static DeviceMemory.Lease? AcquireCopy(
        object instance, Device device, Plan plan, ReadOnlySpan<object?> nodes)
    {
        if (plan.RunsOnHost || instance is not Array { LongLength: > 0 } array || plan.MayWrite(array, nodes))
            return null;
        foreach (Residence graph in all)
        {
            if (graph.device.Handle == device.Handle && graph.Contains(array))
                return graph.AcquireCopy(array);
        }
        return null;
    }

    public bool Contains(object instance) => members.Contains(instance);

    /// <summary>Finds the members again.</summary>
    public void Rescan()
    {
        lock (gate)
        {
            if (root != null)
                members = GraphScan.Reachable(root);
        }
    }

    /// <summary>Takes every object as changed, in this graph and in those that share it.</summary>
    public void Refresh()
    {
        Rescan();
        lock (gate)
            ForgetAll();
        foreach (Residence other in all)
        {
            if (other != this)
                other.Note([.. members.Where(other.Contains)], null);
        }
        WorkspacePool.Sweep();
    }

    public void End()
    {
        lock (Registry)
            Publish(Array.FindAll(all, graph => graph != this));
        lock (gate)
        {
            (root, members) = (null, []);
            ForgetAll();
        }
        WorkspacePool.Sweep();
    }

    /// <summary>
    /// Whether an image of version <paramref name="seen"/> has copied nothing that has changed since.
    /// </summary>
    public bool StillMatches(KeptImage image, ref long seen)
    {
        if (seen == Version)
            return true;
        lock (gate)
        {
            if (allChanged > seen)
                return false;
            foreach ((object instance, long changed) in changes)
            {
                if (changed > seen && image.HasCopyOf(instance))
                    return false;
            }
            seen = version;
            return true;
        }
    }

    private static void Publish(Residence[] graphs)
    {
        byDevice = graphs.GroupBy(graph => graph.device.Handle).ToDictionary(same => same.Key, same => same.ToArray());
        all = graphs;
    }

    private void Note(ReadOnlySpan<object> written, KeptImage? author)
    {
        lock (gate)
        {
            bool any = false;
            foreach (object instance in written)
            {
                if ((allChanged > version && instance is not Array) || !Contains(instance))
                    continue;
                any = true;
                if (copies.Remove(instance, out DeviceMemory? copy))
                    copy.Dispose();
                changes[instance] = version + 1;
                if (changes.Count > MostChangesListed)
                {
                    changes.Clear();
                    allChanged = version + 1;
                }
            }
            if (!any)
                return;
            Volatile.Write(ref version, version + 1);
            author?.Follow(this, version);
        }
    }

    private void ForgetAll()
    {
        foreach (DeviceMemory copy in copies.Values)
            copy.Dispose();
        copies.Clear();
        changes.Clear();
        Volatile.Write(ref version, allChanged = version + 1);
    }

    private DeviceMemory.Lease AcquireCopy(Array array)
    {
        long seen;
        lock (gate)
        {
            if (copies.TryGetValue(array, out DeviceMemory? known))
                return known.Hold(device);
            seen = version;
        }

        // Without the lock, as an allocation that does not fit waits for finalisers and sweeps the workspaces.
        DeviceMemory.Lease copy = Upload(array);
        lock (gate)
        {
            if (root == null || version != seen || !copies.TryAdd(array, copy.Memory))
                copy.Memory.Dispose();
        }
        return copy;
    }

    private unsafe DeviceMemory.Lease Upload(Array array)
    {
        long bytes = array.LongLength * ValueShape.Of(array.GetType().GetElementType()!).Bytes;
        DeviceMemory.Lease copy = device.Allocate<byte>(bytes).Hold(device);
        Status status;
        fixed (byte* source = &MemoryMarshal.GetArrayDataReference(array))
            status = Native.CopyMemory(device.Handle, copy.Region, new NativeRegion((nint)source, (ulong)bytes, 0));
        if (status != Status.Ok)
            copy.Dispose();
        Native.Check(status);
        return copy;
    }
}
