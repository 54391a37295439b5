using System.Runtime.InteropServices;

namespace Kiln.Heap;

/// <summary>
/// The part of a workspace's image that outlasts a launch: the kept objects that one kernel has reached.
/// </summary>
/// <remarks>It is closed: no object in it refers to one that is not.</remarks>
internal sealed unsafe class KeptImage(byte* heap)
{
    private readonly List<object> missing = [];

    /// <summary>The graphs that the objects belong to, each with the version that they show.</summary>
    private readonly List<(Residence Graph, long Version)> sources = [];

    private Residence[] graphs = [];
    private int sentEnd;

    /// <summary>Whether something has begun to change the segment, and has not yet left it closed.</summary>
    private bool isUnsound;

    /// <summary>The kernel whose view this is, or null if it is empty.</summary>
    public HeapPlan? Plan { get; private set; }

    public Segment Segment { get; } = new();

    /// <summary>Starts a launch, and returns whether the device keeps any graph.</summary>
    public bool Open(HeapPlan plan, nint device)
    {
        DropIfStale();
        if (Plan == null)
            Segment.Clear(sentEnd = plan.ImageStart);
        graphs = Residence.On(device);
        Plan = graphs.Length > 0 ? plan : Plan;
        return Plan != null;
    }

    /// <summary>Whether the object is kept. If it is not yet in the segment, <see cref="Extend"/> adds it.</summary>
    public bool Claims(object instance, out int offset)
    {
        offset = Segment.Find(instance);
        if (offset != 0)
            return true;
        if (GraphOf(instance) == null)
            return false;
        missing.Add(instance);
        return true;
    }

    /// <summary>Adds the kept objects that a walk has missed, and returns whether there were any.</summary>
    public bool Extend(ImageWriter writer)
    {
        if (missing.Count == 0)
            return false;
        isUnsound = true;
        long[] versions = Array.ConvertAll(graphs, graph => graph.Version);
        int first = Segment.Count;
        writer.BeginKept(Plan!, Segment);
        missing.ForEach(instance => writer.Translate(instance));
        missing.Clear();
        writer.Finish();

        bool hasStrangers = false;
        Residence? last = null;
        for (int index = first; index < Segment.Count; index++)
        {
            Residence? graph = GraphOf(Segment[index].Instance);
            if (graph == null)
                hasStrangers = true;
            else if (graph != last && !sources.Exists(source => source.Graph == graph))
                sources.Add((graph, versions[Array.IndexOf(graphs, graph)]));
            last = graph;
        }
        // Such objects have been linked in since their graph was scanned, and writes to them must be noticed too.
        if (hasStrangers)
            sources.ForEach(source => source.Graph.Rescan());
        isUnsound = sources.Count == 0;
        return true;
    }

    /// <summary>Stops using the copies of arrays that a launch also addresses directly.</summary>
    public void MoveOutside(List<object> arrays)
    {
        foreach (object array in arrays)
        {
            if (Segment.Find(array) is not (not 0 and var offset) || !HasElementsAt(offset, array))
                continue;
            ClassLayout layout = Plan!.LayoutOf(array);
            var header = (SequenceHeader*)(heap + offset);
            header->Data = 0;
            int distanceAt = (int)((byte*)&header->Data - heap);
            Segment.Outside.Add(
                new Outside(array, distanceAt, 0, (long)header->Count * layout.Element.End, layout.ElementUse));
        }
    }

    /// <summary>
    /// Returns what the device already has. Without <see cref="EndLaunch"/>, the objects are dropped.
    /// </summary>
    public Stretch BeginLaunch()
    {
        var held = new Stretch(Segment.Begin, sentEnd);
        sentEnd = isUnsound ? 0 : Segment.End;
        isUnsound = true;
        return held;
    }

    public void EndLaunch() => isUnsound = sentEnd == 0;

    public void Close()
    {
        graphs = [];
        missing.Clear();
        if (isUnsound || Segment.Count == 0)
            Drop();
    }

    /// <summary>Whether a write to the object elsewhere would leave a copy here out of date.</summary>
    public bool HasCopyOf(object instance) => Segment.Find(instance) is not 0 and var offset &&
        (instance is Array
            ? HasElementsAt(offset, instance)
            : Plan!.LayoutOf(instance).Captured is not { Plain: [], References: [] });

    /// <summary>Follows a graph to a version that this image's own launch has made.</summary>
    public void Follow(Residence graph, long version)
    {
        foreach (ref (Residence Graph, long Version) source in CollectionsMarshal.AsSpan(sources))
        {
            if (source.Graph == graph && source.Version == version - 1)
                source.Version = version;
        }
    }

    public void DropIfStale()
    {
        bool isStale = Plan is { IsSuperseded: true };
        foreach (ref (Residence Graph, long Version) source in CollectionsMarshal.AsSpan(sources))
            isStale = isStale || !source.Graph.StillMatches(this, ref source.Version);
        if (isStale)
            Drop();
    }

    public void Drop()
    {
        Segment.Clear(0);
        sources.Clear();
        (Plan, isUnsound) = (null, false);
    }

    private bool HasElementsAt(int offset, object array) =>
        ((SequenceHeader*)(heap + offset))->Data == offset + Plan!.LayoutOf(array).Bytes;

    private Residence? GraphOf(object instance)
    {
        foreach (Residence graph in graphs)
        {
            if (graph.Contains(instance))
                return graph;
        }
        return null;
    }
}
