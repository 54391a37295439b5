using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

[assembly: MetadataUpdateHandler(typeof(Kiln.Launching.Variants))]

namespace Kiln.Launching;

/// <summary>
/// The kernels of one body, which differ in their device, their options, their group size or the classes that they know.
/// </summary>
internal sealed class Variants(MethodInfo body)
{
    private const int MostKernels = 64;

    // Weak, so that kernels do not keep a collectible assembly loaded.
    private static readonly ConditionalWeakTable<MethodInfo, Variants> Known = [];

    // Reflection forgets a MethodInfo that nobody holds, and its kernels would go with it.
    private static readonly HashSet<MethodInfo> Kept = [];

    private readonly Lock gate = new();

    /// <summary>
    /// The most recently chosen first. Never changed once set, so that launches read it without a lock.
    /// </summary>
    private volatile Kernel[] kernels = [];

    public static Variants Of(MethodInfo body)
    {
        if (Known.TryGetValue(body, out Variants? known))
            return known;
        if (!body.IsCollectible)
        {
            lock (Kept)
                Kept.Add(body);
        }
        return Known.GetOrAdd(body, new Variants(body));
    }

    /// <summary>The kernel that a launch tries first.</summary>
    public Kernel Latest(Device device, in Extent extent)
    {
        foreach (Kernel kernel in kernels)
        {
            if (kernel.Suits(device, extent))
                return kernel;
        }
        return For([], device, extent, out _);
    }

    /// <summary>A kernel that knows at least these classes, if there is one.</summary>
    public Kernel? Knowing(HashSet<object> classes, Device device, in Extent extent)
    {
        lock (gate)
        {
            foreach (Kernel kernel in kernels)
            {
                if (kernel.Suits(device, extent) && classes.IsSubsetOf(kernel.Classes))
                    return Promote(kernel);
            }
            return null;
        }
    }

    /// <summary>The kernel that knows exactly these classes, which is compiled if need be.</summary>
    public Kernel For(object[] classes, Device device, in Extent extent, out bool isNew)
    {
        lock (gate)
        {
            isNew = false;
            foreach (Kernel kernel in kernels)
            {
                if (kernel.Suits(device, extent) && kernel.Classes.Length == classes.Length && kernel.Knows(classes))
                    return Promote(kernel);
            }
            Kernel compiled = Promote(new Kernel(device, body, extent, classes));
            if (kernels.Length > MostKernels)
                Retire(kernels[^1]);
            isNew = true;
            return compiled;
        }
    }

    /// <summary>Forgets a kernel. Launches that have it still finish.</summary>
    public void Retire(Kernel kernel)
    {
        lock (gate)
            kernels = Without(kernel);
        if (kernel.Plan.HasHeap)
            kernel.Plan.Heap.IsSuperseded = true;
    }

    /// <summary>Hot reload calls this by name after it has changed IL.</summary>
    internal static void ClearCache(Type[]? _) => Known.Clear();

    private Kernel Promote(Kernel kernel)
    {
        kernels = [kernel, .. Without(kernel)];
        return kernel;
    }

    private Kernel[] Without(Kernel kernel) => Array.FindAll(kernels, other => other != kernel);
}
