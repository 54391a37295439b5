using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Kiln.Clr;

/// <summary>One instruction of a method's IL.</summary>
/// <param name="Offset">Where it starts.</param>
/// <param name="Code">What it is.</param>
/// <param name="Operand">A token, a variable's number or a 32-bit constant, also where the opcode implies it.</param>
/// <param name="Targets">The offsets that it may branch to.</param>
internal readonly record struct IlInstruction(int Offset, OpCode Code, int Operand, int[] Targets)
{
    public bool NamesMethod => Code.OperandType == OperandType.InlineMethod;

    public bool Is(string family) =>
        Code.Name == family || Code.Name!.StartsWith(family + '.', StringComparison.Ordinal);

    public static List<IlInstruction> Decode(ReadOnlySpan<byte> il)
    {
        List<IlInstruction> instructions = [];
        for (int offset = 0, next; offset < il.Length; offset = next)
        {
            OpCode code = Opcodes.Of(
                il[offset] == OpCodes.Prefix1.Value ? (short)(il[offset] << 8 | il[offset + 1]) : il[offset]);
            ReadOnlySpan<byte> rest = il[(offset + code.Size)..];
            (int bytes, int operand) = code.OperandType switch
            {
                OperandType.InlineNone => (0, Implied(code)),
                OperandType.ShortInlineVar => (1, rest[0]),
                OperandType.ShortInlineI or OperandType.ShortInlineBrTarget => (1, (sbyte)rest[0]),
                OperandType.InlineVar => (2, MemoryMarshal.Read<ushort>(rest)),
                OperandType.InlineI8 or OperandType.InlineR => (8, 0),
                OperandType.InlineSwitch => (4 + 4 * MemoryMarshal.Read<int>(rest), 0),
                _ => (4, MemoryMarshal.Read<int>(rest)),
            };
            int end = next = offset + code.Size + bytes;
            int[] distances = code.OperandType switch
            {
                OperandType.InlineBrTarget or OperandType.ShortInlineBrTarget => [operand],
                OperandType.InlineSwitch => [.. MemoryMarshal.Cast<byte, int>(rest[4..bytes])],
                _ => [],
            };
            instructions.Add(
                new IlInstruction(offset, code, operand, Array.ConvertAll(distances, distance => end + distance)));
        }
        return instructions;
    }

    /// <summary>The number in a name such as ldloc.2 or ldc.i4.m1.</summary>
    private static int Implied(OpCode code) =>
        code == OpCodes.Ldc_I4_M1 ? -1 : code.Name is [.., '.', >= '0' and <= '8' and var digit] ? digit - '0' : 0;
}
