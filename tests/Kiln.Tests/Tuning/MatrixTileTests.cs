namespace Kiln.Tests.Tuning;

// The inputs are small whole numbers, whose sums are exact in any order.
public class MatrixTileTests
{
    private static float[] Product(int[] a, int[] b, int rows, int columns, int depth, float start = 0) =>
    [
        .. Enumerable.Range(0, rows * columns).Select(i =>
            start + Enumerable.Range(0, depth).Sum(k => a[i / columns * depth + k] * b[k * columns + i % columns])),
    ];

    [Theory, EachDevice, Memory.DebugDevice]
    public void ATileAddsProductsFromSharedMemoryAndFromLambdas(Device device)
    {
        int[] a = Ints(64 * 16, 1, -9, 10), b = Ints(16 * 32, 2, -9, 10);
        var sums = new float[64 * 32];
        device.Launch(1, 64, g =>
        {
            SharedArray<Half> left = g.Shared<Half>(64 * 24), right = g.Shared<Half>(8 + 16 * 32);
            for (int i = g.LocalIndex; i < a.Length; i += g.Size)
                left[i / 16 * 24 + i % 16] = (Half)a[i];
            for (int i = g.LocalIndex; i < b.Length; i += g.Size)
                right[8 + i] = (Half)b[i];
            g.Barrier();

            int top = g.LocalIndex / MatrixTile.Size * MatrixTile.Size;
            MatrixTile tile = default;
            tile.Update((row, column, _) => 100 * (top + row) + column);
            tile.MultiplyAdd(left, top * 24, 24, right, 8, 32);
            tile.MultiplyAdd((row, k) => (Half)(2 * a[(top + row) * 16 + k]), (k, column) => (Half)b[k * 32 + column]);
            tile.ForEach((row, column, sum) => sums[(top + row) * 32 + column] = sum);
        });
        Assert.Equal(Product(a, b, 64, 32, 16).Select((sum, i) => 3 * sum + 100 * (i / 32) + i % 32), sums);
    }

    [Theory, EachDevice, Memory.DebugDevice]
    public void BadFactorsThrow(Device device)
    {
        var sums = new float[1];
        void Multiply(int items, int start) => device.Launch(1, items, g =>
        {
            SharedArray<Half> factor = g.Shared<Half>(512);
            MatrixTile tile = default;
            tile.MultiplyAdd(factor, start, 16, factor, 0, 32);
            tile.ForEach((row, column, sum) => Atomic.Add(ref sums[0], row + column == 0 ? sum + 1 : 0));
        });

        Assert.Throws<IndexOutOfRangeException>(() => Multiply(32, 8));
        Assert.Throws<IndexOutOfRangeException>(() => Multiply(32, -8));
        Assert.Throws<ArgumentException>(() => Multiply(32, 4));
        Assert.Throws<InvalidOperationException>(() => Multiply(16, 0));
        Multiply(32, 0);
        Assert.Equal(1, sums[0]);
    }

    [Theory, EachDevice]
    public void HalfMatricesOfAnyShapeAreMultiplied(Device device)
    {
        (int, int, int)[] shapes = [(1, 1, 1), (3, 5, 0), (65, 67, 33), (70, 72, 104), (130, 264, 200)];
        foreach ((int rows, int columns, int depth) in shapes)
        {
            int[] a = Ints(rows * depth, 3, -9, 10), b = Ints(depth * columns, 4, -9, 10);
            using DeviceArray2D<Half> left = device.Upload(Array.ConvertAll(a, x => (Half)x), depth, rows);
            using DeviceArray2D<Half> right = device.Upload(Array.ConvertAll(b, x => (Half)x), columns, depth);
            using DeviceArray2D<float> result =
                device.Upload(Enumerable.Repeat(7f, rows * columns).ToArray(), columns, rows);
            left.MultiplyAdd(right, result);
            Assert.Equal(Product(a, b, rows, columns, depth, start: 7), result.ToArray());
            left.Multiply(right, result);
            Assert.Equal(Product(a, b, rows, columns, depth), result.ToArray());
        }
    }

    [Theory, EachDevice, Memory.DebugDevice]
    public void BFloat16MatricesKeepTheRangeOfFloats(Device device)
    {
        const float Scale = 1L << 50;
        int[] a = Ints(9 * 24, 5, -9, 10), b = Ints(24 * 16, 6, -9, 10);
        using DeviceArray2D<BFloat16> left = device.Upload(Array.ConvertAll(a, x => (BFloat16)(x * Scale)), 24, 9);
        using DeviceArray2D<BFloat16> right = device.Upload(Array.ConvertAll(b, x => (BFloat16)x), 16, 24);
        using DeviceArray2D<float> result = device.Allocate<float>(16, 9);
        left.Multiply(right, result);
        Assert.Equal(Product(a, b, 9, 16, 24).Select(sum => sum * Scale), result.ToArray());
        Assert.Throws<ArgumentException>(() => right.Multiply(left, result));
    }

    [Theory]
    [InlineData(0x3f80_8000u, 0x3f80)]
    [InlineData(0x3f81_8000u, 0x3f82)]
    [InlineData(0xbf80_8001u, 0xbf81)]
    [InlineData(0x7f7f_ffffu, 0x7f80)]
    [InlineData(0x7f80_0001u, 0x7fc0)]
    [InlineData(0x0000_ffffu, 0x0001)]
    public void AFloatRoundsToTheNearestBFloat16(uint bits, int expected) =>
        Assert.Equal(expected, ((BFloat16)BitConverter.UInt32BitsToSingle(bits)).Bits);
}
