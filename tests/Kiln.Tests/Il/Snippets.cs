using System.Reflection.Emit;
using static System.Reflection.Emit.OpCodes;

namespace Kiln.Tests.Il;

/// <summary>Small methods of IL from two longs to a long, which share one kernel.</summary>
internal sealed class Snippets
{
    private readonly List<(string Name, MethodBuilder Method)> methods = [];

    public Assembler Assembler { get; } = new();

    /// <summary>Adds a method whose code leaves its result on the stack.</summary>
    public void Add(string name, params object[] code) =>
        methods.Add((name, Assembler.Static(typeof(long), [typeof(long), typeof(long)], code, Ret)));

    /// <summary>Each gives the CLR's result or exception for every pair of the values.</summary>
    public void MatchClr(Device device, params long[] values)
    {
        var call = Assembler.Load<Func<int, long, long, long>>(
            Ldarg_0, Switch, string.Join(' ', methods.Select(each => each.Method.Name)),
            methods.Select(each => new object[] { each.Method.Name, Ldarg_1, Ldarg_2, Call, each.Method, Ret }));
        (long[] a, long[] b) = Pairs(values);
        var actual = new (long, Thrown)[methods.Count * a.Length];
        device.For(a.Length, methods.Count, (x, y) => actual[y * a.Length + x] = Attempt(call, y, a[x], b[x]));

        string[] differences =
        [
            .. from y in Enumerable.Range(0, methods.Count)
               from wrong in Enumerable.Range(0, a.Length)
                   .Select(x => (x, Expected: Attempt(call, y, a[x], b[x]), Actual: actual[y * a.Length + x]))
                   .Where(each => each.Expected != each.Actual).Take(1)
               select $"{methods[y].Name} of {a[wrong.x]}, {b[wrong.x]}: {wrong.Actual}, not {wrong.Expected}",
        ];
        Assert.True(differences.Length == 0, string.Join('\n', differences));
    }

    private static (long, Thrown) Attempt(Func<int, long, long, long> call, int which, long a, long b)
    {
        try
        {
            return (call(which, a, b), Thrown.Nothing);
        }
        catch (OverflowException)
        {
            return (0, Thrown.Overflow);
        }
        catch (DivideByZeroException)
        {
            return (0, Thrown.DivideByZero);
        }
        catch (InvalidCastException)
        {
            return (0, Thrown.InvalidCast);
        }
        catch (ArrayTypeMismatchException)
        {
            return (0, Thrown.ArrayTypeMismatch);
        }
        catch (IndexOutOfRangeException)
        {
            return (0, Thrown.Index);
        }
        catch (NullReferenceException)
        {
            return (0, Thrown.Null);
        }
        catch (ArgumentException)
        {
            return (0, Thrown.Argument);
        }
    }

    private enum Thrown { Nothing, Overflow, DivideByZero, InvalidCast, ArrayTypeMismatch, Index, Null, Argument }
}
