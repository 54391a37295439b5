using System.Runtime.InteropServices;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Blocks;

/// <summary>Square matrices, whose side is the size.</summary>
internal abstract class ProductOf<T> : Row where T : unmanaged, System.Numerics.IFloatingPoint<T>
{
    public override int CheckSize => 131;

    public override int[] Sizes(bool onGpu) => onGpu ? [4096, 1024, 32] : [1024, 32];

    public override void Run(Heat heat)
    {
        int n = heat.Size;
        var random = new Random(1);
        T[] a = random.Many(n * n, Draw), b = random.Many(n * n, Draw), c = new T[n * n];
        DeviceArray2D<T> left = heat.Own(heat.Device.Upload(a, n, n)), right = heat.Own(heat.Device.Upload(b, n, n));
        DeviceArray2D<T> result = heat.Own(heat.Device.Allocate<T>(n, n));
        heat.Kiln(() => new(() => left.Multiply(right, result), () => IsProduct(result.ToArray())));
        heat.CpuPeer("OpenBLAS", () => new(OpenBlas.Product(a, b, c, n), () => IsProduct(c)));
        heat.CudaPeer("cuBLAS", "matrices", library =>
        {
            var product = heat.CudaCopy(c);
            string name = $"multiply{typeof(T).Name}";
            return new(library.Bind(name, heat.CudaCopy(a).Address, heat.CudaCopy(b).Address, product.Address, n),
                () => IsProduct(product.ToArray()));
        });

        // Small whole numbers have one sum in any order.
        static T Draw(Random random) => T.CreateChecked(random.Next(-8, 9));

        bool IsProduct(T[] product) => Enumerable.Range(0, 200).Select(_ => random.Next(n * n)).All(i =>
            product[i] == Enumerable.Range(0, n)
                .Aggregate(T.Zero, (sum, k) => sum + a[i / n * n + k] * b[k * n + i % n]));
    }
}

internal sealed class FloatMatrixProduct : ProductOf<float>;

internal sealed class DoubleMatrixProduct : ProductOf<double>;

/// <summary>A square matrix of floats, whose side is the size.</summary>
internal sealed class Transpose : Row
{
    public override int CheckSize => 67;

    public override int[] Sizes(bool onGpu) => [3162, 32];

    public override void Run(Heat heat)
    {
        int n = heat.Size;
        float[] a = new Random(1).Floats(n * n, 0, 1), b = new float[n * n];
        DeviceArray2D<float> matrix = heat.Own(heat.Device.Upload(a, n, n));
        DeviceArray2D<float> result = heat.Own(heat.Device.Allocate<float>(n, n));
        heat.Kiln(() => new(() => matrix.Transpose(result), () => IsTransposed(result.ToArray())));
        heat.CpuPeer("OpenBLAS", () => new(OpenBlas.Transposition(a, b, n), () => IsTransposed(b)));
        heat.CudaPeer("cuBLAS", "matrices", library =>
        {
            var transposed = heat.CudaCopy(b);
            return new(library.Bind("transpose", heat.CudaCopy(a).Address, transposed.Address, n),
                () => IsTransposed(transposed.ToArray()));
        });

        bool IsTransposed(float[] found) => Enumerable.Range(0, n * n).All(i => found[i] == a[i % n * n + i / n]);
    }
}

/// <summary>The size is the number of values, in rows of 0 to 32 whose columns lie near the diagonal.</summary>
internal sealed class SparseProduct : Row
{
    public override void Run(Heat heat)
    {
        var random = new Random(1);
        List<int> bounds = [0];
        while (bounds[^1] < heat.Size)
            bounds.Add(Math.Min(bounds[^1] + random.Next(33), heat.Size));
        int n = bounds.Count - 1;
        int[] starts = [.. bounds];
        int[] columns = [.. Enumerable.Range(0, heat.Size).Select(i => (i / 16 + random.Next(4000)) % n)];
        float[] values = random.Many(heat.Size, r => (float)r.Next(9)), x = random.Many(n, r => (float)r.Next(9));
        float[] y = new float[n];
        float[] expected = [.. Enumerable.Range(0, n).Select(RowSum)];

        SparseMatrix<float> matrix = heat.Own(heat.Device.UploadSparse(starts, columns, values, n));
        DeviceArray<float> vector = heat.Own(heat.Device.Upload(x)), result = heat.Own(heat.Device.Upload(y));
        heat.Kiln(() => new(() => matrix.Multiply(vector, result), () => result.ToArray().SequenceEqual(expected)));
        heat.CpuPeer("Parallel.For",
            () => new(() => Parallel.For(0, n, row => y[row] = RowSum(row)), () => y.SequenceEqual(expected)));

        float RowSum(int row)
        {
            float sum = 0;
            for (int i = starts[row]; i < starts[row + 1]; i++)
                sum += values[i] * x[columns[i]];
            return sum;
        }
    }
}

/// <summary>Debian's OpenBLAS, which uses as many threads as Kiln does.</summary>
internal static unsafe class OpenBlas
{
    private const int RowMajor = 101, AsItIs = 111, Transposed = 112;

    public static Action Product<T>(T[] a, T[] b, T[] c, int n) where T : unmanaged
    {
        nint gemm = Export(typeof(T) == typeof(float) ? "cblas_sgemm" : "cblas_dgemm");
        return () =>
        {
            fixed (T* left = a, right = b, result = c)
            {
                if (typeof(T) == typeof(float))
                    ((delegate* unmanaged<int, int, int, int, int, int, float, void*, int, void*, int, float, void*,
                        int, void>)gemm)(
                        RowMajor, AsItIs, AsItIs, n, n, n, 1, left, n, right, n, 0, result, n);
                else
                    ((delegate* unmanaged<int, int, int, int, int, int, double, void*, int, void*, int, double, void*,
                        int, void>)gemm)(
                        RowMajor, AsItIs, AsItIs, n, n, n, 1, left, n, right, n, 0, result, n);
            }
        };
    }

    public static Action Transposition(float[] a, float[] b, int n)
    {
        var copy =
            (delegate* unmanaged<int, int, int, int, float, float*, int, float*, int, void>)Export("cblas_somatcopy");
        return () =>
        {
            fixed (float* from = a, to = b)
                copy(RowMajor, Transposed, n, n, 1, from, n, to, n);
        };
    }

    private static nint Export(string name) => NativeLibrary.TryLoad("libopenblas.so.0", out nint library)
        ? NativeLibrary.GetExport(library, name)
        : throw new SkippedException("libopenblas0-pthread is not installed.");
}
