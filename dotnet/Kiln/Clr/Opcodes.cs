using System.Reflection.Emit;

namespace Kiln.Clr;

internal static class Opcodes
{
    private static readonly Dictionary<short, OpCode> ByValue =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    public static OpCode Of(short value) => ByValue[value];
}
