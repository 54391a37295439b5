using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Text;
using Kiln.Clr;
using Kiln.Interop;

namespace Kiln.Launching;

/// <summary>Turns a failed item into its exception. src/runtime/fault_report.h gives the report's format.</summary>
internal static unsafe class Faults
{
    private static readonly Dictionary<short, OpCode> OpCodesByValue =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    private enum SiteKind { Null, Index, ArrayIndex, DivideByZero, Overflow, StackLimit, HostThrow }

    /// <summary>The exception of a fault in a launch whose plan found <paramref name="objects"/>.</summary>
    public static Exception ToException(Kernel kernel, in Extent extent, NativeFault* fault, ReadOnlySpan<object?> objects)
    {
        NativeBytes encoded;
        Native.Check(Native.KernelSite(kernel.Handle, (uint)fault->Site, &encoded));
        // A copy, since the user's code may launch again while it builds its exception.
        fixed (byte* copy = new ReadOnlySpan<byte>(encoded.Data, (int)encoded.Size).ToArray())
        {
            var report = new NativeBytes { Data = copy, Size = encoded.Size };
            string trace = TraceOf(report.ReadList<Frame>(), kernel.Handles);
            Exception exception = (SiteKind)report.ReadInt() switch
            {
                SiteKind.Null => new NullReferenceException(),
                SiteKind.ArrayIndex when fault->Words[0] == 0 => new NullReferenceException(),
                SiteKind.Index or SiteKind.ArrayIndex => new IndexOutOfRangeException(),
                SiteKind.DivideByZero => new DivideByZeroException(),
                SiteKind.Overflow => new OverflowException(),
                SiteKind.StackLimit => new InsufficientExecutionStackException(
                    $"A stackalloc needs {fault->Words[0]} bytes, which is more than KernelOptions.StackLimit."),
                _ => FinishThrow(Assemble(report, kernel.Handles), fault->Words, [null, .. objects]),
            };
            RemoteStackTrace(exception) = trace;
            exception.Data[Extent.IndexKey] = extent.Index(fault->X, fault->Y, fault->Z);
            GC.KeepAlive(kernel);
            return exception;
        }
    }

    private static string TraceOf(ReadOnlySpan<Frame> frames, Handles handles)
    {
        var trace = new StringBuilder();
        foreach ((int handle, int offset) in frames)
        {
            MethodBase method = handles.Method(handle);
            string parameters = string.Join(", ", method.GetParameters().Select(p => $"{p.ParameterType.Name} {p.Name}"));
            trace.Append($"   at {method.DeclaringType?.ToString().Replace('+', '.')}.{method.Name}({parameters})");
            trace.AppendLine(SourceLines.Find(method, offset) is var (path, line) ? $" in {path}:line {line}" : "");
        }
        return trace.AppendLine("--- End of stack trace from the kernel ---").ToString();
    }

    private static Exception FinishThrow(Action<nint, object?[]> rest, ulong* words, object?[] objects)
    {
        try
        {
            rest((nint)words, objects);
        }
        catch (Exception thrown)
        {
            return thrown;
        }
        return new DeviceException("Kiln took code for a throw that did not throw. This is a fault in Kiln.");
    }

    /// <summary>Makes a method of the IL that the kernel left to the host.</summary>
    private static Action<nint, object?[]> Assemble(NativeBytes report, Handles handles)
    {
        MethodBase scope = handles.Method(report.ReadInt());
        var method = new DynamicMethod(scope.Name, null, [typeof(nint), typeof(object[])], scope.Module, skipVisibility: true);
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
                default: Emit(il, code, Methods.Resolve(scope, (int)operand)); break;
            }
        }
        return method.CreateDelegate<Action<nint, object?[]>>();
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

    // ExceptionDispatchInfo.SetRemoteStackTrace refuses an exception that has been thrown. Serialisation fixes the name.
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_remoteStackTraceString")]
    private static extern ref string? RemoteStackTrace(Exception exception);

    private readonly record struct Frame(int Method, int Offset);

    private readonly record struct Step(long Code, long Operand);
}
