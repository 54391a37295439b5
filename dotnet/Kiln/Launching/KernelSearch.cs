using Kiln.Clr;

namespace Kiln.Launching;

/// <summary>Classes that a launch reaches and its kernel does not know.</summary>
/// <param name="Classes">Types and DelegateClasses.</param>
/// <param name="IsOnPath">Whether one is that of an object at a fixed path, such as a captured delegate.</param>
internal sealed record Miss(HashSet<object> Classes, bool IsOnPath);

/// <summary>Finds the kernel for a launch that the latest one does not suit.</summary>
/// <remarks>
/// A kernel grows by the classes in a graph, which change little between launches. Another class at a fixed path is
/// another program, and gets a kernel of its own: the search starts afresh, from no classes, and adds only those that
/// this launch reaches. It does that too before it accepts a refusal, which other launches' classes may have caused.
/// </remarks>
internal sealed class KernelSearch(Variants variants, Device device, Extent extent)
{
    /// <summary>
    /// Beyond this, code for classes that a launch may no longer reach costs too much to carry along.
    /// </summary>
    private const int MostClassesGrown = 32;

    private readonly HashSet<object> missed = [];

    /// <summary>A kernel that this search compiled on its way, and that is of no use if it misses too.</summary>
    private Kernel? step;

    /// <summary>Whether the kernel at hand knows only classes that this launch reaches.</summary>
    public bool IsAfresh { get; private set; }

    public Kernel After(Kernel kernel, Miss miss)
    {
        if (IsAfresh)
            return Grow(kernel, miss, replaces: kernel == step);
        missed.UnionWith(miss.Classes);
        if (variants.Knowing(missed, device, extent) is { } other)
            return other;
        if (kernel.Classes.Length == 0)
        {
            IsAfresh = true;
            return Grow(kernel, miss, replaces: false);
        }
        if (miss.IsOnPath || kernel.Classes.Length + miss.Classes.Count > MostClassesGrown)
            return StartAfresh();
        try
        {
            return Grow(kernel, miss, replaces: true);
        }
        catch (KernelCompileException)
        {
            return StartAfresh();
        }
    }

    public Kernel StartAfresh()
    {
        IsAfresh = true;
        return variants.For([], device, extent, out _);
    }

    /// <summary>Orders classes alike in every process, so that the cache finds a set however it was met.</summary>
    private static string NameOf(object @class) => @class is DelegateClass call
        ? $"{call.Type} {call.Method?.DeclaringType} {call.Method}"
        : ((Type)@class).ToString();

    private Kernel Grow(Kernel kernel, Miss miss, bool replaces)
    {
        object[] classes = [.. kernel.Classes.Union(miss.Classes).OrderBy(NameOf, StringComparer.Ordinal)];
        Kernel grown = variants.For(classes, device, extent, out bool isNew);
        step = isNew ? grown : null;
        if (replaces)
            variants.Retire(kernel);
        return grown;
    }
}
