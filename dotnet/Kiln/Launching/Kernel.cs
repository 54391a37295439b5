using System.Reflection;
using Kiln.Clr;
using Kiln.Interop;

namespace Kiln.Launching;

/// <summary>A body, compiled for one device, one set of options, one group size and one set of classes.</summary>
internal sealed class Kernel
{
    private readonly nint device;
    private readonly (int X, int Y, int Z) groupSize;

    public Kernel(Device target, MethodInfo body, in Extent extent, object[] classes)
        : this(target, new Oracle(body, classes), extent)
    {
    }

    public Kernel(Device target, Oracle oracle, in Extent extent)
        : this(target, extent, oracle.Compile(target.Handle, RequestOf(target.Options, extent)), oracle.Handles,
            oracle.Classes)
    {
    }

    /// <summary>Takes over a kiln_kernel.</summary>
    public Kernel(Device target, in Extent extent, nint handle, Handles handles, object[] classes)
    {
        (device, Options, Classes, groupSize) = (target.Handle, target.Options, classes, extent.GroupSize);
        (Handle, Handles, SubgroupSize) = (handle, handles, target.Info.SubgroupSize);
        Plan = new Plan(Handle, Handles, classes, target.Handle == Device.Cpu.Handle);
    }

    ~Kernel()
    {
        if (Handle != 0)
            Native.ReleaseKernel(Handle);
    }

    /// <summary>The kiln_kernel, valid while this object is alive.</summary>
    public nint Handle { get; }

    public KernelOptions Options { get; }

    /// <summary>The types and DelegateClasses of captured objects that the code can tell apart.</summary>
    public object[] Classes { get; }

    public int SubgroupSize { get; }

    public Handles Handles { get; }

    public Plan Plan { get; }

    /// <summary>Set by <see cref="Collectibles"/>, and cleared by the next launch.</summary>
    public bool SeemsIdle { get; set; }

    public static NativeRequest RequestOf(KernelOptions options, in Extent extent) => new(
        extent.Rank, extent.IsLong ? 1 : 0, options.Math == MathMode.Fast ? 1 : 0, options.BoundsChecks ? 1 : 0,
        options.StackLimit, options.VectorWidth, extent.GroupSize.X, extent.GroupSize.Y, extent.GroupSize.Z);

    public bool Suits(Device target, in Extent extent) =>
        device == target.Handle && groupSize == extent.GroupSize && Options.CompilesLike(target.Options);

    /// <summary>
    /// To be called after the kernel has looked at a launch's objects, which may have taught it classes.
    /// </summary>
    public void NoteUse()
    {
        if (!Handles.HasCollectible)
            return;
        SeemsIdle = false;
        Collectibles.Watch();
    }

    public bool Knows(object[] classes) => Array.TrueForAll(classes, Classes.Contains);
}
