using System.Reflection.Emit;

namespace Kiln.Clr;

internal static class Opcodes
{
    private static readonly Dictionary<short, OpCode> ByValue =
        typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)!).ToDictionary(code => code.Value);

    public static OpCode Of(short value) => ByValue[value];

    /// <summary>The number of values, which the name lists, as in Popref_popi_pop1.</summary>
    public static int CountOf(StackBehaviour behaviour) =>
        behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 ? 0 : behaviour.ToString().Split('_').Length;
}
