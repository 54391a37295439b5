using System.Reflection;
using System.Reflection.Emit;
using Kiln.Tests.Il;
using static System.Reflection.Emit.OpCodes;

namespace Kiln.Bench.Compiling;

/// <summary>Programs that grow in one direction each. All map an array and an index to a number.</summary>
internal static class Shapes
{
    private static readonly Type[] Signature = [typeof(int[]), typeof(int)];

    /// <summary>Each with the size that a large hand-written kernel has.</summary>
    public static IReadOnlyDictionary<string, (int Usual, Func<int, Func<int[], int, int>> Make)> All { get; } =
        new Dictionary<string, (int, Func<int, Func<int[], int, int>>)>
        {
            ["Statements"] = (500, n => Repeated(n, Mix)),
            ["Elements"] = (100, n => Repeated(n, k => [Ldarg_0, Ldarg_1, Ldc_I4, k, Add, Ldelem_I4, Absorb])),
            ["Lookups"] = (100, n => Repeated(n, _ => [Ldarg_0, Ldloc_0, Ldc_I4, 24, Shr_Un, Ldelem_I4, Absorb])),
            ["Branches"] = (100, n => Repeated(n, k =>
                [Ldloc_0, Ldc_I4, 1 << (k % 31), And, Brfalse, $"skip{k}", Mix(k), Mix(-k), Mix(k + 1), $"skip{k}"])),
            ["Cases"] = (100, Cases),
            ["Loops"] = (20, n => Repeated(n, Loop)),
            ["Handlers"] = (20, n => Repeated(n, k =>
            [
                Assembler.Try, Ldc_I4, k, Ldloc_0, Ldc_I4_7, And, Div, Absorb,
                Assembler.Catch<DivideByZeroException>(), Pop, Mix(k), Assembler.End,
            ])),
            ["Calls"] = (100, Calls),
            ["Depth"] = (50, Depth),
            ["Classes"] = (20, Classes),
            ["Variables"] = (50, n => Captured(n, typeof(int), k => k, [])),
            ["Arrays"] = (20, n => Captured(n, typeof(int[]), k => new[] { k }, [Ldarg_2, Ldelem_I4])),
            ["Objects"] = (20, n => Captured(n, typeof(Box), k => new Box(k), [Ldfld, Box.Field])),
            ["Allocations"] = (50, n => Repeated(n, k =>
                [Mix(k), Ldloc_0, Newobj, typeof(Box).GetConstructors()[0], Ldfld, Box.Field, Absorb])),
        };

    /// <summary>x = 31 * x + the top of the stack.</summary>
    private static object[] Absorb => [Ldloc_0, Ldc_I4, 31, Mul, Add, Stloc_0];

    /// <summary>A step of a hash, which no optimiser can merge with the next.</summary>
    private static object[] Mix(int k) =>
        [Ldloc_0, Dup, Ldc_I4, 7, Shr_Un, Xor, Ldc_I4, 2 * k + 12345, Mul, Stloc_0];

    private static object[] Method(object body) =>
        [typeof(int), typeof(int), Ldarg_0, Ldarg_1, Ldelem_I4, Stloc_0, body, Ldloc_0, Ret];

    private static Func<int[], int, int> Repeated(int count, Func<int, object[]> part, Assembler? assembler = null) =>
        (assembler ?? new()).Load<Func<int[], int, int>>(Method(Enumerable.Range(0, count).Select(part)));

    private static Func<int[], int, int> Cases(int count) => Repeated(count + 1, k => k == 0
        ? [Ldloc_0, Ldc_I4, count, Rem_Un, Switch, string.Join(' ', Enumerable.Range(1, count))]
        : [$"{k}", Mix(k), Mix(-k), Ldloc_0, Ret]);

    private static object[] Loop(int k) =>
    [
        Ldc_I4_0, Stloc_1, Br, $"test{k}", $"body{k}", Ldarg_0, Ldloc_1, Ldelem_I4, Absorb,
        Ldloc_1, Ldc_I4_1, Add, Stloc_1, $"test{k}", Ldloc_1, Ldarg_0, Ldc_I4, k, Ldelem_I4, Blt, $"body{k}",
    ];

    private static Func<int[], int, int> Calls(int count)
    {
        var assembler = new Assembler();
        MethodInfo[] methods = [.. Enumerable.Range(0, count).Select(k => assembler.Static(
            typeof(int), [typeof(int)], typeof(int), Ldarg_0, Stloc_0, Mix(k), Mix(-k), Ldloc_0, Ret))];
        return Repeated(count, k => [Ldloc_0, Call, methods[k], Absorb], assembler);
    }

    private static Func<int[], int, int> Depth(int count)
    {
        var assembler = new Assembler();
        object[] call = [];
        for (int k = 0; k < count; k++)
        {
            MethodInfo link = assembler.Static(typeof(int), Signature, Method(new[] { call, Mix(k) }));
            call = [Ldarg_0, Ldarg_1, Call, link, Absorb];
        }
        return Repeated(1, _ => call, assembler);
    }

    /// <summary>The kernel makes an object of one of the classes, and calls it virtually.</summary>
    private static Func<int[], int, int> Classes(int count)
    {
        var assembler = new Assembler();
        TypeBuilder parent = assembler.Class();
        MethodInfo step = Assembler.Method(parent, "Step", Assembler.Virtual, typeof(int), [typeof(int)], Ldarg_1, Ret);
        object[] Make(int k)
        {
            TypeBuilder child = assembler.Class(parent);
            Assembler.Method(child, "Step", Assembler.Virtual, typeof(int), [typeof(int)],
                typeof(int), Ldarg_1, Stloc_0, Mix(k), Mix(-k), Ldloc_0, Ret);
            return [$"{k}", Assembler.New(child), Ret];
        }

        MethodInfo make = assembler.Static(parent, [typeof(int)], Ldarg_0, Ldc_I4, count, Rem_Un,
            Switch, string.Join(' ', Enumerable.Range(0, count)), Enumerable.Range(0, count).Select(Make));
        return Repeated(1, _ => [Ldloc_0, Call, make, Ldloc_0, Callvirt, step, Absorb], assembler);
    }

    /// <summary>A closure with that many fields, from each of which the code reads a number.</summary>
    private static Func<int[], int, int> Captured(int count, Type type, Func<int, object> value, object[] read)
    {
        var assembler = new Assembler();
        FieldInfo[] fields =
        [
            .. Enumerable.Range(0, count).Select(k => assembler.Main.DefineField($"{k}", type, FieldAttributes.Public)),
        ];
        Assembler.Method(assembler.Main, "Run", MethodAttributes.Public, typeof(int), Signature,
            typeof(int), Ldarg_2, Stloc_0,
            fields.Select((field, k) => new object[] { Ldarg_0, Ldfld, field, read, Absorb, Mix(k) }), Ldloc_0, Ret);
        Type loaded = assembler.Load(assembler.Main);
        object closure = Activator.CreateInstance(loaded)!;
        for (int k = 0; k < count; k++)
            loaded.GetField($"{k}")!.SetValue(closure, value(k));
        return loaded.GetMethod("Run")!.CreateDelegate<Func<int[], int, int>>(closure);
    }
}

/// <summary>Public, as the generated code uses it.</summary>
public sealed class Box(int value)
{
    internal static readonly FieldInfo Field = typeof(Box).GetField(nameof(Value))!;

    public readonly int Value = value;
}
