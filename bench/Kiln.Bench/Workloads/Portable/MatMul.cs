namespace Kiln.Bench.Workloads;

/// <summary>Naive square matrix product, one output element per item.</summary>
internal static class MatMul
{
    public static Workload Create(Size size)
    {
        int n = size == Size.Full ? 600 : 35;
        var random = new Random(8);
        float[] a = random.Floats(n * n, -1, 1), b = random.Floats(n * n, -1, 1), product = new float[n * n];
        return new(new Launch(typeof(Kernel<>), n, n, new { size = n, a, b, product }), product) { ByHand = Rows };

        // Adds up rows of b, which keeps the order of each element's sum.
        void Rows(int begin, int end)
        {
            for (int row = begin; row < end; row++)
            {
                Span<float> sums = product.AsSpan(row * n, n);
                sums.Clear();
                for (int k = 0; k < n; k++)
                    Vectors.AddScaled(sums, b.AsSpan(k * n, n), a[row * n + k]);
            }
        }
    }

    internal struct Kernel<TFloats>(int size, TFloats a, TFloats b, TFloats product) : IPortable2D
        where TFloats : struct, IArray<float>
    {
        public void Run(int column, int row)
        {
            float sum = 0;
            for (int k = 0; k < size; k++)
                sum += a[row * size + k] * b[k * size + column];
            product[row * size + column] = sum;
        }
    }
}
