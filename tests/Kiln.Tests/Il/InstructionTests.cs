using System.Numerics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using static System.Reflection.Emit.OpCodes;
using static Kiln.Tests.Il.Assembler;

namespace Kiln.Tests.Il;

/// <summary>The instructions and prefixes of ECMA-335 that C# emits seldom or never.</summary>
public class InstructionTests
{
    private static readonly Type[] TwoLongs = [typeof(long), typeof(long)];

    public enum Small : byte { One = 1 }

    public enum Wide : ushort { One = 1 }

    public enum Large : long { One = 1 }

    public interface IShape
    {
        static virtual int Sides() => 0;
    }

    [Theory, EachDevice]
    public void BlocksAndPrefixesMoveTheSameBytes(Device device)
    {
        var snippets = new Snippets();
        object[] block = [typeof(byte*), Ldc_I4, 32, Localloc, Stloc_0];
        object[] At(int offset) => [Ldloc_0, Ldc_I4, offset, Add];
        snippets.Add("initblk",
            block, At(3), Ldarg_0, Conv_I4, Ldarg_1, Conv_I4, Ldc_I4_7, And, Initblk, At(0), Ldind_I8);
        snippets.Add("cpblk",
            block, At(9), Ldarga, 0, Ldarg_1, Conv_I4, Ldc_I4_7, And, Unaligned, 1, OpCodes.Volatile, Cpblk,
            At(8), Ldind_I8);
        snippets.Add("unaligned",
            block, At(1), Ldarg_0, Unaligned, 1, Stind_I8, At(3), Unaligned, 1, Ldind_I4, Conv_I8);
        snippets.Add("cpobj", Ldarga, 0, Ldarga, 1, Cpobj, typeof(short), Ldarg_0);
        snippets.Add("initobj", Ldarga, 0, Initobj, typeof(byte), Ldarg_0, Break);
        snippets.Add("sizeof", Sizeof, typeof(string), Sizeof, typeof((byte, long, short)), Mul, Conv_I8);
        // Checked arithmetic needs the address as an integer, which a GPU does not follow.
        if (device == Device.Cpu)
            snippets.Add("checked", block, At(8), Ldarg_0, Stind_I8, Ldloc_0, Ldc_I4_8, Add_Ovf_Un, Ldind_I8);
        snippets.Add("native index", Ldc_I4_3, Conv_I, Newarr, typeof(uint), Dup, Ldc_I4_1, Conv_I, Ldarg_0, Conv_I,
            Stelem_I4, Ldarg_1, Conv_I, Ldelem_I4, Conv_I8);
        snippets.MatchClr(device, 0, 1, -2, 0x0102030405060708, (1L << 32) + 1);
    }

    [Theory, EachDevice]
    public void AVolatileAccessMayBeUnaligned(Device device)
    {
        object[] cell = [Ldarg_0, Ldarg_1, Ldc_I4, 11, Mul, Ldelema, typeof(byte)];
        var increment = new Assembler().Load<Action<byte[], int>>(
            cell, cell, Unaligned, 1, OpCodes.Volatile, Ldind_I8, Ldc_I8, 0x0101010101010101, Add,
            OpCodes.Volatile, Unaligned, 1, Stind_I8, Ret);
        device.MatchesClr(run =>
        {
            byte[] bytes = Bytes(11 * Few, 1);
            run.For(Few, i => increment(bytes, i));
            return bytes;
        });
    }

    [Theory, EachDevice]
    public void ControlLeavesByEveryWay(Device device)
    {
        var snippets = new Snippets();
        MethodInfo divide = snippets.Assembler.Static(typeof(long), TwoLongs, Ldarg_0, Ldarg_1, Div, Ret);
        object[] Note(int digit) => [Ldloc_0, Ldc_I8, 10L, Mul, Ldc_I8, (long)digit, Add, Stloc_0];
        object[] mayThrow = [Ldarg_0, Ldarg_1, Call, divide, Pop];
        snippets.Add("tail", Ldarg_1, Ldarg_0, Tailcall, Call, divide);
        snippets.Add("jmp", Ldarg_0, Ldarg_1, Call,
            snippets.Assembler.Static(typeof(long), TwoLongs, Ldarg_0, Neg, Starg, 0, Jmp, divide));
        snippets.Add("fault",
            typeof(long), Try, Try, Try, mayThrow, Fault, Note(1), End, Note(2), Finally, Note(3), End,
            Catch<object>(), Pop, Note(4), End, Ldloc_0);
        snippets.Add("leave past a fault",
            typeof(long), Try, Try, Ldarg_0, Brtrue, "stay", Leave, "out", "stay", mayThrow,
            Fault, Note(1), End, Note(2), Finally, Note(3), End, Note(4), "out", Ldloc_0);
        snippets.Add("leave empties the stack", Ldarg_0, Ldarg_1, Leave, "out", "out", Ldarg_1);
        snippets.Add("leave into a loop", typeof(long), "again", Note(1), Try, Ldloc_0, Ldc_I8, 999L, Bgt, "done",
            Leave, "again", "done", Finally, Note(2), End, Ldloc_0);
        snippets.Add("a stack round a loop", Ldarg_0, Ldc_I8, 3L, "again", Starg, 0, Ldarg_1, Add, Ldarg_0, Ldc_I8, 1L,
            Sub, Dup, Brtrue, "again", Pop);
        snippets.MatchClr(device, 0, 1, -1, 7, long.MinValue);
    }

