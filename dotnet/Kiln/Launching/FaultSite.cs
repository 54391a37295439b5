using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using Kiln.Clr;
using Kiln.Interop;

namespace Kiln.Launching;

internal enum SiteKind
{
    Null, Index, ArrayIndex, DivideByZero, Overflow, StackLimit, HostThrow,
    InvalidCast, ArrayTypeMismatch, HeapLimit, CallDepth, ThrowObject, DivergentBarrier,
}

/// <summary>A place where a kernel may throw. src/runtime/fault_report.h gives the format of its report.</summary>
internal sealed unsafe record FaultSite(SiteKind Kind, string Trace, HostThrow.Rest? Rest)
{
    private static readonly ConditionalWeakTable<Kernel, ConcurrentDictionary<ulong, FaultSite>> Known = [];

    public static FaultSite Of(Kernel kernel, ulong number) => Known.GetOrCreateValue(kernel).GetOrAdd(
        number, static (number, kernel) =>
        {
            (SiteKind kind, string trace, HostThrow? rest) = Read(kernel, (uint)number);
            return new FaultSite(kind, trace, rest?.Compile());
        }, kernel);

    /// <summary>Gives a kernel the sites that were read when it was compiled.</summary>
    public static void Restore(Kernel kernel, IEnumerable<KeyValuePair<ulong, FaultSite>> sites) =>
        Known.Add(kernel, new ConcurrentDictionary<ulong, FaultSite>(sites));

    public static (SiteKind Kind, string Trace, HostThrow? Throw) Read(Kernel kernel, uint number)
    {
        NativeBytes report;
        Native.Check(Native.KernelSite(kernel.Handle, number, &report));
        string trace = TraceOf(report.ReadList<Frame>(), kernel.Handles);
        var kind = (SiteKind)report.ReadInt();
        return (kind, trace, kind == SiteKind.HostThrow ? new HostThrow(report, kernel.Handles) : null);
    }

    private static string TraceOf(ReadOnlySpan<Frame> frames, Handles handles)
    {
        var trace = new StringBuilder();
        foreach ((int handle, int offset) in frames)
        {
            MethodBase method = handles.Method(handle);
            string parameters =
                string.Join(", ", method.GetParameters().Select(p => $"{p.ParameterType.Name} {p.Name}"));
            trace.Append($"   at {method.DeclaringType?.ToString().Replace('+', '.')}.{method.Name}({parameters})");
            trace.AppendLine(SourceLines.Find(method, offset) is var (path, line) ? $" in {path}:line {line}" : "");
        }
        return trace.AppendLine("--- End of stack trace from the kernel ---").ToString();
    }

    private readonly record struct Frame(int Method, int Offset);
}
