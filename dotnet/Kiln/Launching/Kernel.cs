using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Interop;

[assembly: MetadataUpdateHandler(typeof(Kiln.Launching.Kernel))]

namespace Kiln.Launching;

/// <summary>A body, compiled for one device and one set of options.</summary>
internal sealed class Kernel
{
    // Weak, so that kernels do not keep a collectible assembly loaded.
    private static readonly ConditionalWeakTable<MethodInfo, Variants> Known = [];

    // Reflection forgets a MethodInfo that nobody holds, and its kernels would go with it.
    private static readonly HashSet<MethodInfo> Kept = [];

    private readonly nint device;

    /// <summary>The types and DelegateClasses that launches have met and that the code depends on.</summary>
    private readonly object[] classes;

    private volatile Kernel? next;

    private Kernel(Device target, MethodInfo body, in Extent extent, object[] classes, Kernel? next)
    {
        device = target.Handle;
        KernelOptions options = Options = target.Options;
        (this.classes, this.next) = (classes, next);

        var oracle = new Oracle(body, classes);
        Handle = oracle.Compile(device, new NativeRequest(extent.Rank, extent.IsLong ? 1 : 0,
            options.Math == MathMode.Fast ? 1 : 0, options.BoundsChecks ? 1 : 0, options.StackLimit, options.VectorWidth));
        Handles = oracle.Handles;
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

    public Handles Handles { get; }

    public Plan Plan { get; }

    public static Kernel For(Device device, MethodInfo body, in Extent extent) =>
        (Known.TryGetValue(body, out Variants? variants) ? Find(variants, device) : null) ?? Compile(device, body, extent);

    /// <summary>Replaces this kernel by one that also knows these classes, unless another launch has just replaced it.</summary>
    public Kernel Learn(HashSet<object> met, Device target, MethodInfo body, in Extent extent)
    {
        Variants variants = Known.GetOrAdd(body, new Variants());
        lock (variants)
        {
            if (Find(variants, target) is { } current && current != this)
                return current;
            object[] wider = [.. classes.Union(met).OrderBy(NameOf, StringComparer.Ordinal)];
            Kernel successor = variants.First = new Kernel(target, body, extent, wider, variants.First);
            for (Kernel? kernel = successor; kernel != null; kernel = kernel.next)
            {
                if (kernel.next == this)
                    kernel.next = next;
            }
            Plan.Heap.IsSuperseded = true;
            return successor;
        }
    }

    /// <summary>Hot reload calls this by name after it has changed IL.</summary>
    internal static void ClearCache(Type[]? _) => Known.Clear();

    private static Kernel? Find(Variants variants, Device device)
    {
        for (Kernel? kernel = variants.First; kernel != null; kernel = kernel.next)
        {
            if (kernel.device == device.Handle && kernel.Options.CompilesLike(device.Options))
                return kernel;
        }
        return null;
    }

    private static Kernel Compile(Device device, MethodInfo body, in Extent extent)
    {
        if (!body.IsCollectible)
        {
            lock (Kept)
                Kept.Add(body);
        }
        Variants variants = Known.GetOrAdd(body, new Variants());
        lock (variants)
            return Find(variants, device) ?? (variants.First = new Kernel(device, body, extent, [], variants.First));
    }

    /// <summary>Orders classes alike in every process, so that a set of them is found in the cache however it was met.</summary>
    private static string NameOf(object @class) => @class is DelegateClass call
        ? $"{call.Type} {call.Method?.DeclaringType} {call.Method}"
        : ((Type)@class).ToString();

    private sealed class Variants
    {
        public volatile Kernel? First;
    }
}
