using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Kiln.Clr;

/// <summary>Kiln may itself be part of a plug-in that is to be unloaded.</summary>
internal static class OwnContext
{
    public static void WhenUnloading(Action action)
    {
        if (typeof(OwnContext).IsCollectible)
            AssemblyLoadContext.GetLoadContext(typeof(OwnContext).Assembly)!.Unloading += _ => action();
    }

    /// <summary>For values of Kiln's own types, which would keep it loaded for as long as any key lives.</summary>
    [UnconditionalSuppressMessage("Trimming", "IL2091", Justification = "No table constructs its values itself.")]
    public static ConditionalWeakTable<TKey, TValue> WeakTable<TKey, TValue>() where TKey : class where TValue : class
    {
        ConditionalWeakTable<TKey, TValue> table = [];
        WhenUnloading(table.Clear);
        return table;
    }
}
