using System.Numerics;

namespace Kiln.Tests.Language;

public class GenericTests
{
    private interface IOperator<T>
    {
        static abstract T Identity { get; }

        T Apply(T a, T b);
    }

    private readonly struct Product : IOperator<double>
    {
        public static double Identity => 1;

        public double Apply(double a, double b) => a * b;
    }

    private struct SaltedXor : IOperator<int>
    {
        private int _calls;

        static int IOperator<int>.Identity => -1;

        int IOperator<int>.Apply(int a, int b) => a ^ b + _calls++;
    }

    private static T Fold<T, TOperator>(T[] items, int count) where TOperator : IOperator<T>, new()
    {
        var operation = new TOperator();
        T total = TOperator.Identity;
        for (int k = 0; k < count; k++)
            total = operation.Apply(total, items[k]);
        return total;
    }

    [Theory, EachDevice]
    public void ConstrainedCallsReachTheStructItself(Device device) => device.MatchesClr(run =>
    {
        double[] factors = Doubles(20, 1, 0.5, 2);
        int[] words = Ints(20, 2);
        var o = new (double, int)[N];
        run.For(N, i => o[i] = (Fold<double, Product>(factors, i % 20), Fold<int, SaltedXor>(words, i % 17)));
        return o;
    });

    private static T Horner<T>(T x, int degree) where T : INumber<T>
    {
        T total = T.One;
        for (int k = 0; k < degree; k++)
            total = total * x + T.CreateTruncating(k);
        return T.Max(total, -total);
    }

    [Theory, EachDevice]
    public void GenericMathUsesEachTypesOperators(Device device) => device.MatchesClr(run =>
    {
        var o = new (float, long, byte)[N];
        run.For(N, i => o[i] = (Horner(i * -0.01f, i % 8), Horner((long)-i, i % 12), Horner((byte)i, 3)));
        return o;
    });

    private static int Describe<T>(T value)
    {
        if (typeof(T) == typeof(int))
            return (int)(object)value!;
        if (value is float real)
            return (int)(real * 10);
        if (typeof(T).IsValueType && value is not null)
            return -1;
        return value!.ToString()!.Length;
    }

    [Theory, EachDevice]
    public void TypeTestsSelectCodeWithoutBoxing(Device device) => device.MatchesClr(run =>
    {
        var o = new (int, int, int)[N];
        run.For(N, i => o[i] = (Describe(i), Describe(i * 0.5f), Describe((long)i)));
        return o;
    });

    private static T[] Doubled<T>(Launcher run, T[] items) where T : INumber<T>
    {
        run.For(items.Length, i => items[i] += items[i]);
        return items;
    }

    [Theory, EachDevice]
    public void EachInstantiationOfALambdaHasItsOwnKernel(Device device) => device.MatchesClr(run =>
        (Doubled(run, Ints(N, 3)), Doubled(run, Floats(N, 4, -1, 1)), Doubled(run, Bytes(N, 5))));

    private static class PerType<T>
    {
        public static int Value;
    }

    private static int[] ReadPerType<T>(Launcher run)
    {
        var o = new int[5];
        run.For(o.Length, i => o[i] = PerType<T>.Value + i);
        return o;
    }

    // The CLR runs one body of machine code for all of these.
    [Theory, EachDevice]
    public void InstantiationsOverClassesHaveTheirOwnStatics(Device device) => device.MatchesClr(run =>
    {
        (PerType<string>.Value, PerType<object>.Value, PerType<int[]>.Value) = (100, 200, 300);
        return (ReadPerType<string>(run), ReadPerType<object>(run), ReadPerType<int[]>(run));
    });

    private readonly record struct Pair<TFirst, TSecond>(TFirst First, TSecond Second)
    {
        public Pair<TSecond, TFirst> Swap() => new(Second, First);

        public Pair<Pair<TFirst, TSecond>, TThird> And<TThird>(TThird third) => new(this, third);
    }

    [Theory, EachDevice]
    public void GenericStructsNest(Device device) => device.MatchesClr(run =>
    {
        var o = new Pair<short, Pair<double, byte>>[N];
        run.For(N, i => o[i] = new Pair<byte, double>((byte)i, i / 3.0).Swap().And((short)-i).Swap());
        return o;
    });

    private static T Larger<T>(T a, T b) where T : IComparable<T>, IEquatable<T> =>
        a.Equals(b) ? default! : a.CompareTo(b) > 0 ? a : b;

    [Theory, EachDevice]
    public void PrimitivesAreCalledThroughTheirInterfaces(Device device) => device.MatchesClr(run =>
    {
        var o = new (int, double, char)[N];
        run.For(N, i => o[i] = (Larger(i, 70), Larger(i * 0.5, 9), Larger((char)i, 'a')));
        return o;
    });

    [Theory, EachDevice]
    public void DefaultComparersCompareValueTypes(Device device) => device.MatchesClr(run =>
    {
        var o = new (bool, bool, int)[N];
        run.For(N, i => o[i] = (EqualityComparer<int>.Default.Equals(i, 7),
            EqualityComparer<DayOfWeek>.Default.Equals((DayOfWeek)(i % 7), DayOfWeek.Friday),
            Comparer<float>.Default.Compare(i, 70)));
        return o;
    });
}
