using System.Numerics;

namespace Kiln.Tests.Objects;

public class RecursionTests
{
    private static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    private static int Ackermann(int m, int n) => m == 0 ? n + 1 : Ackermann(m - 1, n == 0 ? 1 : Ackermann(m, n - 1));

    [Theory, EachDevice]
    public void ItemsRecurseToDifferentDepths(Device device) =>
        device.MapsLikeClr(i => (Fibonacci(i % 9), Ackermann(i % 3, i % 4), Fibonacci(i % 2 + 3)));

    private static long Female(int n) => n == 0 ? 1 : n - (long)Male((int)Female(n - 1));

    private static float Male(int n) => n == 0 ? 0 : n - Female((int)Male(n - 1));

    [Theory, EachDevice]
    public void FunctionsCallEachOther(Device device) => device.MapsLikeClr(i => (Female(i % 6), Male(i % 5)));

    private static (int Gcd, long X, long Y) Euclid(int a, int b)
    {
        if (b == 0)
            return (a, 1, 0);
        (int gcd, long x, long y) = Euclid(b, a % b);
        return (gcd, y, x - a / b * y);
    }

    private static Vector3 Bounce(Vector3 colour, in Vector3 tint, int depth) =>
        depth == 0 ? colour : colour * 0.5f + Bounce(tint, colour * tint, depth - 1);

    [Theory, EachDevice]
    public void StructsArePassedAndReturned(Device device) =>
        device.MapsLikeClr(i => (Euclid(360, i), Bounce(new Vector3(i, 1, 2), new Vector3(0.9f), i % 5)));

    private static void CountLeaves(int depth, ref int total)
    {
        int mine = depth == 0 ? 1 : 0;
        for (int child = 0; child < depth; child++)
            CountLeaves(child, ref mine);
        total += mine;
    }

    [Theory, EachDevice]
    public void ACalleeWritesTheLocalsOfItsCallers(Device device) => device.MatchesClr(run =>
    {
        var totals = new int[Few];
        run.For(Few, i => CountLeaves(i % 6, ref totals[i]));
        return totals;
    });

    private static void MergeSort(Span<int> items)
    {
        if (items.Length < 2)
            return;
        int half = items.Length / 2;
        Span<int> left = (stackalloc int[4])[..half];
        items[..half].CopyTo(left);
        MergeSort(left);
        MergeSort(items[half..]);
        for (int from = 0, right = half, to = 0; from < half; to++)
            items[to] = right == items.Length || left[from] <= items[right] ? left[from++] : items[right++];
    }

    [Theory, EachDevice]
    public void EachCallHasItsOwnStackMemory(Device device) => device.MatchesClr(run =>
    {
        int[] rows = Ints(Few * 9, 1, 0, 100);
        run.For(Few, i => MergeSort(rows.AsSpan(9 * i, i % 10)));
        return rows;
    });

