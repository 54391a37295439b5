namespace Kiln.Bench.Workloads;

/// <summary>Escape-time counts; the trip count differs between neighbouring pixels.</summary>
internal static class Mandelbrot
{
    public static Workload Create(Size size)
    {
        var (width, height) = size == Size.Full ? (1280, 960) : (40, 30);
        var iterations = new int[width * height];
        var arguments = new { width, height, maxIterations = 256, step = 3.2f / width, iterations };
        return new(new Launch(typeof(Kernel<>), width, height, arguments), iterations);
    }

    internal struct Kernel<TInts>(int width, int maxIterations, float step, TInts iterations) : IPortable2D
        where TInts : struct, IArray<int>
    {
        public void Run(int x, int y)
        {
            float cr = -2.2f + x * step, ci = -1.2f + y * step;
            float zr = 0, zi = 0;
            int n = 0;
            while (n < maxIterations && zr * zr + zi * zi <= 4)
            {
                (zr, zi) = (zr * zr - zi * zi + cr, 2 * zr * zi + ci);
                n++;
            }
            iterations[y * width + x] = n;
        }
    }
}
