using System.Reflection;
using System.Reflection.Emit;

namespace Kiln.Tests.Refusals;

/// <summary>IL that the JIT would reject, in a method that the CLR never runs.</summary>
public class InvalidIlTests
{
    [Fact]
    public void OperandsOfTheWrongKindAreRefused()
    {
        IsRefused("the stack does not hold the operands", il =>
        {
            il.Emit(OpCodes.Ldc_I4_1);
            il.Emit(OpCodes.Stloc, il.DeclareLocal(typeof(float)));
        });
        IsRefused("the stack does not hold the operands", il =>
        {
            il.Emit(OpCodes.Ldc_R8, 2.0);
            il.Emit(OpCodes.Newarr, typeof(int));
            il.Emit(OpCodes.Pop);
        });
        IsRefused("the stack does not hold the operands", il => il.Emit(OpCodes.Add));
    }

    [Fact]
    public void AMissingLocalIsRefused() =>
        IsRefused("there is no such argument or local", il => il.Emit(OpCodes.Ldloc_3));

    [Fact]
    public void AJumpIntoAHandlerIsRefused() => IsRefused("into or out of an exception handler", il =>
    {
        Label inside = il.DefineLabel();
        il.Emit(OpCodes.Br, inside);
        il.BeginExceptionBlock();
        il.BeginFinallyBlock();
        il.MarkLabel(inside);
        il.EndExceptionBlock();
    });

    private static void IsRefused(string problem, Action<ILGenerator> emit)
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new("Invalid"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Invalid").DefineType("Broken");
        ILGenerator il = type
            .DefineMethod("Body", MethodAttributes.Public | MethodAttributes.Static, null, [typeof(int)])
            .GetILGenerator();
        emit(il);
        il.Emit(OpCodes.Ret);
        var body = type.CreateType().GetMethod("Body")!.CreateDelegate<Action<int>>();

        string message = Assert.Throws<KernelCompileException>(() => Device.Cpu.For(N, body)).Message;
        Assert.Contains("Broken.Body is invalid", message);
        Assert.Contains(problem, message);
        Device.Cpu.IsUsable();
    }
}
