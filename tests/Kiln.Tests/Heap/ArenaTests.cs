namespace Kiln.Tests.Heap;

/// <summary>The memory of objects that kernels make.</summary>
public sealed class ArenaTests
{
    [Theory, EachDevice]
    public void AMadeListOfAnyLengthComesBack(Device device)
    {
        const int Length = 100_000;
        var heads = new Node?[1];
        device.For(1, i =>
        {
            for (int value = 0; value < Length; value++)
                heads[i] = new Node(value) { Next = heads[i] };
        });
        int expected = Length;
        for (Node? node = heads[0]; node != null; node = node.Next)
            Assert.Equal(--expected, node.Value);
        Assert.Equal(0, expected);
    }

    [Theory, EachDevice]
    public void FewWorkersRunEveryItemOfEveryShapeOnce(Device device)
    {
        Device small = device.With(new KernelOptions { HeapLimit = 100_000 });
        var cells = new int[7 * 5 * 3];
        small.For(7, 5, 3, (x, y, z) => cells[x + 7 * (y + 5 * z)] += SumOfNewArray(x + 10 * y + 100 * z));
        Assert.Equal(Make(cells.Length, i => SumOfNewArray(i % 7 + 10 * (i / 7 % 5) + 100 * (i / 35))), cells);

        var row = new int[N];
        small.For((long)N, i => row[i] += SumOfNewArray((int)i));
        Assert.Equal(Make(N, SumOfNewArray), row);

        var thrown = Assert.Throws<DivideByZeroException>(
            () => small.For(9, 8, (x, y) => row[x + 9 * y] = SumOfNewArray(x) / (x + 9 * y - 59)));
        Assert.Equal((5, 6), thrown.Data[DeviceAssertions.IndexKey]);
    }

    [Theory, InlineData(1), InlineData(4), InlineData(64)]
    public void EachLaneHasAnArenaOfItsOwn(int width)
    {
        var sums = new int[100 * N];
        Device.Cpu.With(new KernelOptions { VectorWidth = width }).For(sums.Length, i => sums[i] = SumOfNewArray(i));
        Assert.Equal(Make(sums.Length, SumOfNewArray), sums);
    }

    [Theory, EachDevice]
    public void AnExceptionAndAnObjectMayReferToEachOther(Device device)
    {
        var reports = new Report[N];
        device.For(N, i =>
        {
            Report report = reports[i] = new Report { Item = i };
            try
            {
                throw new ReportedException(report);
            }
            catch (ReportedException caught)
            {
                caught.Attempts = 2 * i;
                report.Failure = caught;
            }
        });
        Assert.All(reports, (report, i) =>
        {
            Assert.Same(report, report.Failure!.Report);
            Assert.Equal($"Item {i}", report.Failure.Message);
            Assert.Equal(2 * i, report.Failure.Attempts);
        });
    }

    [Theory, EachDevice]
    public void TheLimitBelongsToTheLaunch(Device device)
    {
        var arrays = new long[N][];
        Action<int> body = i => arrays[i] = new long[100];
        var thrown = Assert.Throws<InsufficientMemoryException>(
            () => device.With(new KernelOptions { HeapLimit = 20_000 }).For(N, body));
        Assert.Contains("KernelOptions.HeapLimit is 20000 bytes", thrown.Message);

        device.For(N, body);
        Assert.All(arrays, array => Assert.Equal(new long[100], array));
        Assert.Throws<InsufficientMemoryException>(() => device.With(new KernelOptions { HeapLimit = 0 }).For(N, body));
    }

    [Theory, EachDevice]
    public void LargeTemporariesNeedNotFitForAllItemsAtOnce(Device device)
    {
        // The arenas hold enough arrays for a warp or for the CPU's threads, but not one for every item.
        const int Length = 4096, Items = 128;
        long limit = Math.Max(96, 4 * Environment.ProcessorCount) * (Length * sizeof(long) + 64);
        var results = new long[Items];
        device.With(new KernelOptions { HeapLimit = limit, VectorWidth = 1 }).For(Items, i =>
        {
            var scratch = new long[Length + (i & 1)];
            scratch[i] = i;
            results[i] += scratch[Items - 1 - i] + scratch[i] + scratch.Length;
        });
        Assert.Equal(Make(Items, i => (long)i + Length + (i & 1)), results);
    }

    [Fact]
    public void ALimitOutOfRangeIsRejected()
    {
        Assert.Throws<ArgumentOutOfRangeException>(() => new KernelOptions { HeapLimit = -1 });
        Assert.Throws<ArgumentOutOfRangeException>(() => new KernelOptions { HeapLimit = (2L << 30) + 1 });
    }

    private static int SumOfNewArray(int seed)
    {
        var values = new int[3 + seed % 11];
        for (int i = 0; i < values.Length; i++)
            values[i * 7 % values.Length] += seed + i;
        int sum = 0;
        foreach (int value in values)
            sum = 3 * sum + value;
        return sum;
    }

    private sealed class Report
    {
        public int Item;
        public ReportedException? Failure;
    }

    private sealed class ReportedException(Report report) : Exception($"Item {report.Item}")
    {
        public int Attempts;

        public Report Report => report;
    }
}
