using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;

namespace Kiln.Sweep.Library;

/// <summary>The target of a kernel that takes each row of arguments to a row of results, with one method.</summary>
public abstract class Batch
{
    /// <summary>What a kernel may catch, with the more derived first.</summary>
    internal static readonly Type[] Caught =
    [
        typeof(OverflowException), typeof(DivideByZeroException), typeof(ArithmeticException),
        typeof(ArgumentOutOfRangeException), typeof(ArgumentException), typeof(InvalidCastException),
        typeof(NotSupportedException), typeof(IndexOutOfRangeException), typeof(Exception),
    ];

    private static int count;

    public ulong[] Arguments { get; set; } = [];

    public ulong[] Results { get; set; } = [];

    /// <summary>Which of the methods the items call.</summary>
    public int Chosen { get; set; }

    public abstract void Run(int row);

    /// <summary>Writes a class whose <see cref="Run"/> switches between the methods.</summary>
    internal static Batch Of(IReadOnlyList<Subject> subjects, bool catches)
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new($"Batch{++count}"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Batch")
            .DefineType("Batch", TypeAttributes.Public | TypeAttributes.Sealed, typeof(Batch));
        ILGenerator il = type
            .DefineMethod(nameof(Run), MethodAttributes.Public | MethodAttributes.Virtual, null, [typeof(int)])
            .GetILGenerator();
        void Get(string property)
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Call, typeof(Batch).GetProperty(property)!.GetMethod!);
        }

        Label[] cases = [.. subjects.Select(_ => il.DefineLabel())];
        Get(nameof(Chosen));
        il.Emit(OpCodes.Switch, cases);
        il.Emit(OpCodes.Ret);
        foreach ((Subject subject, Label label) in subjects.Zip(cases))
        {
            MethodBuilder call = type.DefineMethod(
                $"Call{label.Id}", MethodAttributes.Static, null, [typeof(ulong[]), typeof(ulong[]), typeof(int)]);
            EmitCall(call.GetILGenerator(), subject, catches);
            il.MarkLabel(label);
            Get(nameof(Arguments));
            Get(nameof(Results));
            il.Emit(OpCodes.Ldarg_1);
            il.Emit(OpCodes.Ldc_I4, Rows.Words);
            il.Emit(OpCodes.Mul);
            il.Emit(OpCodes.Call, call);
            il.Emit(OpCodes.Ret);
        }
        return (Batch)Activator.CreateInstance(type.CreateType())!;
    }

    private static void EmitCall(ILGenerator il, Subject subject, bool catches)
    {
        if (catches)
            il.BeginExceptionBlock();
        var offsets = new Queue<int>(Rows.Offsets(subject.Inputs));
        List<LocalBuilder> outputs = [];
        foreach (ParameterInfo parameter in subject.Method.GetParameters())
        {
            LocalBuilder local = il.DeclareLocal(Subject.ValueTypeOf(parameter));
            if (!parameter.IsOut)
            {
                EmitCell(il, OpCodes.Ldarg_0, offsets.Dequeue());
                il.Emit(OpCodes.Call, local.LocalType == typeof(BigInteger)
                    ? Helper(nameof(Rows.ReadBig))
                    : Helper(nameof(Rows.Read), local.LocalType));
                il.Emit(OpCodes.Stloc, local);
            }
            il.Emit(parameter.ParameterType.IsByRef ? OpCodes.Ldloca : OpCodes.Ldloc, local);
            if (Subject.IsWritten(parameter))
                outputs.Add(local);
        }
        if (subject.Method.DeclaringType!.IsInterface)
            il.Emit(OpCodes.Constrained, subject.Owner);
        il.Emit(OpCodes.Call, subject.Method);
        if (subject.Method.ReturnType != typeof(void))
        {
            outputs.Insert(0, il.DeclareLocal(subject.Method.ReturnType));
            il.Emit(OpCodes.Stloc, outputs[0]);
        }
        foreach ((LocalBuilder output, int at) in outputs.Zip(Rows.Offsets(subject.Outputs)))
        {
            EmitCell(il, OpCodes.Ldarg_1, at);
            il.Emit(OpCodes.Ldloc, output);
            il.Emit(OpCodes.Call, Writer(output.LocalType));
        }
        if (catches)
            EmitHandlers(il);
        il.Emit(OpCodes.Ret);
    }

    private static void EmitHandlers(ILGenerator il)
    {
        foreach ((int index, Type exception) in Caught.Index())
        {
            il.BeginCatchBlock(exception);
            il.Emit(OpCodes.Pop);
            EmitCell(il, OpCodes.Ldarg_1, Rows.Words - 1);
            il.Emit(OpCodes.Ldc_I8, index + 1L);
            il.Emit(OpCodes.Stelem_I8);
        }
        il.EndExceptionBlock();
    }

    private static void EmitCell(ILGenerator il, OpCode loadArray, int at)
    {
        il.Emit(loadArray);
        il.Emit(OpCodes.Ldarg_2);
        il.Emit(OpCodes.Ldc_I4, at);
        il.Emit(OpCodes.Add);
    }

    private static MethodInfo Writer(Type type) =>
        type == typeof(BigInteger) ? Helper(nameof(Rows.WriteBig))
        : type == typeof((BigInteger, BigInteger)) ? Helper(nameof(Rows.WriteBigPair))
        : type == typeof(string) ? Helper(nameof(Rows.WriteText))
        : type.IsArray ? Helper(nameof(Rows.WriteArray), type.GetElementType())
        : Helper(nameof(Rows.Write), type);

    private static MethodInfo Helper(string name, Type? argument = null) => argument is null
        ? typeof(Rows).GetMethod(name)!
        : typeof(Rows).GetMethod(name)!.MakeGenericMethod(argument);
}
