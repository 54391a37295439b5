using System.Reflection;
using System.Reflection.Emit;
using static System.Reflection.Emit.OpCodes;

namespace Kiln.Tests.Il;

/// <summary>The operand types that ECMA-335 allows and C# never mixes.</summary>
public class NumberTests
{
    private static readonly long[] Integers =
        [0, 1, -1, 200, -129, int.MinValue, uint.MaxValue, (1L << 53) + 1, long.MinValue];

    private static readonly object[] Bits = [Conv_R8, Call, new Func<double, long>(BitsOf).Method];

    private static readonly object[] FromBits = [Call, new Func<long, double>(BitConverter.Int64BitsToDouble).Method];

    private static readonly OpCode[] Branches = [Beq, Bne_Un, Bge, Bge_Un, Bgt, Bgt_Un, Ble, Ble_Un, Blt, Blt_Un];

    private static readonly OpCode[] Comparisons = [Ceq, Cgt, Cgt_Un, Clt, Clt_Un];

    private static readonly OpCode[] Conversions = [.. typeof(OpCodes).GetFields()
        .Where(field => field.Name.StartsWith("Conv_", StringComparison.Ordinal))
        .Select(f => (OpCode)f.GetValue(null)!)];

    public static long BitsOf(double value) => double.IsNaN(value) ? -1 : BitConverter.DoubleToInt64Bits(value);

    [Theory, EachDevice]
    public void AnInt32MeetsANativeInteger(Device device)
    {
        var snippets = new Snippets();
        foreach ((OpCode left, OpCode right) in new[] { (Conv_I4, Conv_I), (Conv_I, Conv_I4) })
        {
            object[] operands = [Ldarg_0, left, Ldarg_1, right];
            OpCode[] operations =
            [
                Add, Sub, Mul, Div, Div_Un, Rem, Rem_Un, And, Or, Xor, Add_Ovf, Add_Ovf_Un, Sub_Ovf, Sub_Ovf_Un,
                Mul_Ovf, Mul_Ovf_Un,
            ];
            foreach (OpCode op in operations)
                snippets.Add($"{left} {op} {right}", operands, op, Conv_I8);
            foreach (OpCode op in new[] { Shl, Shr, Shr_Un })
                snippets.Add($"{left} {op} {right}", operands, Ldc_I4, 31, And, op, Conv_I8);
            AddTests(snippets, $"{left}, {right}", operands);
        }
        snippets.Add("switch",
            Ldarg_0, Conv_I4, Conv_I, Switch, "a b", Ldarg_1, Ret, "a", Ldc_I8, 5L, Ret, "b", Ldc_I8, 7L);
        snippets.MatchClr(device, Integers);
    }

    [Theory, EachDevice]
    public void EveryConversionTakesEveryType(Device device)
    {
        var snippets = new Snippets();
        foreach (OpCode op in Conversions)
        {
            object widen = op.Name!.StartsWith("conv.r", StringComparison.Ordinal) ? Bits : Conv_I8;
            foreach (OpCode source in new[] { Conv_I4, Conv_I })
                snippets.Add($"{source} {op}", Ldarg_0, source, op, widen);
            if (op.Name.EndsWith(".un", StringComparison.Ordinal))
                snippets.Add($"float {op}", Ldarg_0, Conv_R8, Ldc_R8, 0.7, Sub, op, widen);
        }
        snippets.Add("conv.r.un conv.r4", Ldarg_0, Conv_R_Un, Conv_R4, Bits);
        snippets.MatchClr(device, 0, -1, 200, -129, 70000, uint.MaxValue, long.MinValue + 0x8000000001);
    }

    [Theory, EachDevice]
    public void AFloatMeetsADouble(Device device)
    {
        var snippets = new Snippets();
        foreach ((OpCode left, OpCode right) in new[] { (Conv_R4, Conv_R8), (Conv_R8, Conv_R4) })
        {
            object[] operands = [Ldarg_0, FromBits, left, Ldarg_1, FromBits, right];
            foreach (OpCode op in new[] { Add, Sub, Mul, Div })
                snippets.Add($"{left} {op} {right}", operands, op, Bits);
            AddTests(snippets, $"{left}, {right}", operands);
            snippets.Add($"{left} ckfinite", Ldarg_0, FromBits, left, Ckfinite, Bits);
        }
        snippets.MatchClr(device, [.. new[] { 0, 0.1, -3, 1e300, double.NaN }.Select(BitConverter.DoubleToInt64Bits)]);
    }

    [Theory, EachDevice]
    public void AStoreConvertsToTheTypeOfItsPlace(Device device)
    {
        var snippets = new Snippets();
        (Type, OpCode)[] stores =
        [
            (typeof(sbyte), Conv_I4), (typeof(bool), Conv_I4), (typeof(char), Conv_I4), (typeof(short), Conv_I),
            (typeof(int), Conv_I), (typeof(nint), Conv_I4), (typeof(nuint), Conv_I4), (typeof(float), Conv_R8),
            (typeof(double), Conv_R4),
        ];
        foreach ((Type type, OpCode source) in stores)
        {
            object[] value = [Ldarg_0, source];
            object widen = source == Conv_R4 || source == Conv_R8 ? Bits : Conv_I8;
            Type box = typeof(System.Runtime.CompilerServices.StrongBox<>).MakeGenericType(type);
            FieldInfo field = box.GetField("Value")!;
            MethodInfo taking = snippets.Assembler.Static(typeof(long), [type], Ldarg_0, widen, Ret);
            MethodInfo giving = snippets.Assembler.Static(type, [typeof(long)], value, Ret);
            snippets.Add($"local {type}", type, value, Stloc_0, Ldloc_0, widen);
            snippets.Add($"argument {type}", value, Call, taking);
            snippets.Add($"result {type}", Ldarg_0, Call, giving, widen);
            snippets.Add($"field {type}",
                Newobj, box.GetConstructor([])!, Dup, value, Stfld, field, Ldfld, field, widen);
        }
        snippets.MatchClr(device, Integers);
    }

    [Theory, EachDevice]
    public void StacksThatMeetTakeTheWiderType(Device device)
    {
        var snippets = new Snippets();
        (OpCode, OpCode, object)[] meetings =
        [
            (Conv_I4, Conv_I, Conv_I8), (Conv_I, Conv_I4, Conv_I8), (Conv_R4, Conv_R8, Bits), (Conv_R8, Conv_R4, Bits),
        ];
        foreach ((OpCode first, OpCode second, object widen) in meetings)
        {
            snippets.Add($"{first}, {second} forwards",
                Ldarg_0, first, Ldarg_1, Brtrue, "meet", Pop, Ldarg_0, second, "meet", widen);
            snippets.Add($"{first}, {second} backwards",
                Ldarg_0, first, "meet", Ldarg_1, Brfalse, "end",
                Pop, Ldarg_1, second, Ldc_I8, 0L, Starg, 1, Br, "meet", "end", widen);
        }
        snippets.MatchClr(device, Integers);
    }

    private static void AddTests(Snippets snippets, string types, object[] operands)
    {
        foreach (OpCode op in Comparisons)
            snippets.Add($"{op} {types}", operands, op, Conv_I8);
        foreach (OpCode op in Branches)
            snippets.Add($"{op} {types}", operands, op, "taken", Ldc_I8, 0L, Ret, "taken", Ldc_I8, 1L);
    }
}
