using System.Runtime.InteropServices;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Heap;

/// <summary>A heap, with all that it takes to fill it and to read it back. It serves one launch at a time.</summary>
/// <remarks>Its image is the kept objects, which stay from launch to launch, and then the others.</remarks>
internal sealed unsafe class Workspace : IDisposable
{
    /// <summary>A walk that collections have spoilt this often goes on without addresses.</summary>
    private const int AttemptsByAddress = 3;

    /// <summary>Objects that the kernel made come from a GPU in blocks of this many bits' size.</summary>
    private const int FetchBits = 18;

    /// <summary>An image of up to this size is not worth giving back.</summary>
    private const int SmallImageBytes = 4 << 20;

    private readonly nint handle;
    private readonly ImageWriter writer;
    private readonly Segment fresh = new();
    private readonly AddressIndex addresses = new();
    private readonly ExtraRegions extras = new();
    private readonly List<object?> nodes = [];
    private readonly List<object> changed = [];
    private readonly HashSet<long> fetched = [];
    private Kernel? kernel;
    private Referents? referents;
    private long lastFetched = -1;
    private int largestImage;

    /// <summary>Has the heap's offsets, and holds what the kernel may overwrite.</summary>
    private byte* sent;
    private int sentBytes;

    public Workspace(nint device)
    {
        Device = device;
        Native.Check(Native.CreateHeap(out handle, out byte* heap));
        Heap = heap;
        writer = new ImageWriter(heap, addresses);
        Kept = new KeptImage(heap);
    }

    /// <summary>The kiln_device.</summary>
    public nint Device { get; }

    /// <summary>The host's side of the heap.</summary>
    public byte* Heap { get; }

    public KeptImage Kept { get; }

    public int ImageEnd => fresh.End;

    /// <summary>
    /// When the last launch ended that used a fair part of the memory, as <see cref="Environment.TickCount64"/>.
    /// </summary>
    public long IdleSince { get; private set; }

    /// <summary>The room for new objects that the last launch asked for, and that it got.</summary>
    public (long Asked, long Granted) Limits { get; private set; }

    public Referents Referents => referents ??= new Referents(kernel!, this, nodes);

    private HeapPlan Plan => kernel!.Plan.Heap;

    /// <summary>
    /// Writes the image and the tokens of a launch, and adds the classes that the kernel must learn first.
    /// </summary>
    public void Fill(Kernel kernel, ReadOnlySpan<object?> objects, ulong* arguments, ref HashSet<object>? unknown)
    {
        this.kernel = kernel;
        nodes.AddRange(objects);
        foreach (Plan.Step region in kernel.Plan.Regions)
        {
            if (region.Source == Launching.Plan.Source.Data && objects[region.Node] is Array array)
                writer.RegionArrays.Add(array);
        }

        KeptImage? kept = Kept.Open(Plan, Device) ? Kept : null;
        for (int attempt = 0; ;)
        {
            int collections = GC.CollectionCount(0);
            fresh.Clear(Kept.Segment.End, attempt < AttemptsByAddress ? addresses : null);
            Walk(kept, objects, arguments);
            if (kept != null && kept.Extend(writer))
                continue;
            if (attempt++ == AttemptsByAddress || collections == GC.CollectionCount(0))
                break;
        }
        kept?.MoveOutside(writer.RegionArrays);

        if (writer.UnknownClasses.Count > 0)
        {
            (unknown ??= []).UnionWith(writer.UnknownClasses);
            Kept.Drop();
        }
    }

    /// <summary>Gives a launch its last region, and pins what the kernel reaches outside it.</summary>
    public void Bind(Device device, NativeLaunch* launch, NativeHeapUse* use)
    {
        *use = new NativeHeapUse { Heap = handle, ImageBytes = ImageEnd, ArenaBytes = device.Options.HeapLimit };
        launch->Heap = use;
        launch->Regions[kernel!.Plan.Regions.Length] = new NativeRegion((nint)Heap, (ulong)ImageEnd, 0);
        launch->Arguments[kernel.Plan.HeapSlot] = (ulong)Heap;
        extras.Add(Kept.Segment, device, kernel, nodes);
        extras.Add(fresh, device, kernel, nodes);
        extras.Describe(use);
    }

