using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Diagnostics;

/// <summary>Why a result may differ from the CLR's. src/inspect/latitude.h explains these.</summary>
[Flags]
internal enum Latitude { None = 0, Approximate = 1, Ordered = 2, FloatBits = 4, Shared = 8, Reread = 16 }

/// <summary>The <see cref="Latitude"/> that the launch contract gives one kernel.</summary>
internal sealed class KernelLatitude
{
    private static readonly ConditionalWeakTable<Kernel, KernelLatitude> Known = [];

    private unsafe KernelLatitude(Kernel kernel, bool hasOtherSubgroups)
    {
        NativeBytes found;
        Native.Check(Native.KernelLatitude(kernel.Handle, &found));
        (Regions, Throws, MayWait) =
            (found.ReadList<Latitude>().ToArray(), (Latitude)found.ReadInt(), found.ReadInt() != 0);
        Latitude all = hasOtherSubgroups || kernel.Handles.All.OfType<MethodInfo>().Any(IsTheDevicesChoice)
            ? Latitude.Approximate : Latitude.None;
        // The CLR gives new objects other hash codes in each run.
        if (kernel.Plan.HasHeap && kernel.Plan.Heap.NeedsHashCodes && Native.Allocates(kernel.Handle) != 0)
            all |= Latitude.Ordered;
        Throws |= all;
        foreach (ref Latitude region in Regions.AsSpan())
            region |= all;
    }

    /// <summary>In the order of the launch's regions, with the heap last.</summary>
    public Latitude[] Regions { get; }

    public Latitude Throws { get; }

    /// <summary>Whether an item may wait for another, so that only their natural order is sure to end.</summary>
    public bool MayWait { get; }

    public static KernelLatitude Of(Kernel kernel, Device device, in Extent extent)
    {
        bool hasOtherSubgroups = extent.HasGroups && device.Info.SubgroupSize != Device.Debug.Info.SubgroupSize;
        return Known.GetOrAdd(kernel, static (kernel, other) => new KernelLatitude(kernel, other), hasOtherSubgroups);
    }

    /// <summary>What the importer answers for the device, and so leaves no trace in the IR.</summary>
    private static bool IsTheDevicesChoice(MethodInfo method) =>
        method.DeclaringType == typeof(Target) ||
        method.Name is "ReciprocalEstimate" or "ReciprocalSqrtEstimate" or "ConvertToIntegerNative"
            or "MinNative" or "MaxNative";
}
