namespace Kiln.Bench.Blocks;

/// <summary>Square matrices of 16-bit floats with float sums, whose side is the size.</summary>
internal abstract class TileProductOf<T>(
    Func<float, T> narrow, Action<DeviceArray2D<T>, DeviceArray2D<T>, DeviceArray2D<float>> multiply)
    : Row where T : unmanaged
{
    public override int CheckSize => 72;

    public override int[] Sizes(bool onGpu) => onGpu ? [4096, 1024] : [1024];

    public override void Run(Heat heat)
    {
        int n = heat.Size;
        var random = new Random(1);
        // Small whole numbers have one sum in any order.
        static int Whole(byte drawn) => drawn - 128 >> 3;
        T[] numbers = [.. Enumerable.Range(0, 256).Select(drawn => narrow(Whole((byte)drawn)))];
        byte[] first = new byte[n * n], second = new byte[n * n];
        random.NextBytes(first);
        random.NextBytes(second);
        T[] a = Array.ConvertAll(first, drawn => numbers[drawn]), b = Array.ConvertAll(second, drawn => numbers[drawn]);

        DeviceArray2D<T> left = heat.Own(heat.Device.Upload(a, n, n)), right = heat.Own(heat.Device.Upload(b, n, n));
        DeviceArray2D<float> result = heat.Own(heat.Device.Allocate<float>(n, n));
        heat.Kiln(() => new(() => multiply(left, right, result), () => IsProduct(result.ToArray())));
        heat.CudaPeer("cuBLAS", "tiles", library =>
        {
            var product = heat.CudaCopy(new float[n * n]);
            string name = $"multiply{typeof(T).Name}";
            return new(library.Bind(name, heat.CudaCopy(a).Address, heat.CudaCopy(b).Address, product.Address, n),
                () => IsProduct(product.ToArray()));
        });

        bool IsProduct(float[] product) => Enumerable.Range(0, 200).Select(_ => random.Next(n * n)).All(i =>
            product[i] == Enumerable.Range(0, n).Sum(k => Whole(first[i / n * n + k]) * Whole(second[k * n + i % n])));
    }
}

internal sealed class HalfMatrixProduct() : TileProductOf<Half>(x => (Half)x, MatrixExtensions.Multiply);

internal sealed class BFloat16MatrixProduct() : TileProductOf<BFloat16>(x => (BFloat16)x, MatrixExtensions.Multiply);
