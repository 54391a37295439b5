using Kiln.Tests.Memory;

namespace Kiln.Tests.Algorithms;

public class SparseMatrixTests
{
    [Theory, EachDevice, DebugDevice]
    public void RowsOfAnyLengthsAreSummed(Device device)
    {
        int[][] patterns = Sizes.Of<int[]>(device,
            [[], [0], [1], Ints(N, 1, 0, 4), Ints(N, 2, 0, 20), [64, 65, 0, 1025], [1100, .. new int[400], 33]],
            [3, 16_384, 16_385, 100_000], Ints(20_000, 3, 0, 40));
        foreach (int[] lengths in patterns)
        {
            int total = 0;
            int[] starts = [0, .. lengths.Select(length => total += length)], columns = Ints(total, 4, 0, N);
            // Small whole numbers have one sum in any order.
            float[] values = [.. Ints(total, 5, -9, 9).Select(i => (float)i)], x = Make(N, i => i % 7f);
            using SparseMatrix<float> matrix = device.UploadSparse(starts, columns, values, N);
            using DeviceArray<float> vector = device.Upload(x), product = matrix.Multiply(vector);
            Assert.Equal(
                Make(lengths.Length,
                    row => Enumerable.Range(starts[row], lengths[row]).Sum(i => values[i] * x[columns[i]])),
                product.ToArray());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void ValuesCanChangeButNotBeTheResult(Device device)
    {
        using SparseMatrix<float> matrix = device.UploadSparse([0, 1, 2], [1, 0], [1f, 1f], width: 2);
        using DeviceArray<float> vector = device.Upload([2f, 3f]), result = device.Upload([9f, 9f]);
        matrix.Values.CopyFrom([10f, 100f]);
        Assert.Throws<ArgumentException>("result", () => matrix.Multiply(vector, matrix.Values));
        Assert.Throws<ArgumentException>("result", () => matrix.Multiply(vector, vector));
        Assert.Throws<ArgumentException>("vector", () => matrix.Multiply(vector.Slice(1), result));
        matrix.Multiply(vector, result);
        Assert.Equal([30f, 200f], result.ToArray());
        matrix.Dispose();
        Assert.Throws<ObjectDisposedException>(() => matrix.Multiply(vector, result));
    }

    [Theory]
    [InlineData(new int[0], new int[0], 1, "begin with 0")]
    [InlineData(new[] { 1, 2 }, new[] { 0, 0 }, 1, "begin with 0")]
    [InlineData(new[] { 0, 1 }, new[] { 0, 0 }, 1, "number of values, 2")]
    [InlineData(new[] { 0, 5, 2 }, new[] { 0, 0 }, 1, "Row 1 starts at 5")]
    [InlineData(new[] { 0, 2 }, new[] { 0, 3 }, 3, "Value 1 is in column 3")]
    [InlineData(new[] { 0, 2 }, new[] { -1, 0 }, 3, "Value 0 is in column -1")]
    [InlineData(new[] { 0, 1 }, new[] { 0 }, 0, "width is 0")]
    public void MalformedRowsAreRefused(int[] starts, int[] columns, int width, string words) => Assert.Contains(words,
        Assert.Throws<ArgumentException>(() =>
            Device.Debug.UploadSparse(starts, columns, new int[columns.Length], width)).Message);
}