    [Theory, EachDevice]
    public void OnlyAnEnumsOwnUnderlyingTypeUnboxesIt(Device device)
    {
        var snippets = new Snippets();
        (Type, Type)[] pairs =
        [
            (typeof(Small), typeof(byte)), (typeof(Small), typeof(bool)), (typeof(Small), typeof(sbyte)),
            (typeof(Wide), typeof(char)), (typeof(Large), typeof(nint)), (typeof(Wide), typeof(ushort)),
        ];
        foreach ((Type boxed, Type wanted) in pairs.SelectMany(pair => new[] { pair, (pair.Item2, pair.Item1) }))
        {
            OpCode narrow = boxed == typeof(Large) ? Nop : boxed == typeof(nint) ? Conv_I : Conv_I4;
            snippets.Add($"{boxed} as {wanted}", Ldarg_0, narrow, Box, boxed, Unbox_Any, wanted, Conv_I8);
        }
        MethodInfo orDefault = typeof(byte?).GetMethod("GetValueOrDefault", [])!;
        foreach (Type boxed in new[] { typeof(byte), typeof(Small) })
        {
            snippets.Add($"{boxed} as byte?",
                Ldnull, Ldarg_1, Brfalse, "unbox", Pop, Ldarg_0, Conv_I4, Box, boxed, "unbox",
                Unbox, typeof(byte?), Call, orDefault, Conv_I8);
        }
        snippets.Add("a box is written in place",
            Ldarg_0, Box, typeof(long), Dup, Unbox, typeof(long), Ldarg_1, Stind_I8,
            Unbox_Any, typeof(long));
        snippets.MatchClr(device, 0, 1);
    }

    [Theory, EachDevice]
    public void AnElementsAddressNeedsTheExactArrayUnlessItIsReadOnly(Device device)
    {
        var snippets = new Snippets();
        object[] exists = [Ldind_Ref, Ldnull, Ceq, Conv_I8];
        MethodInfo address = typeof(object[,]).GetMethod("Address")!;
        foreach (Type element in new[] { typeof(object), typeof(string) })
        {
            object[] vector = [Ldc_I4_1, Newarr, element, Ldarg_0, Conv_I4];
            object[] grid =
                [Ldc_I4_1, Dup, Newobj, element.MakeArrayType(2).GetConstructors()[0], Ldarg_0, Conv_I4, Dup];
            snippets.Add($"ldelema {element}", vector, Ldelema, typeof(object), exists);
            snippets.Add($"readonly {element}", vector, Readonly, Ldelema, typeof(object), exists);
            snippets.Add($"stelem {element}", vector, Ldarg_1, Box, typeof(long), Stelem, typeof(object), Ldarg_1);
            snippets.Add($"Address {element}", grid, Call, address, exists);
            snippets.Add($"readonly Address {element}", grid, Readonly, Call, address, exists);
        }
        snippets.MatchClr(device, 0, 1);
    }

