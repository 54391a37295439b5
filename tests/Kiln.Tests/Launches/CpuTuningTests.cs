namespace Kiln.Tests.Launches;

/// <summary>Kernels and sizes for which the CPU changes how it walks the items or touches memory.</summary>
public class CpuTuningTests
{
    [Theory]
    [InlineData(1, 1, 1)]
    [InlineData(64, 4, 1)]
    [InlineData(71, 39, 3)]
    [InlineData(200, 3, 2)]
    [InlineData(5, 130, 1)]
    public void RowsThatShareTheirLoads(int width, int height, int depth) => Device.Cpu.MatchesClr(run =>
    {
        int inner = 37;
        int[] a = Make(height * inner, i => i % 13), b = Make(depth * inner * width, i => i % 17);
        var product = new int[width * height * depth];
        run.For(width, height, depth, (x, y, z) =>
        {
            int sum = y;
            for (int k = 0; k < inner; k++)
                sum += a[y * inner + k] * b[(z * inner + k) * width + x];
            product[(z * height + y) * width + x] += sum;
        });
        return product;
    });

    [Fact]
    public void RowsThatShareTheirLoadsFaultInTheRightRow() => Device.Cpu.ThrowsLikeClr<IndexOutOfRangeException>(run =>
    {
        int size = 70;
        int[] a = new int[size * size - 1], b = new int[size * size], product = new int[size * size];
        run.For(size, size, (x, y) =>
        {
            for (int k = 0; k < size; k++)
                product[y * size + x] += a[y * size + k] * b[k * size + x];
        });
    });

    [Fact]
    public void IndirectLoadsFromALargeArray() =>
        Device.Cpu.With(new KernelOptions { VectorWidth = 1 }).MatchesClr(run =>
        {
            int[] table = Make(300_000, i => i), starts = Make(N + 1, i => i * (i + 1) / 8);
            int[] columns = Make(starts[N], i => i * 7919 % table.Length), sums = new int[N];
            run.For(N, row =>
            {
                int sum = 0;
                for (int j = starts[row]; j < starts[row + 1]; j++)
                    sum += table[columns[j]];
                sums[row] = sum;
            });
            return sums;
        });

    [Theory]
    [InlineData(32 + 31)]
    [InlineData(64 + 17)]
    public void ARaggedEndRunsTwiceOnlyWhereThatChangesNothing(int count) =>
        Device.Cpu.With(new KernelOptions { VectorWidth = 32 }).MatchesClr(run =>
        {
            int[] a = Make(count + 1, i => i), b = new int[count + 1];
            foreach ((int[] from, int[] to) in ((int[], int[])[])[(a, b), (b, b)])
                run.For(count, i => to[i] = from[i] + 1);
            run.For(count, i => a[i]++);
            run.For(count, i => Interlocked.Increment(ref b[i]));
            return (a, b);
        });

    [Theory]
    [InlineData(0)]
    [InlineData(3)]
    public void AnOutputLargerThanTheCaches(int offset)
    {
        const int Count = 4_200_001;
        var output = new long[Count + 4];
        Device.Cpu.For(Count, i => output[i + offset] = i + 1L);
        for (int i = 0; i < output.Length; i++)
        {
            if (output[i] != (i < offset || i >= Count + offset ? 0 : i - offset + 1))
                Assert.Fail($"Element {i} is {output[i]}.");
        }
    }
}
