using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;
using Kiln.Diagnostics;
using Kiln.Heap;
using Kiln.Interop;
using Kiln.Precompiled;
using Kiln.Structs;

namespace Kiln.Launching;

/// <summary>One launch: reads what the body has captured, pins it and calls the kernel, without allocating.</summary>
internal unsafe ref struct Capture
{
    private const int FewCount = 24;

    private Device device;
    private Kernel kernel;
    private Extent extent;
    private DeviceStream? stream;
    private Delegate body;
    private Span<object?> objects;
    private Workspace? workspace;
    private NativeLaunch launch;

    public static void Launch(Device device, in Extent extent, Delegate body, DeviceStream? stream = null)
    {
        if (KernelImage.IsOn && body.Target is StructBody holder)
        {
            if (TryLaunch(Catalogue.Find(holder, device, extent), device, extent, body, stream, findsAll: true)
                is { } unknown)
                throw Catalogue.Lacks(holder, unknown.Classes);
            return;
        }
        if (!RuntimeFeature.IsDynamicCodeSupported)
            throw new KernelCompileException(KernelImage.LambdaWarning);

        body = Innermost(body);
        Variants variants = Variants.Of(body.Method);
        KernelSearch? search = null;
        for (Kernel kernel = variants.Latest(device, extent); ;)
        {
            bool isAfresh = kernel.Classes.Length == 0 || search is { IsAfresh: true };
            Miss? miss = null;
            try
            {
                if ((miss = TryLaunch(kernel, device, extent, body, stream, isAfresh)) == null)
                    return;
            }
            // A back end or a stream may refuse the code of a class that only other launches reach.
            catch (KernelCompileException refusal) when (!isAfresh && !refusal.Data.Contains(Extent.IndexKey))
            {
            }
            search ??= new KernelSearch(variants, device, extent);
            kernel = miss != null ? search.After(kernel, miss) : search.StartAfresh();
        }
    }

    /// <summary>
    /// Runs the kernel, unless it lacks classes. Then <paramref name="findsAll"/> makes it name them all.
    /// </summary>
    [SkipLocalsInit]
    private static Miss? TryLaunch(
        Kernel kernel, Device device, in Extent extent, Delegate body, DeviceStream? stream, bool findsAll)
    {
        Plan plan = kernel.Plan;
        var few = default(FewObjects);
        object?[]? many = plan.NodeCount > FewCount ? ArrayPool<object?>.Shared.Rent(plan.NodeCount) : null;
        ulong* arguments = stackalloc ulong[plan.SlotCount];
        NativeRegion* regions = stackalloc NativeRegion[plan.Regions.Length + 1];
        scoped var capture = new Capture
        {
            device = device,
            kernel = kernel,
            extent = extent,
            stream = stream,
            body = body,
            launch = { Width = extent.Width, Height = extent.Height, Depth = extent.Depth },
        };
        capture.launch.Arguments = arguments;
        capture.launch.Regions = regions;
        capture.objects = (many ?? (Span<object?>)few)[..plan.NodeCount];

        try
        {
            plan.FindObjects(body.Target, capture.objects);
            HashSet<object>? unknown = plan.ReadArguments(capture.objects, arguments);
            if (plan.HasHeap && (unknown == null || findsAll))
            {
                capture.workspace = WorkspacePool.Rent(device.Handle, plan.Heap);
                capture.workspace.Fill(kernel, capture.objects, arguments, ref unknown);
            }
            if (unknown != null)
                return new Miss(unknown, HasAny(capture.objects, unknown));
            capture.PinFrom(0);
            return null;
        }
        finally
        {
            kernel.NoteUse();
            if (capture.workspace != null)
                WorkspacePool.Return(capture.workspace);
            if (many != null)
                ArrayPool<object?>.Shared.Return(many, clearArray: true);
        }
    }

    private static bool HasAny(ReadOnlySpan<object?> objects, HashSet<object> classes)
    {
        foreach (object? instance in objects)
        {
            if (instance != null && classes.Contains(DelegateClass.Of(instance)))
                return true;
        }
        return false;
    }

    /// <summary>Looks through delegates that only call another.</summary>
    public static Delegate Innermost(Delegate body)
    {
        while (body.HasSingleTarget && body.Target is Delegate inner && body.Method.DeclaringType == inner.GetType())
            body = inner;
        return body.HasSingleTarget ? body : throw new KernelCompileException(
            "This body is several delegates combined with +, which a kernel cannot be. Launch each one by itself.");
    }

    // A `fixed` statement costs a third of a GCHandle, so each region gets a frame with one.
    private readonly void PinFrom(int index)
    {
        if (index == kernel.Plan.Regions.Length)
        {
            Run();
            return;
        }

        Plan.Step region = kernel.Plan.Regions[index];
        ref byte start = ref Unsafe.NullRef<byte>();
        long count = 1;
        switch (region.Source == Plan.Source.Data ? objects[region.Node] : region)
        {
            case Plan.Step field:
                start = ref field.Field(objects);
                break;
            case DeviceMemory resident:
                Hold(index, resident.Hold(device));
                return;
            case Array kept when Residence.Any && Residence.AcquireCopy(kept, device, kernel.Plan, objects) is { } copy:
                Hold(index, copy);
                return;
            case Array array:
                start = ref MemoryMarshal.GetArrayDataReference(array);
                count = array.LongLength;
                break;
            case string text:
                start = ref Unsafe.As<char, byte>(ref Unsafe.AsRef(in text.GetPinnableReference()));
                count = text.Length + 1; // Library code reads the terminating zero.
                break;
        }
        fixed (byte* address = &start)
            Bind(index, new NativeRegion((nint)address, address == null ? 0 : (ulong)(count * region.Bytes), 0));
    }

    private readonly void Hold(int index, DeviceMemory.Lease lease)
    {
        using (lease)
            Bind(index, lease.Region);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private readonly void Bind(int index, NativeRegion region)
    {
        launch.Regions[index] = region;
        launch.Arguments[kernel.Plan.Regions[index].Index] = (ulong)region.Address;
        PinFrom(index + 1);
    }

    [SkipLocalsInit]
    [MethodImpl(MethodImplOptions.NoInlining)]
    private readonly void Run()
    {
        NativeLaunch request = launch;
        if (stream != null && QueuedKernel.For(kernel, device, body, extent)
            .TryQueue(stream, device.Options, &request, objects, workspace))
            return;
        stream?.AwaitTurn();

        NativeFault fault;
        using Watch? watch = Watch.Start(device.Options, &request);
        Status status = workspace?.Run(device, request, &fault) ?? Native.RunKernel(kernel.Handle, &request, &fault);
        GC.KeepAlive(kernel);
        if (Residence.Any)
            NoteWrittenRegions();
        if (status != Status.Faulted)
            Native.Check(status);
        Exception? failure = watch?.Failure(status == Status.Faulted ? &fault : null) ??
            (status == Status.Faulted ? Faults.ToException(kernel, extent, &fault, objects, workspace) : null);
        if (stream != null)
            stream.Defer(failure);
        else if (failure != null)
            throw failure;
    }

    /// <summary>Other kernels may hold copies of what this one has written in place.</summary>
    private readonly void NoteWrittenRegions()
    {
        foreach (Plan.Step region in kernel.Plan.Regions)
        {
            if (region is { IsWritten: true, Node: >= 0 } && objects[region.Node] is { } written)
                Residence.NoteWrites([written], workspace?.Kept);
        }
    }

    [InlineArray(FewCount)]
    private struct FewObjects
    {
        private object? first;
    }
}
