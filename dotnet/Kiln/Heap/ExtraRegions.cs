using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Heap;

/// <summary>Pins or holds, for one launch, what the kernel reaches through its heap but outside it.</summary>
internal sealed unsafe class ExtraRegions : IDisposable
{
    private readonly List<DeviceMemory> held = [];
    private readonly List<object> written = [];

    // A handle costs less to aim again than to make.
    private readonly List<PinnedGCHandle<object?>> pins = [];
    private int pinsInUse;

    private NativeExtraRegion* regions;
    private int count, capacity;

    public void Add(Segment segment, Device device, Kernel kernel, List<object?> nodes)
    {
        foreach (ref readonly Outside outside in CollectionsMarshal.AsSpan(segment.Outside))
        {
            NativeRegion region;
            if (outside is { Instance: DeviceMemory memory, Bytes: 0 })
            {
                region = memory.Acquire(device);
                held.Add(memory);
            }
            else if (Residence.Any && Residence.AcquireCopy(
                outside.Instance, device, kernel.Plan, CollectionsMarshal.AsSpan(nodes)) is { } copy)
            {
                region = copy.Region;
                held.Add(copy.Memory);
            }
            else
            {
                region = new NativeRegion(Pin(outside.Instance) + outside.Start, (ulong)outside.Bytes, 0);
                if ((outside.Use & Use.Writes) != 0)
                    written.Add(outside.Instance);
            }
            Append(region, outside.DistanceAt, outside.Use);
        }
    }

    public void Describe(NativeHeapUse* use)
    {
        use->Extras = regions;
        use->ExtraCount = count;
    }

    /// <summary>Runs a launch with these regions, and with the statics that the kernel updates in place.</summary>
    public Status Run(Kernel kernel, NativeLaunch* launch, NativeFault* fault, int firstStatic = 0)
    {
        HeapPlan plan = kernel.Plan.Heap;
        for (int index = firstStatic; plan.RunsOnHost && index < plan.Statics.Count; index++)
        {
            if (plan.Statics[index].Parts.Indirect is not [var part])
                continue;
            // Only `fixed` can pin what holds a static.
            fixed (byte* address = &plan.Statics[index].Address())
            {
                Append(new NativeRegion((nint)address, (ulong)part.Bytes, 0), part.Heap, part.Use);
                return Run(kernel, launch, fault, index + 1);
            }
        }
        Describe(launch->Heap);
        return Native.RunKernel(kernel.Handle, launch, fault);
    }

    /// <summary>Adds the managed objects that the kernel may have changed in place.</summary>
    public void AddWrittenObjects(List<object> objects) => objects.AddRange(written);

    public void Clear()
    {
        foreach (ref PinnedGCHandle<object?> pin in CollectionsMarshal.AsSpan(pins)[..pinsInUse])
            pin.Target = null;
        foreach (DeviceMemory memory in held)
            memory.Release();
        pinsInUse = count = 0;
        held.Clear();
        written.Clear();
    }

    public void Dispose()
    {
        pins.ForEach(pin => pin.Dispose());
        NativeMemory.Free(regions);
    }

    private void Append(NativeRegion region, int distanceAt, Use use)
    {
        if (count == capacity)
        {
            regions = (NativeExtraRegion*)NativeMemory.Realloc(
                regions, (nuint)(2 * count + 8) * (nuint)sizeof(NativeExtraRegion));
            capacity = 2 * count + 8;
        }
        regions[count++] = new NativeExtraRegion(region, distanceAt, (use & Use.Writes) != 0 ? 1 : 0);
    }

    private nint Pin(object instance)
    {
        if (pinsInUse == pins.Count)
            pins.Add(new PinnedGCHandle<object?>(null));
        CollectionsMarshal.AsSpan(pins)[pinsInUse++].Target = instance;
        return (nint)Unsafe.AsPointer(
            ref instance is Array array ? ref MemoryMarshal.GetArrayDataReference(array) : ref Fields.DataOf(instance));
    }
}
