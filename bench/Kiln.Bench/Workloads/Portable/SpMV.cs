namespace Kiln.Bench.Workloads;

/// <summary>Sparse matrix (CSR) times vector, with uneven rows and irregular gathers.</summary>
internal static class SpMV
{
    public static Workload Create(Size size)
    {
        int rows = size == Size.Full ? 2_500_000 : 2000;
        var random = new Random(12);

        // Most rows are short; one in sixteen is long.
        var rowStart = new int[rows + 1];
        for (int row = 0; row < rows; row++)
            rowStart[row + 1] = rowStart[row] + (random.Next(16) == 0 ? random.Next(32, 64) : random.Next(4, 20));

        // Most entries lie near the diagonal; one in four is anywhere.
        var columns = new int[rowStart[rows]];
        for (int row = 0; row < rows; row++)
        {
            Span<int> entries = columns.AsSpan(rowStart[row]..rowStart[row + 1]);
            foreach (ref int column in entries)
                column = random.Next(4) == 0 ? random.Next(rows) : (row + rows + random.Next(-2000, 2000)) % rows;
            entries.Sort();
        }

        float[] values = random.Floats(columns.Length, -1, 1), vector = random.Floats(rows, -1, 1);
        var product = new float[rows];
        var arguments = new { rows, rowStart, columns, values, vector, product };
        return new(new Launch(typeof(Kernel<,>), rows, arguments), product);
    }

    internal struct Kernel<TInts, TFloats>(
        TInts rowStart, TInts columns, TFloats values, TFloats vector, TFloats product) : IPortable1D
        where TInts : struct, IArray<int>
        where TFloats : struct, IArray<float>
    {
        public void Run(int row)
        {
            float sum = 0;
            for (int j = rowStart[row]; j < rowStart[row + 1]; j++)
                sum += values[j] * vector[columns[j]];
            product[row] = sum;
        }
    }
}