    [Theory, EachDevice]
    public void CallsReachWhatTheRuntimeWould(Device device)
    {
        var snippets = new Snippets();
        Assembler assembler = snippets.Assembler;
        TypeBuilder pair = assembler.Class(typeof(ValueType));
        FieldInfo value = pair.DefineField("Value", typeof(long), FieldAttributes.Public);
        MethodInfo repoint = Method(pair, "Repoint", MethodAttributes.Public, typeof(long), [pair.MakeByRefType()],
            Ldarg_1, Starg, 0, Ldarg_0, Ldfld, value, Ret);
        snippets.Add("starg on this",
            pair, pair, Ldloca, 1, Ldarg_0, Stfld, value, Ldloca, 0, Ldloca, 1, Call, repoint);

        TypeBuilder parent = assembler.Class(), child = assembler.Class(parent);
        MethodInfo slot = Method(parent, "Slot", Virtual, typeof(long), [], Ldc_I8, 1L, Ret);
        child.DefineMethodOverride(
            Method(child, "Renamed", Virtual | MethodAttributes.NewSlot, typeof(long), [], Ldc_I8, 2L, Ret), slot);
        object[] makeParent = New(parent), makeChild = New(child);
        snippets.Add("an override by another name", makeChild, Callvirt, slot);
        snippets.Add("a class that changes round a loop",
            Ldarg_0, Box, typeof(long), "again", Ldarg_1, Brfalse, "end", Pop,
            makeParent, Ldc_I8, 0L, Starg, 1, Br, "again", "end", Isinst, typeof(long), Ldnull, Ceq, Conv_I8);
        snippets.Add("call on null", Ldnull, Call, slot);
        snippets.Add("a delegate on null", Ldnull, Ldarg_0, Brfalse, "make", Pop, makeParent, "make", Ldftn, slot,
            Newobj, typeof(Func<long>).GetConstructors()[0], Callvirt, typeof(Func<long>).GetMethod("Invoke")!);
        snippets.Add("constrained on a Nullable", typeof(long?), Ldarg_0, Brfalse, "ask", Ldarg_0,
            Newobj, typeof(long?).GetConstructors()[0], Stloc_0, "ask", Ldloca, 0, Constrained, typeof(long?),
            Callvirt, typeof(object).GetMethod("GetType")!, Ldtoken, typeof(long),
            Call, typeof(Type).GetMethod("GetTypeFromHandle")!, Call, typeof(Type).GetMethod("op_Equality")!, Conv_I8);
        snippets.MatchClr(device, 0, 5);
    }

    [Theory, EachDevice]
    public void ADelegateOfAStaticVirtualMethodReachesTheOverride(Device device)
    {
        static Func<int> SidesOf<T>() where T : IShape => T.Sides;
        static Func<T, T> AbsOf<T>() where T : INumber<T> => T.Abs;
        device.MapsLikeClr(i => SidesOf<Square>()() + AbsOf<int>()(5 - i));
    }

    // This is how compilers for .NET Standard, and so many packages, pin a string.
    [Theory, EachDevice]
    public void APinnedStringIsAnAddressBeforeItsCharacters(Device device)
    {
        var at = new Assembler().Load<Func<string?, int, int>>(
            (Action<ILGenerator>)(il => il.DeclareLocal(typeof(string), pinned: true)), typeof(char*),
            Ldarg_0, Stloc_0, Ldloc_0, Conv_U, Stloc_1, Ldloc_1, Brtrue, "read", Ldc_I4_M1, Ret,
            "read", Ldloc_1, Call, typeof(RuntimeHelpers).GetMethod("get_OffsetToStringData")!, Add,
            Ldarg_1, Ldc_I4_2, Mul, Add, Ldind_U2, Ret);
        string?[] texts = ["pinned", null, "another"];
        device.MapsLikeClr(i => at(texts[i % 3], i % 5));
    }

    [Theory, EachDevice]
    public void AnyObjectCanBeThrown(Device device)
    {
        var raise = new Assembler().Load<Action<object>>(Ldarg_0, Throw);
        object[] things = ["no exception"];
        var thrown = device.ThrowsLikeClr<RuntimeWrappedException>(run => run.For(1, i => raise(things[i])));
        Assert.Same(things[0], thrown.WrappedException);
    }

    [Theory, EachDevice]
    public void FunctionPointersAndTypedReferencesAreRefused(Device device)
    {
        var assembler = new Assembler();
        MethodInfo target = assembler.Static(null, [], Ret);
        Action<ILGenerator> calli = il => il.EmitCalli(Calli, CallingConventions.Standard, typeof(void), [], null);
        var indirect = assembler.Load<Action<int>>(Ldftn, target, calli, Ret);
        var typed =
            new Assembler().Load<Action<int>>(Ldarga, 0, Mkrefany, typeof(int), Refanyval, typeof(int), Pop, Ret);
        Assert.Contains("function pointer",
            Assert.Throws<KernelCompileException>(() => device.For(1, indirect)).Message);
        Assert.Contains("typed reference", Assert.Throws<KernelCompileException>(() => device.For(1, typed)).Message);
    }

    private struct Square : IShape
    {
        public static int Sides() => 4;
    }
}