    /// <summary>Runs the kernel and writes its changes back, also after a fault.</summary>
    public Status Run(Device device, NativeLaunch launch, NativeFault* fault)
    {
        Stretch statics =
            Plan.Statics.Exists(field => field.Parts.IsWritten) ? new(HeapFormat.Statics, Plan.ImageStart) : default;
        ReadOnlySpan<Stretch> written = [statics, Kept.Segment.Written, fresh.Written];
        Remember(written);

        NativeHeapUse use;
        Bind(device, &launch, &use);
        Stretch held = Kept.BeginLaunch();
        (use.HeldBegin, use.HeldEnd) = (held.Begin, held.End);
        Status status = extras.Run(kernel!, &launch, fault);
        if (status is not (Status.Ok or Status.Faulted))
            Native.Check(status);
        Limits = (device.Options.HeapLimit, use.ArenaBytes);

        foreach (Stretch stretch in written)
        {
            if (!stretch.IsEmpty)
                Native.Check(Native.FetchHeap(handle, stretch.Begin, stretch.Bytes));
        }
        StoreChanges(statics.Bytes + Kept.Segment.Written.Bytes + fresh.Written.Bytes > 0);
        return status;
    }

    /// <summary>The captured object that starts at that offset, if any.</summary>
    public object? CapturedAt(int offset)
    {
        Segment objects = offset < fresh.Begin ? Kept.Segment : fresh;
        int index =
            Plan.NeedsHashCodes ? objects.IndexCovering(offset, 0) : ((ObjectHeader*)(Heap + offset))->Identity - 1;
        return (uint)index < objects.Count && objects[index].Offset == offset ? objects[index].Instance : null;
    }

    /// <summary>Makes these bytes of the arenas readable, or returns false if they lie elsewhere.</summary>
    public bool FetchMade(long offset, long bytes)
    {
        long limit = *(long*)(Heap + HeapFormat.Limit);
        if (offset < ImageEnd || bytes < 0 || offset > limit - bytes)
            return false;
        for (long block = offset >> FetchBits; !Plan.RunsOnHost && block << FetchBits < offset + bytes; block++)
        {
            if (block == lastFetched || !fetched.Add(lastFetched = block))
                continue;
            long begin = Math.Max(block << FetchBits, ImageEnd), end = Math.Min((block + 1) << FetchBits, limit);
            Native.Check(Native.FetchHeap(handle, begin, end - begin));
        }
        return true;
    }

    /// <summary>Ends a launch, however far it got, and lets go of all objects but the kept ones.</summary>
    public void Reset()
    {
        largestImage = Math.Max(largestImage, ImageEnd);
        if (largestImage <= SmallImageBytes || ImageEnd >= largestImage / 4)
            IdleSince = Environment.TickCount64;
        extras.Clear();
        writer.Forget();
        fresh.Clear(0);
        nodes.Clear();
        changed.Clear();
        fetched.Clear();
        Kept.Close();
        (kernel, referents, lastFetched) = (null, null, -1);
        Native.TrimHeap(handle);
    }

    public void Dispose()
    {
        addresses.Dispose();
        extras.Dispose();
        NativeMemory.Free(sent);
        Native.ReleaseHeap(handle);
    }

    private void Walk(KeptImage? kept, ReadOnlySpan<object?> objects, ulong* arguments)
    {
        writer.Begin(Plan, fresh, kept);
        writer.CopyStatics();
        foreach (Plan.Step token in kernel!.Plan.Tokens)
        {
            if (token.IsRoot && objects[token.Node] is { } root)
                writer.Translate(root);
        }
        writer.Finish();
        foreach (Plan.Step token in kernel.Plan.Tokens)
        {
            if (objects[token.Node] is not { } instance)
                continue;
            int reference = Kept.Segment.Find(instance) is not 0 and var offset ? offset : fresh.Find(instance);
            arguments[token.Index] = reference != 0 ? (ulong)reference : Launching.Plan.TokenOf(instance, objects);
        }
    }

    private void Remember(ReadOnlySpan<Stretch> written)
    {
        foreach (Stretch stretch in written)
        {
            if (stretch.End > sentBytes)
            {
                sent = (byte*)NativeMemory.Realloc(sent, (nuint)ImageEnd);
                sentBytes = ImageEnd;
            }
            NativeMemory.Copy(Heap + stretch.Begin, sent + stretch.Begin, (nuint)stretch.Bytes);
        }
    }

    private void StoreChanges(bool hasWrittenCopies)
    {
        bool tracks = Residence.Any, keptStaysClosed = true;
        if (tracks)
            extras.AddWrittenObjects(changed);
        try
        {
            if (!hasWrittenCopies)
                return;
            keptStaysClosed = false;
            var writeBack = new WriteBack(Plan, Heap, sent, Referents, tracks ? changed : null);
            writeBack.StoreStatics();
            writeBack.Store(fresh);
            writeBack.Store(Kept.Segment);
            keptStaysClosed = writeBack.HighestReference < fresh.Begin;
        }
        finally
        {
            Residence.NoteWrites(CollectionsMarshal.AsSpan(changed), Kept);
            if (keptStaysClosed)
                Kept.EndLaunch();
        }
    }
}
