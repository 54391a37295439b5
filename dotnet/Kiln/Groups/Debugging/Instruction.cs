using System.Buffers.Binary;
using System.Reflection;
using System.Reflection.Emit;

namespace Kiln.Groups;

/// <summary>An instruction of IL, with the member, local variable or branch targets that it names.</summary>
internal sealed record Instruction(int Offset, OpCode Op, MemberInfo? Member, LocalVariableInfo? Local, int[] Targets)
{
    private static readonly Dictionary<short, OpCode> opCodes =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(op => op.Value);

    /// <summary>What it pushes, less what it pops.</summary>
    public int StackChange
    {
        get
        {
            if (Member is not MethodBase callee || Op.FlowControl != FlowControl.Call)
                return Count(Op.StackBehaviourPush) - Count(Op.StackBehaviourPop);
            int receiver = Op == OpCodes.Newobj ? 1 : callee.IsStatic ? 0 : -1;
            return receiver - callee.GetParameters().Length + (callee is MethodInfo method && method.ReturnType != typeof(void) ? 1 : 0);
        }
    }

    public static List<Instruction> Decode(MethodBase method, MethodBody body)
    {
        byte[] il = body.GetILAsByteArray() ?? [];
        Type[]? typeArguments = method.DeclaringType?.GetGenericArguments();
        Type[]? methodArguments = method.IsGenericMethod ? method.GetGenericArguments() : null;
        int Word(int at) => BinaryPrimitives.ReadInt32LittleEndian(il.AsSpan(at));

        List<Instruction> code = [];
        for (int offset = 0, end; offset < il.Length; offset = end)
        {
            OpCode op = opCodes[il[offset] == OpCodes.Prefix1.Value ? BinaryPrimitives.ReadInt16BigEndian(il.AsSpan(offset)) : il[offset]];
            int operand = offset + op.Size;
            int next = end = operand + op.OperandType switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + 4 * Word(operand),
                _ => 4,
            };
            int[] targets = op.OperandType switch
            {
                OperandType.ShortInlineBrTarget => [next + (sbyte)il[operand]],
                OperandType.InlineBrTarget => [next + Word(operand)],
                OperandType.InlineSwitch => [.. Enumerable.Range(1, Word(operand)).Select(i => next + Word(operand + 4 * i))],
                _ => [],
            };
            MemberInfo? member = op.OperandType is OperandType.InlineMethod or OperandType.InlineField
                ? method.Module.ResolveMember(Word(operand), typeArguments, methodArguments)
                : null;
            LocalVariableInfo? local = op.Name![2..].StartsWith("loc", StringComparison.Ordinal) ? body.LocalVariables[op.OperandType switch
            {
                OperandType.InlineNone => op.Name[^1] - '0',
                OperandType.ShortInlineVar => il[operand],
                _ => BinaryPrimitives.ReadUInt16LittleEndian(il.AsSpan(operand)),
            }] : null;
            code.Add(new Instruction(offset, op, member, local, targets));
        }
        return code;
    }

    // The names list the values, as in Popref_popi_pop1.
    private static int Count(StackBehaviour behaviour) =>
        behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 ? 0 : behaviour.ToString().Split('_').Length;
}
