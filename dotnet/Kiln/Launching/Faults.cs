using System.Collections.Concurrent;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text;
using Kiln.Clr;
using Kiln.Heap;
using Kiln.Interop;

namespace Kiln.Launching;

/// <summary>Turns a failed item into its exception. src/runtime/fault_report.h gives the report's format.</summary>
internal static unsafe class Faults
{
    private static readonly Dictionary<short, OpCode> OpCodesByValue =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    private static readonly ConditionalWeakTable<Kernel, ConcurrentDictionary<ulong, Site>> Sites = [];

    /// <summary>The rest of a throw statement, which gets the fault's words and the objects for references.</summary>
    private delegate void HostThrow(nint words, Func<int, object?> resolve);

    private enum SiteKind
    {
        Null, Index, ArrayIndex, DivideByZero, Overflow, StackLimit, HostThrow,
        InvalidCast, ArrayTypeMismatch, HeapLimit, CallDepth, ThrowObject,
    }

    /// <summary>The exception of a fault in a launch whose plan found <paramref name="objects"/>.</summary>
    public static Exception ToException(
        Kernel kernel, in Extent extent, NativeFault* fault, ReadOnlySpan<object?> objects, Workspace? workspace = null)
    {
        object?[] byToken = [null, .. objects];
        Func<int, object?> resolve = workspace != null ? workspace.Referents.Resolve : token => byToken[token];
        Exception exception = Build(kernel, fault->Site, fault->Words, resolve, workspace);
        RemoteStackTrace(exception) = TraceOf(SiteOf(kernel, fault->Site).Frames, kernel.Handles);
        exception.Data[Extent.IndexKey] = extent.Index(fault->X, fault->Y, fault->Z);
        return exception;
    }

    /// <summary>The exception that a site raises with these words.</summary>
    public static Exception Build(
        Kernel kernel, ulong number, ulong* words, Func<int, object?> resolve, Workspace? workspace)
    {
        Site site = SiteOf(kernel, number);
        return site.Kind switch
        {
            SiteKind.Null => new NullReferenceException(),
            SiteKind.ArrayIndex when words[0] == 0 => new NullReferenceException(),
            SiteKind.Index or SiteKind.ArrayIndex => new IndexOutOfRangeException(),
            SiteKind.DivideByZero => new DivideByZeroException(),
            SiteKind.Overflow => new OverflowException(),
            SiteKind.StackLimit => new InsufficientExecutionStackException(
                $"A stackalloc needs {words[0]} bytes, which is more than KernelOptions.StackLimit."),
            SiteKind.InvalidCast => BadCast(kernel.Handles.Find((int)words[0]), kernel.Handles.Type((int)words[1])),
            SiteKind.ArrayTypeMismatch => new ArrayTypeMismatchException(),
            SiteKind.HeapLimit => HeapIsFull(words[0], workspace!.Limits),
            SiteKind.CallDepth => new InsufficientExecutionStackException(
                "The kernel's calls nest too deeply for KernelOptions.StackLimit, " +
                $"which is {kernel.Options.StackLimit} bytes. Raise it, unless the recursion has no end."),
            SiteKind.ThrowObject => resolve((int)words[0]) as Exception ?? new NullReferenceException(),
            _ => FinishThrow(site.Rest!, words, resolve),
        };
    }

    private static InvalidCastException BadCast(object? objectClass, Type target)
    {
        // As the CLR does, leave out the types that a nested one is declared in.
        static string NameOf(Type type) => type is { IsNested: true, IsGenericType: false } ? type.Name : $"{type}";

        return ((objectClass as DelegateClass)?.Type ?? objectClass) is Type source
            ? new($"Unable to cast object of type '{NameOf(source)}' to type '{NameOf(target)}'.")
            : new();
    }

    private static InsufficientMemoryException HeapIsFull(ulong bytes, (long Asked, long Granted) limits) => new(
        $"The kernel's heap has no room for {bytes} more bytes. KernelOptions.HeapLimit is {limits.Asked} bytes" +
        (limits.Granted < limits.Asked
            ? $", of which this launch could have {limits.Granted}. Make"
            : ". Raise it, or make") +
        " fewer or smaller objects.");

    private static Site SiteOf(Kernel kernel, ulong number) =>
        Sites.GetOrCreateValue(kernel).GetOrAdd(number, Read, kernel);

    private static Site Read(ulong number, Kernel kernel)
    {
        NativeBytes report;
        Native.Check(Native.KernelSite(kernel.Handle, (uint)number, &report));
        Frame[] frames = report.ReadList<Frame>().ToArray();
        var kind = (SiteKind)report.ReadInt();
        return new Site(kind, frames, kind == SiteKind.HostThrow ? Assemble(report, kernel.Handles) : null);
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

    private static Exception FinishThrow(HostThrow rest, ulong* words, Func<int, object?> resolve)
    {
        try
        {
            rest((nint)words, resolve);
        }
        catch (Exception thrown)
        {
            return thrown;
        }
        return new DeviceException("Kiln took code for a throw that did not throw. This is a fault in Kiln.");
    }

    /// <summary>Makes a method of the IL that the kernel left to the host.</summary>
    private static HostThrow Assemble(NativeBytes report, Handles handles)
    {
        MethodBase scope = handles.Method(report.ReadInt());
        var method = new DynamicMethod(
            scope.Name, null, [typeof(nint), typeof(Func<int, object?>)], scope.Module, skipVisibility: true);
        ILGenerator il = method.GetILGenerator();
        foreach (int type in report.ReadList<int>())
            il.DeclareLocal(handles.Type(type));

        Step[] steps = report.ReadList<Step>().ToArray();
        Label[] labels = Array.ConvertAll(steps, _ => il.DefineLabel());
        for (int i = 0; i < steps.Length; i++)
        {
            il.MarkLabel(labels[i]);
            (OpCode code, long operand) = (OpCodesByValue[(short)steps[i].Code], steps[i].Operand);
            switch (code.OperandType)
            {
                case OperandType.InlineNone: il.Emit(code); break;
                case OperandType.ShortInlineI: il.Emit(code, (byte)operand); break;
                case OperandType.InlineVar: il.Emit(code, (short)operand); break;
                case OperandType.InlineI or OperandType.ShortInlineR: il.Emit(code, (int)operand); break;
                case OperandType.InlineI8 or OperandType.InlineR: il.Emit(code, operand); break;
                case OperandType.InlineBrTarget: il.Emit(code, labels[operand]); break;
                case OperandType.InlineMethod when operand == 0:
                    il.Emit(code, typeof(Func<int, object?>).GetMethod(nameof(Action.Invoke))!);
                    break;
                default: Emit(il, code, Methods.Resolve(scope, (int)operand)); break;
            }
        }
        return method.CreateDelegate<HostThrow>();
    }

    private static void Emit(ILGenerator il, OpCode code, object operand)
    {
        switch (operand)
        {
            case string text: il.Emit(code, text); break;
            case Type type: il.Emit(code, type); break;
            case FieldInfo field: il.Emit(code, field); break;
            case ConstructorInfo constructor: il.Emit(code, constructor); break;
            default: il.Emit(code, (MethodInfo)operand); break;
        }
    }

    // ExceptionDispatchInfo.SetRemoteStackTrace refuses an exception that has been thrown. Serialisation fixes the
    // name.
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_remoteStackTraceString")]
    private static extern ref string? RemoteStackTrace(Exception exception);

    private sealed record Site(SiteKind Kind, Frame[] Frames, HostThrow? Rest);

    private readonly record struct Frame(int Method, int Offset);

    private readonly record struct Step(long Code, long Operand);
}
