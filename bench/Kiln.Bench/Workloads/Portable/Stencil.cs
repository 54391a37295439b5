namespace Kiln.Bench.Workloads;

/// <summary>Explicit 2D heat diffusion with fixed edges; one launch per time step.</summary>
internal static class Stencil
{
    public static Workload Create(Size size)
    {
        var (width, height, steps) = size == Size.Full ? (2000, 1500, 16) : (50, 12, 4);
        float[] source = new Random(5).Floats(width * height, 0, 100);
        float[][] targets = [new float[width * height], new float[width * height]];
        var launches = new Launch[steps];
        for (int step = 0; step < steps; step++)
        {
            float[] target = targets[step % 2];
            launches[step] = new(typeof(Kernel<>), width, height, new { width, height, alpha = 0.2f, source, target });
            source = target;
        }
        return new(launches, [source]);
    }

    internal struct Kernel<TFloats>(int width, int height, float alpha, TFloats source, TFloats target) : IPortable2D
        where TFloats : struct, IArray<float>
    {
        public void Run(int x, int y)
        {
            int i = y * width + x;
            float centre = source[i];
            if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
            {
                target[i] = centre;
                return;
            }
            float around = source[i - 1] + source[i + 1] + source[i - width] + source[i + width];
            target[i] = centre + alpha * (around - 4 * centre);
        }
    }
}
