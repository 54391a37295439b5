using System.Reflection;
using Kiln.Tests.Il;
using static System.Reflection.Emit.OpCodes;

namespace Kiln.Tests.Refusals;

/// <summary>The limits of docs/limits.md, from both sides.</summary>
public class LimitTests
{
    [Theory, EachDevice]
    public void CallsNestAlmostAThousandDeepFromASmallStack(Device device)
    {
        Func<int, int> chain = Chain(990);
        var results = new int[Few];
        Exception? failure = null;
        var thread = new Thread(
            () => failure = Record.Exception(() => device.For(Few, i => results[i] = chain(i + 1))), 512 * 1024);
        thread.Start();
        thread.Join();
        Assert.Null(failure);
        Assert.Equal(Make(Few, i => 1000 / (i + 1) + 990), results);
    }

    [Theory, EachDevice]
    public void AnExceptionIsCaughtManyCallsAway(Device device)
    {
        Func<int, int> chain = Chain(120);
        device.MapsLikeClr(i =>
        {
            try
            {
                return chain(i % 3);
            }
            catch (DivideByZeroException)
            {
                return -1;
            }
        });
    }

    [Theory, EachDevice]
    public void DeeperCallsAreRefusedWithBothEndsOfTheChain(Device device)
    {
        (Func<int, int> chain, int[] results) = (Chain(1010), new int[N]);
        string message = device.Refuses(i => results[i] = chain(i));
        Assert.Contains("more than 1,000 deep", message);
        Assert.InRange(message.Count('\n'), 20, 30);
    }

    [Theory, EachDevice]
    public void OneMethodPastAMillionInstructionsIsRefused(Device device)
    {
        var huge = new Assembler().Load<Action<int>>(
            (Action<System.Reflection.Emit.ILGenerator>)(il =>
            {
                for (int k = 0; k < 1_000_000; k++)
                    il.Emit(Nop);
            }), Ret);
        Assert.Contains("1,000,000 IL instructions", device.Refuses(i => huge(i)));
    }

    [Theory, EachDevice]
    public void GenericArgumentsNestTwentyDeep(Device device) =>
        device.MapsLikeClr(i => TenAround<One<One<One<One<One<One<One<One<One<One<Last>>>>>>>>>>>(i));

    [Theory, EachDevice]
    public void TypesThatGrowWithoutEndAreRefused(Device device)
    {
        static int Branching<T>(int n) => n == 0 ? 1 : Branching<T[]>(n - 1) + Branching<List<T>>(n - 1);
        static int Doubling<T>(int n) => n == 0 ? 1 : 1 + Doubling<Func<T, T>>(n - 1);
        var results = new int[N];
        Assert.Contains("more than 64 deep", Assert.Throws<KernelCompileException>(
            () => device.For(N, i => results[i] = Branching<int>(i))).Message);
        Assert.Contains("more than 10,000 types", Assert.Throws<KernelCompileException>(
            () => device.For(N, i => results[i] = Doubling<int>(i))).Message);
    }

    /// <summary>That many methods, each of which adds 1 to what the next gives, before one that divides.</summary>
    private static Func<int, int> Chain(int length)
    {
        var assembler = new Assembler();
        MethodInfo next = assembler.Static(typeof(int), [typeof(int)], Ldc_I4, 1000, Ldarg_0, Div, Ret);
        for (int k = 1; k < length; k++)
            next = assembler.Static(typeof(int), [typeof(int)], Ldarg_0, Call, next, Ldc_I4_1, Add, Ret);
        return assembler.Load<Func<int, int>>(Ldarg_0, Call, next, Ldc_I4_1, Add, Ret);
    }

    private static int TenAround<T>(int start) where T : ILayer =>
        One<One<One<One<One<One<One<One<One<One<T>>>>>>>>>>.Count(start);

    private interface ILayer
    {
        static abstract int Count(int start);
    }

    private struct Last : ILayer
    {
        public static int Count(int start) => start;
    }

    private struct One<T> : ILayer where T : ILayer
    {
        public static int Count(int start) => T.Count(start) + 1;
    }
}
