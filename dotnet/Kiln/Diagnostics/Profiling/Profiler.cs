using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln.Diagnostics;

/// <summary>Knows whether anybody wants launches measured, without loading anything to find out.</summary>
internal static class Profiler
{
    /// <summary>
    /// Making a Meter takes longer than a whole cached launch. Every listener needs this assembly, and that of
    /// dotnet-counters loads it when it attaches, so until it is there, nobody listens.
    /// </summary>
    private const string ListenersAssembly = "System.Diagnostics.DiagnosticSource,";

    private static readonly string? TracePath = Environment.GetEnvironmentVariable("KILN_TRACE");
    private static bool mayHaveListeners, mayBeOn = Begin();

    public static bool IsOn => mayBeOn && IsWanted();

    public static TraceFile? Trace { get; private set; }

    public static bool HasListeners => mayHaveListeners && AskInstruments();

    private static bool Begin()
    {
        if (!string.IsNullOrEmpty(TracePath))
            Trace = TraceFile.Create(TracePath);
        AssemblyLoadEventHandler notice = static (_, loaded) => Notice(loaded.LoadedAssembly);
        AppDomain.CurrentDomain.AssemblyLoad += notice;
        Clr.OwnContext.WhenUnloading(() => AppDomain.CurrentDomain.AssemblyLoad -= notice);
        foreach (Assembly assembly in AppDomain.CurrentDomain.GetAssemblies())
            Notice(assembly);
        return mayHaveListeners || Trace != null;
    }

    private static void Notice(Assembly assembly)
    {
        if (assembly.FullName?.StartsWith(ListenersAssembly, StringComparison.Ordinal) == true)
            mayHaveListeners = mayBeOn = true;
    }

    private static bool IsWanted() => Trace != null || HasListeners;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool AskInstruments() => Instruments.AreOn;
}