    [Theory, EachDevice]
    public void ALocalFunctionBacktracks(Device device) => device.MapsLikeClr(i =>
    {
        int size = 1 + i % 5, solutions = 0;
        void Place(int row, int columns, int rising, int falling)
        {
            solutions += row == size ? 1 : 0;
            for (int bit = 1; bit < 1 << size; bit *= 2)
            {
                if (((columns | rising | falling) & bit) == 0)
                    Place(row + 1, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
            }
        }

        Place(0, 0, 0, 0);
        return solutions;
    });

    [Theory, EachDevice]
    public void ALambdaCallsItself(Device device)
    {
        Func<int, long> factorial = null!;
        factorial = n => n < 2 ? 1 : n * factorial(n - 1);
        device.MapsLikeClr(i => factorial(i % 12));
    }

    private abstract record Expression
    {
        public abstract Expression Derive();

        public double At(double x) => this switch
        {
            Number(var value) => value,
            Sum(var a, var b) => a.At(x) + b.At(x),
            Product(var a, var b) => a.At(x) * b.At(x),
            _ => x,
        };
    }

    private sealed record Number(double Value) : Expression
    {
        public override Expression Derive() => new Number(0);
    }

    private sealed record Variable : Expression
    {
        public override Expression Derive() => new Number(1);
    }

    private sealed record Sum(Expression A, Expression B) : Expression
    {
        public override Expression Derive() => new Sum(A.Derive(), B.Derive());
    }

    private sealed record Product(Expression A, Expression B) : Expression
    {
        public override Expression Derive() => new Sum(new Product(A.Derive(), B), new Product(A, B.Derive()));
    }

    [Theory, EachDevice]
    public void TreesAreTransformedComparedAndEvaluated(Device device)
    {
        static Expression Horner(int degree) =>
            degree == 0 ? new Number(2) : new Sum(new Product(Horner(degree - 1), new Variable()), new Number(degree));

        Expression[] polynomials = Make(Few, i => Horner(i % 4));
        device.MapsLikeClr(i => (polynomials[i].Derive().At(i * 0.1), polynomials[i] == polynomials[2]));
    }

    private static int Descend(int depth, int catchAt, ref long log)
    {
        try
        {
            return depth == 0 ? throw new InvalidOperationException() : 1 + Descend(depth - 1, catchAt, ref log);
        }
        catch (InvalidOperationException)
        {
            return depth == catchAt ? 100 : throw new InvalidOperationException($"at {depth}");
        }
        finally
        {
            log = log * 10 + depth;
        }
    }

    [Theory, EachDevice]
    public void AnExceptionUnwindsSomeOfTheCalls(Device device)
    {
        device.MapsLikeClr(i =>
        {
            long log = 0;
            return (Descend(3 + i % 4, i % 3, ref log), log);
        });
        var logs = new long[Few];
        device.ThrowsLikeClr<InvalidOperationException>(run => run.For(Few, i => Descend(i % 5, i % 2, ref logs[i])));
    }

    private static long SumDownFrom(int n) => n == 0 ? 0 : SumDownFrom(n - 1) * 3 ^ n;

    [Theory, EachDevice]
    public void RecursionBeyondTheLimitNamesTheOptionThatRaisesIt(Device device)
    {
        var o = new long[3];
        int depth = 2000;
        Action<int> body = i => o[i] = SumDownFrom(depth + i);
        var thrown = Assert.Throws<InsufficientExecutionStackException>(() =>
            device.With(new KernelOptions { StackLimit = 1024 }).For(3, body));
        Assert.Contains(nameof(KernelOptions.StackLimit), thrown.Message);

        device.With(new KernelOptions { StackLimit = 128 * 1024 }).For(3, body);
        Assert.Equal(Make(3, i => SumDownFrom(depth + i)), o);
    }

    [Theory, EachDevice]
    public void UnboundedRecursionIsAnException(Device device)
    {
        var o = new long[Few];
        var thrown = Assert.Throws<InsufficientExecutionStackException>(() =>
            device.For(Few, i => o[i] = SumDownFrom(i == 20 ? -1 : i)));
        Assert.Equal(20, thrown.Data[DeviceAssertions.IndexKey]);
        device.IsUsable();
    }

    private static int CountDownFrom(long n, int steps) => n == 0 ? steps : CountDownFrom(n - 2, steps + 1);

    [Theory, EachDevice]
    public void UnboundedTailRecursionIsAnException(Device device)
    {
        var o = new int[Few];
        var thrown = Assert.Throws<InsufficientExecutionStackException>(() =>
            device.With(new KernelOptions { StackLimit = 1024 })
                .For(Few, i => o[i] = CountDownFrom(i == 20 ? 1 : i % 5 * 2, 0)));
        Assert.Equal(20, thrown.Data[DeviceAssertions.IndexKey]);
    }

    private static readonly Source NestLine = Source.Here(below: 1);
    private static int Nest<T>(int depth) => depth == 0 ? 0 : 1 + Nest<(T, T)>(depth - 1);

    [Theory, EachDevice]
    public void RecursionThroughEverLargerTypesIsRefused(Device device)
    {
        var o = new int[N];
        device.Refuses(NestLine, i => o[i] = Nest<byte>(i));
    }
}
