using System.Numerics;
using Kiln;

/// <summary>
/// The same three passes without a device. .NET keeps each pixel in one SIMD register.
/// </summary>
internal sealed class ParallelBlur(Rgba8Srgb[] source, int width, int height, float[] weights)
{
    private readonly Vector4[] linear = new Vector4[source.Length], across = new Vector4[source.Length];

    public Rgba8Srgb[] Result { get; } = new Rgba8Srgb[source.Length];

    public void Run()
    {
        Parallel.For(0, height, y =>
        {
            for (int i = y * width; i < (y + 1) * width; i++)
                linear[i] = Program.Premultiply(source[i].ToVector4());
        });
        Parallel.For(0, height, y =>
        {
            for (int x = 0; x < width; x++)
                across[y * width + x] = Sum(linear.AsSpan(y * width), weights, x, width, stride: 1);
        });
        Parallel.For(0, height, y =>
        {
            for (int x = 0; x < width; x++)
            {
                Vector4 sum = Sum(across.AsSpan(x), weights, y, height, stride: width);
                Result[y * width + x] = Rgba8Srgb.FromVector4(Program.Unpremultiply(sum));
            }
        });
    }

    private static Vector4 Sum(Span<Vector4> line, float[] weights, int centre, int length, int stride)
    {
        Vector4 sum = Vector4.Zero;
        for (int k = 0, first = centre - weights.Length / 2; k < weights.Length; k++)
            sum += weights[k] * line[Math.Clamp(first + k, 0, length - 1) * stride];
        return sum;
    }
}
