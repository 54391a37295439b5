namespace Kiln.Bench.Workloads;

/// <summary>Square blur with clamped edges; the radius is known only at run time.</summary>
internal static class Convolution
{
    public static Workload Create(Size size)
    {
        var (width, height) = size == Size.Full ? (1920, 1080) : (50, 12);
        int radius = 3;
        float[] image = new Random(6).Floats(width * height, 0, 1), blurred = new float[width * height];

        var taps = Enumerable.Range(-radius, 2 * radius + 1);
        float[] bell = [.. from dy in taps from dx in taps select 1f / (1 + dx * dx + dy * dy)];
        float total = bell.Sum();
        float[] weights = Array.ConvertAll(bell, w => w / total);

        var arguments = new { width, height, radius, image, weights, blurred };
        return new(new Launch(typeof(Kernel<>), width, height, arguments), blurred);
    }

    internal struct Kernel<TFloats>(int width, int height, int radius, TFloats image, TFloats weights, TFloats blurred)
        : IPortable2D where TFloats : struct, IArray<float>
    {
        public void Run(int x, int y)
        {
            float sum = 0;
            int tap = 0;
            for (int dy = -radius; dy <= radius; dy++)
            {
                int row = Math.Clamp(y + dy, 0, height - 1) * width;
                for (int dx = -radius; dx <= radius; dx++)
                    sum += weights[tap++] * image[row + Math.Clamp(x + dx, 0, width - 1)];
            }
            blurred[y * width + x] = sum;
        }
    }
}
