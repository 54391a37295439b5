using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;
using Kiln.Diagnostics;
using Kiln.Heap;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln;

/// <summary>Queues a kernel, and keeps what it takes to build a launch's exception long afterwards.</summary>
internal sealed unsafe class QueuedKernel
{
    private static readonly ConditionalWeakTable<Kernel, QueuedKernel> Known = [];

    private readonly Kernel kernel;
    private readonly Device device;
    private readonly MethodInfo body;
    private readonly bool throwsUseObjects, needsLiveHeap;
    private readonly Launch plain;

    private QueuedKernel(Kernel kernel, Device device, MethodInfo body, Extent shape)
    {
        (this.kernel, this.device, this.body) = (kernel, device, body);
        if (Native.FollowsHostPointers(kernel.Handle) != 0)
            throw Refusal("It follows a pointer, whose memory may be gone when a queued kernel runs.");
        if (kernel.Plan.HasHeap && kernel.Plan.Heap.DescribeWrite() is { } written)
            throw WriteRefusal(written);
        throwsUseObjects = Native.ThrowsUseObjects(kernel.Handle) != 0;
        needsLiveHeap = kernel.Plan.HasHeap &&
            (throwsUseObjects || Native.Allocates(kernel.Handle) != 0 || kernel.Plan.Heap.HasStaticsInPlace);
        plain = new Launch(kernel, shape, []);
    }

    public static QueuedKernel For(Kernel kernel, Device device, Delegate body, in Extent extent) =>
        Known.TryGetValue(kernel, out QueuedKernel? known)
            ? known
            : Known.GetOrAdd(kernel, new QueuedKernel(kernel, device, body.Method, extent));

    /// <summary>
    /// Waits for <paramref name="end"/>, and takes the exception of the stream's first failed launch.
    /// </summary>
    public static Exception? TakeFailure(StreamHandle stream, EventHandle end)
    {
        nint context;
        NativeFault fault;
        Status status = Native.SynchronizeStream(stream, end, &context, &fault);
        if (status != Status.Faulted)
        {
            Native.Check(status);
            return null;
        }
        using var failed = GCHandle<Launch>.FromIntPtr(context);
        using Watch? watch = failed.Target.Watch;
        return watch?.Failure(&fault)
            ?? Faults.ToException(failed.Target.Kernel, failed.Target.Shape, &fault, failed.Target.Objects);
    }

    /// <summary>
    /// Returns false for a launch that cannot do with a copy of its heap, and so must wait for its turn.
    /// </summary>
    public bool TryQueue(
        DeviceStream stream, KernelOptions options, NativeLaunch* request, ReadOnlySpan<object?> objects,
        Workspace? workspace)
    {
        for (int index = 0; index < kernel.Plan.Regions.Length; index++)
        {
            if (kernel.Plan.Regions[index].IsWritten && request->Regions[index] is { Buffer: 0, Address: not 0 })
                throw WriteRefusal(kernel.Plan.Regions[index]);
        }
        if (needsLiveHeap || workspace?.Kept.Segment.Count > 0)
            return false;

        NativeHeapUse use;
        workspace?.Bind(device, request, &use);
        Launch launch = throwsUseObjects ? plain with { Objects = Closures.Freeze(objects) } : plain;
        // An exception's message may tell the number of groups.
        if (plain.Shape.HasGroups)
        {
            var shape = plain.Shape with { Width = request->Width, Height = request->Height, Depth = request->Depth };
            launch = launch with { Shape = shape };
        }
        StreamHandle open = stream.Open;
        if (Watch.Start(options, request, stream) is { } watch)
            launch = launch with { Watch = watch };
        nint context = GCHandle<Launch>.ToIntPtr(new GCHandle<Launch>(launch));
        Native.Check(Native.QueueLaunch(open, kernel.Handle, request, &Forget, context));
        GC.KeepAlive(kernel);
        return true;
    }

    [UnmanagedCallersOnly]
    private static void Forget(nint context)
    {
        using var launch = GCHandle<Launch>.FromIntPtr(context);
        launch.Target.Watch?.Dispose();
    }

    private KernelCompileException WriteRefusal(Plan.Step region)
    {
        string kind = region.Source == Plan.Source.Data ? "array" : "variable";
        string name = kernel.Plan.FieldOf(region) is { } field ? $" '{DisplayNames.Of(field)}'" : "";
        return WriteRefusal($"the {kind}{name}");
    }

    private KernelCompileException WriteRefusal(string written) =>
        Refusal($"It writes {written}, which is managed memory and may move while the kernel is queued.");

    private KernelCompileException Refusal(string cause) => new(
        $"This kernel cannot be queued on {device.Id}.\n\n" +
        $"{(SourceLines.Describe(body, 0) is [_, ..] line ? line : DisplayNames.Of(body))}: {cause}\n" +
        "  Use a DeviceArray and copy it back, or launch with Device.For, which waits.");

    /// <param name="Kernel">The kernel, which this keeps loaded.</param>
    /// <param name="Shape">Tells the type of the index.</param>
    /// <param name="Objects">What the plan found, if the kernel's exceptions need it.</param>
    private sealed record Launch(Kernel Kernel, Extent Shape, object?[] Objects)
    {
        public Watch? Watch { get; init; }
    }
}
