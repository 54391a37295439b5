using System.Numerics;
using Kiln.Tests.Memory;
using static Kiln.Tests.Queries.QueryInputs;

namespace Kiln.Tests.Queries;

public class ReductionTests
{
    [Theory, EachDevice, DebugDevice]
    public void AChainSumsLikeLinq(Device device)
    {
        foreach (int size in Sizes.Prepend(0))
        {
            int[] x = Ints(size, seed: size, -1000, 1000);
            int factor = size % 7 + 2;
            Assert.Equal(
                x.Select(v => v * factor).Where(v => v % 3 != 1).Select(v => v + 1).Sum(),
                device.Query(x).Select(v => v * factor).Where(v => v % 3 != 1).Select(v => v + 1).Sum());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void FloatSumsAreAccurateAndRepeatable(Device device)
    {
        foreach (int size in Sizes)
        {
            float[] x = Floats(size, seed: size, 0, 1000);
            using DeviceArray<float> resident = device.Upload(x);
            double exact = (double)x.Sum(v => (decimal)(double)v);
            float sum = resident.Sum();
            Assert.Equal(exact, sum, exact * 1e-6);
            Assert.Equal(sum, resident.Sum());
        }
    }

    [Fact]
    public void TheTreeDoesNotDependOnTheThreads() =>
        Assert.Equal(IllConditionedSum(""), ChildProcess.Run(IllConditionedSum, "one core"));

    [Theory, EachDevice, DebugDevice]
    public void AnIntegerSumThrowsOnlyIfTheExactTotalDoesNotFit(Device device)
    {
        Check<int>();
        Check<long>();
        Check<Int128>();
        Assert.Equal(ulong.MaxValue, device.Query([ulong.MaxValue - 1, 1UL]).Sum());
        Assert.Throws<OverflowException>(() => device.Query([ulong.MaxValue, 1UL]).Sum());

        void Check<T>() where T : unmanaged, IBinaryInteger<T>, IMinMaxValue<T>
        {
            T[] balanced = Make(201, i => i < 100 ? T.MaxValue : i < 200 ? -T.MaxValue : T.MaxValue);
            Assert.Equal(T.MaxValue, device.Query(balanced).Sum());
            Assert.Equal(T.MinValue, device.Query([T.MinValue, -T.One, T.One]).Sum());
            Assert.Throws<OverflowException>(() => device.Query([.. balanced, T.One]).Sum());
            Assert.Throws<OverflowException>(() => device.Query(Make(4, _ => T.MinValue)).Sum());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AggregateKeepsTheOrder(Device device)
    {
        var seed = new Affine(3, 5);
        foreach (int size in Sizes)
        {
            Affine[] x = Affines(size);
            Assert.Equal(x.Aggregate(Affine.Compose), device.Query(x).Aggregate(Affine.Compose));
            Assert.Equal(x.Aggregate(seed, Affine.Compose), device.Query(x).Aggregate(seed, Affine.Compose));
        }
        foreach (int size in FewSizes.Prepend(0))
        {
            Affine[] x = Affines(size);
            Assert.Equal(
                x.Where(f => f.Shift > 1 << 30).Aggregate(seed, Affine.Compose),
                device.Query(x).Where(f => f.Shift > 1 << 30).Aggregate(seed, Affine.Compose));
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AggregateSeesOnlyRealElements(Device device)
    {
        foreach (int size in FewSizes)
            Assert.Equal(size, device.Range(1, size).Aggregate(
                (a, b) => a > 0 && a < b ? b : throw new ArgumentException($"{a}, {b}")));
    }

    [Theory, EachDevice, DebugDevice]
    public void AggregateBuildsTotalsOfAnotherType(Device device)
    {
        byte[] x = Bytes(1100, seed: 1);
        (int Odd, long Sum) totals = device.Query(x).Aggregate(
            (Odd: 0, Sum: 0L), (total, v) => (total.Odd + (v & 1), total.Sum + v),
            (a, b) => (a.Odd + b.Odd, a.Sum + b.Sum));
        Assert.Equal((x.Count(v => v % 2 == 1), x.Sum(v => (long)v)), totals);
    }

    [Theory, EachDevice, DebugDevice]
    public void UsersTypesAddAndCompare(Device device)
    {
        Money[] x = Array.ConvertAll(Ints(1100, seed: 2, 0, 5000), v => new Money((short)(v / 100), (byte)(v % 100)));
        Assert.Equal(x.Aggregate((a, b) => a + b), device.Query(x).Sum());
        Assert.Equal(x.Max(), device.Query(x).Max());
    }

    [Theory, EachDevice, DebugDevice]
    public void ExtremesTreatNaNAsLinqDoes(Device device)
    {
        float[] plain = Floats(300, seed: 3, -5, 5), nans = Make(40, _ => float.NaN);
        float[][] inputs = [plain, nans, [float.NaN, .. plain], [.. plain, .. nans], [float.NegativeInfinity], [7]];
        foreach (float[] x in inputs)
        {
            Assert.Equal(x.Min(), device.Query(x).Min());
            Assert.Equal(x.Max(), device.Query(x).Max());
            Assert.Equal(Enumerable.Range(0, x.Length).MinBy(i => x[i]), device.Range(x.Length).MinBy(i => x[i]));
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void MaxByGivesTheFirstOfEqualObjects(Device device)
    {
        Order[] orders = Array.ConvertAll(Ints(1100, seed: 4, 0, 50), price => new Order(price));
        Assert.Same(orders.Where(o => o.Price % 2 == 0).MaxBy(o => o.Price),
            device.Query(orders).Where(o => o.Price % 2 == 0).MaxBy(o => o.Price));
    }

    [Theory, EachDevice, DebugDevice]
    public void AveragesAreLinqs(Device device)
    {
        int[] x = Ints(1100, seed: 5);
        Assert.Equal(x.Where(v => v > 0).Average(), device.Query(x).Where(v => v > 0).Average());
        Assert.Equal(x.Average(v => v / 8f), device.Query(x).Average(v => v / 8f), 100f);
    }

    [Theory, EachDevice, DebugDevice]
    public void SearchesFindTheFirst(Device device)
    {
        foreach (int from in (int[])[0, 31, 16_383, 16_384, 16_999, 17_000])
        {
            Query<int> late = device.Range(17_000).Where(i => i >= from);
            Assert.Equal(17_000 - from, late.Count());
            Assert.Equal(from < 17_000, late.Any());
            Assert.Equal(from < 17_000 ? from : -1, late.FirstOrDefault(-1));
            Assert.Equal(from >= 100, device.Range(100).All(i => i < from));
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void EmptyQueriesBehaveAsLinqs(Device device)
    {
        foreach (Query<int> none in (Query<int>[])[device.Range(0), device.Range(40).Where(i => i < 0)])
        {
            Assert.Equal(
                (0, 0, 0L, false, 0), (none.Sum(), none.Count(), none.LongCount(), none.Any(), none.FirstOrDefault()));
            Assert.Empty(none.ToArray());
            Assert.Empty(none.Scan().ToArray());
            Action[] asks =
            [
                () => none.Min(), () => none.Average(), () => none.First(), () => none.MaxBy(i => i),
                () => none.Aggregate(Math.Max),
            ];
            foreach (Action ask in asks)
                Assert.Equal("Sequence contains no elements", Assert.Throws<InvalidOperationException>(ask).Message);
        }
        Assert.True(device.Range(0).All(i => false));
    }

    [Theory, EachDevice]
    public void AQueryMayHaveMoreElementsThanAnIntCounts(Device device)
    {
        device.RequireHardware();
        Assert.SkipUnless(
            device == Device.Cpu || device.Capabilities.IsHardwareGpu, "Too many items for a software driver.");
        const long Length = (1L << 31) + 100;
        Query<long> sparse = device.Range(Length).Where(i => (i & ((1 << 30) - 1)) == 7);
        Assert.Equal([7, (1L << 30) + 7, (1L << 31) + 7], sparse.ToArray());
        Assert.Equal(Length, device.Range(Length).LongCount());
        Assert.Throws<OverflowException>(() => device.Range(Length).Count());
        Assert.Throws<OverflowException>(() => device.Range(Length).Select((_, i) => i).Sum());
        Assert.Equal(7, device.Range(1L << 60).First(i => i >= 7));
    }

    [Theory, EachDevice]
    public void LambdasMayMakeObjects(Device device)
    {
        static int LastOfNew(int i)
        {
            var cells = new int[i % 1000 == 0 ? i / 100 + 300 : 1];
            cells[i % cells.Length] = i;
            return cells[^1];
        }

        // So small a heap lets a GPU run fewer groups at once than the query has.
        Device crowded = device.With(new KernelOptions { HeapLimit = 8 << 20 });
        Assert.Equal(Enumerable.Range(0, 9000).Sum(LastOfNew), crowded.Range(9000).Sum(LastOfNew));
    }

    [Theory, EachDevice, DebugDevice]
    public void DecimalsAreSummed(Device device)
    {
        decimal[] x = Make(700, i => i / 8m);
        Assert.Equal(x.Sum(), device.Query(x).Sum());
    }

    [Theory, EachDevice]
    public void ThreadsShareQueries(Device device)
    {
        Query<int> squares = device.Range(1000).Select(i => i * i);
        Parallel.For(0, 16,
            count => Assert.Equal(Enumerable.Range(0, 50 * count).Sum(i => i * i), squares.Take(50 * count).Sum()));
    }

    private static string IllConditionedSum(string cores)
    {
        using var process = System.Diagnostics.Process.GetCurrentProcess();
        if (cores == "one core" && OperatingSystem.IsLinux())
            process.ProcessorAffinity &= -process.ProcessorAffinity;
        double[] x = Array.ConvertAll(Doubles(300_000, seed: 6, -20, 20), Math.Sinh);
        return $"{Device.Cpu.Query(x).Sum():R} {Device.Cpu.Query(x).Scan().ToArray()[^1]:R}";
    }

    private sealed record Order(int Price);

    /// <summary>Only the whole units count in a comparison.</summary>
    private readonly record struct Money(short Units, byte Cents)
        : IAdditionOperators<Money, Money, Money>, IAdditiveIdentity<Money, Money>, IComparable<Money>
    {
        public static Money AdditiveIdentity => default;

        public static Money operator +(Money a, Money b) =>
            new((short)(a.Units + b.Units + (a.Cents + b.Cents) / 100), (byte)((a.Cents + b.Cents) % 100));

        public int CompareTo(Money other) => Units - other.Units;
    }
}
