using System.Reflection;
using System.Reflection.Emit;
using Kiln.Clr;

namespace Kiln.Groups;

/// <summary>An instruction of IL, with the member, local variable or branch targets that it names.</summary>
internal sealed record Instruction(int Offset, OpCode Op, MemberInfo? Member, LocalVariableInfo? Local, int[] Targets)
{
    /// <summary>What it pushes, less what it pops.</summary>
    public int StackChange
    {
        get
        {
            if (Member is not MethodBase callee || Op.FlowControl != FlowControl.Call)
                return Opcodes.CountOf(Op.StackBehaviourPush) - Opcodes.CountOf(Op.StackBehaviourPop);
            int receiver = Op == OpCodes.Newobj ? 1 : callee.IsStatic ? 0 : -1;
            int result = callee is MethodInfo method && method.ReturnType != typeof(void) ? 1 : 0;
            return receiver - callee.GetParameters().Length + result;
        }
    }

    public static List<Instruction> Decode(MethodBase method, MethodBody body) =>
        IlInstruction.Decode(body.GetILAsByteArray()).ConvertAll(raw => new Instruction(
            raw.Offset,
            raw.Code,
            raw.Code.OperandType is OperandType.InlineMethod or OperandType.InlineField
                ? (MemberInfo)Methods.Resolve(method, raw.Operand)
                : null,
            raw.Is("ldloc") || raw.Is("ldloca") || raw.Is("stloc") ? body.LocalVariables[raw.Operand] : null,
            raw.Targets));
}
