using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;
using Kiln.Clr;

[assembly: MetadataUpdateHandler(typeof(Kiln.Launching.Variants))]

namespace Kiln.Launching;

/// <summary>
/// The kernels of one body, which differ in their device, their options, their group size or the classes that they
/// know.
/// </summary>
internal sealed class Variants(MethodInfo body)
{
    private const int MostKernels = 64;

    // Weak, so that a body without kernels does not keep a collectible assembly loaded.
    private static readonly ConditionalWeakTable<MethodInfo, Variants> Known =
        OwnContext.WeakTable<MethodInfo, Variants>();

    // Those that have kernels. Reflection forgets a MethodInfo that nobody holds, and its kernels would go with it.
    private static readonly HashSet<Variants> Loaded = [];

    private readonly Lock gate = new();
    private readonly CompileTurn turn = new();

    /// <summary>
    /// The most recently chosen first. Never changed once set, so that launches read it without a lock.
    /// </summary>
    private volatile Kernel[] kernels = [];

    public static Variants Of(MethodInfo body) =>
        Known.TryGetValue(body, out Variants? known) ? known : Known.GetOrAdd(body, new Variants(body));

    /// <summary>Does the work of <see cref="Collectibles"/>, and returns whether any such kernel is left.</summary>
    public static bool RetireIdleCollectibles()
    {
        bool anyLeft = false;
        foreach (Variants variants in AllLoaded())
        {
            foreach (Kernel kernel in Array.FindAll(variants.kernels, kernel => kernel.Handles.HasCollectible))
            {
                if (kernel.SeemsIdle)
                    variants.Retire(kernel);
                else
                    anyLeft = kernel.SeemsIdle = true;
            }
        }
        return anyLeft;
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
        isNew = false;
        if (Exactly(classes, device, extent) is { } known)
            return known;
        var oracle = new Oracle(body, classes);
        bool hasTurn = turn.TryTake(oracle);
        try
        {
            Kernel? kernel = Exactly(classes, device, extent);
            isNew = kernel == null;
            return kernel ?? Add(new Kernel(device, oracle, extent));
        }
        finally
        {
            if (hasTurn)
                turn.Leave(oracle);
        }
    }

    /// <summary>Forgets a kernel. Launches that have it still finish.</summary>
    public void Retire(Kernel kernel)
    {
        lock (gate)
        {
            kernels = Without(kernel);
            NoteWhetherLoaded();
        }
        if (kernel.Plan.HasHeap)
            kernel.Plan.Heap.IsSuperseded = true;
    }

    /// <summary>Hot reload calls this by name after it has changed IL.</summary>
    internal static void ClearCache(Type[]? _)
    {
        Known.Clear();
        foreach (Variants variants in AllLoaded())
            Array.ForEach(variants.kernels, variants.Retire);
    }

    private static Variants[] AllLoaded()
    {
        lock (Loaded)
            return [.. Loaded];
    }

    private Kernel? Exactly(object[] classes, Device device, in Extent extent)
    {
        lock (gate)
        {
            foreach (Kernel kernel in kernels)
            {
                if (kernel.Suits(device, extent) && kernel.Classes.Length == classes.Length && kernel.Knows(classes))
                    return Promote(kernel);
            }
            return null;
        }
    }

    private Kernel Add(Kernel kernel)
    {
        lock (gate)
        {
            Promote(kernel);
            if (kernels.Length > MostKernels)
                Retire(kernels[^1]);
            NoteWhetherLoaded();
        }
        kernel.NoteUse();
        return kernel;
    }

    private void NoteWhetherLoaded()
    {
        lock (Loaded)
            _ = kernels.Length > 0 ? Loaded.Add(this) : Loaded.Remove(this);
    }

    private Kernel Promote(Kernel kernel)
    {
        kernels = [kernel, .. Without(kernel)];
        return kernel;
    }

    private Kernel[] Without(Kernel kernel) => Array.FindAll(kernels, other => other != kernel);
}
