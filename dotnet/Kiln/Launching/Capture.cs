using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Interop;

namespace Kiln.Launching;

/// <summary>One launch: reads what the body has captured, pins it and calls the kernel, without allocating.</summary>
internal unsafe ref struct Capture
{
    private const int FewCount = 24;

    private Device device;
    private Kernel kernel;
    private Extent extent;
    private StreamHandle? stream;
    private Delegate body;
    private Span<object?> objects;
    private NativeLaunch launch;

    [SkipLocalsInit]
    public static void Launch(Device device, in Extent extent, Delegate body, StreamHandle? stream = null)
    {
        body = Innermost(body);
        Kernel kernel = Kernel.For(device, body.Method, extent);
        Plan plan = kernel.Plan;

        var few = default(FewObjects);
        object?[]? many = plan.NodeCount > FewCount ? ArrayPool<object?>.Shared.Rent(plan.NodeCount) : null;
        ulong* arguments = stackalloc ulong[plan.SlotCount];
        NativeRegion* regions = stackalloc NativeRegion[plan.Regions.Length];
        scoped var capture = new Capture
        {
            device = device,
            kernel = kernel,
            extent = extent,
            stream = stream,
            body = body,
            launch = { Width = extent.Width, Height = extent.Height, Depth = extent.Depth, Arguments = arguments, Regions = regions },
        };
        capture.objects = many ?? (Span<object?>)few;

        try
        {
            plan.FindObjects(body.Target, capture.objects);
            plan.ReadArguments(capture.objects, arguments);
            capture.PinFrom(0);
        }
        finally
        {
            if (many != null)
                ArrayPool<object?>.Shared.Return(many, clearArray: true);
        }
    }

    /// <summary>Looks through delegates that only call another.</summary>
    private static Delegate Innermost(Delegate body)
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
                Hold(index, resident);
                return;
            case Array array:
                start = ref MemoryMarshal.GetArrayDataReference(array);
                count = array.LongLength;
                break;
            case string text:
                start = ref Unsafe.As<char, byte>(ref Unsafe.AsRef(in text.GetPinnableReference()));
                count = text.Length;
                break;
        }
        fixed (byte* address = &start)
            Bind(index, new NativeRegion((nint)address, address == null ? 0 : (ulong)(count * region.Bytes), 0));
    }

    private readonly void Hold(int index, DeviceMemory resident)
    {
        NativeRegion region = resident.Acquire(device);
        try
        {
            Bind(index, region);
        }
        finally
        {
            resident.Release();
        }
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
        if (stream != null)
        {
            QueuedKernel.For(kernel, device, body, extent).Queue(stream, &request, objects);
            return;
        }

        NativeFault fault;
        Status status = Native.RunKernel(kernel.Handle, &request, &fault);
        GC.KeepAlive(kernel);
        if (status == Status.Faulted)
            throw Faults.ToException(kernel, extent, &fault, objects);
        Native.Check(status);
    }

    [InlineArray(FewCount)]
    private struct FewObjects
    {
        private object? first;
    }
}
