using System.Reflection;
using System.Reflection.Emit;
using Kiln.Clr;
using Kiln.Interop;

namespace Kiln.Launching;

/// <summary>The IL of a throw statement that the kernel left to the host. See src/import/host_throw.h.</summary>
internal sealed class HostThrow
{
    private readonly MethodBase scope;
    private readonly Type[] locals;
    private readonly Step[] steps;

    public HostThrow(NativeBytes program, Handles handles)
    {
        scope = handles.Method(program.ReadInt());
        locals = Array.ConvertAll(program.ReadList<int>().ToArray(), handles.Type);
        steps = program.ReadList<Step>().ToArray();
    }

    /// <summary>Gets the fault's words and the objects for references, and throws.</summary>
    public delegate void Rest(nint words, Func<int, object?> resolve);

    public Rest Compile()
    {
        var method = new DynamicMethod(
            scope.Name, null, [typeof(nint), typeof(Func<int, object?>)], scope.Module, skipVisibility: true);
        Emit(method.GetILGenerator());
        return method.CreateDelegate<Rest>();
    }

    /// <summary>Writes the body of a <see cref="Rest"/>.</summary>
    public void Emit(ILGenerator il)
    {
        foreach (Type type in locals)
            il.DeclareLocal(type);
        Label[] labels = Array.ConvertAll(steps, _ => il.DefineLabel());
        for (int i = 0; i < steps.Length; i++)
        {
            il.MarkLabel(labels[i]);
            (OpCode code, long operand) = (Opcodes.Of((short)steps[i].Code), steps[i].Operand);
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

    private readonly record struct Step(long Code, long Operand);
}
