using System.Numerics;
using Kiln;

namespace Exported;

public readonly struct Saxpy(float a, float[] x, DeviceArray<float> y) : IKernel
{
    public void Execute(int i) => y[i] = a * x[i] + y[i];
}

public record struct Particle(byte Kind, Vector3 Position, double Mass);

public sealed class Tally
{
    public int Heavy;
}

public readonly struct Weigh(Particle[] particles, Vector3 @operator, Tally tally) : IKernel
{
    public static double Limit { get; set; }

    public void Execute(int i)
    {
        particles[i].Mass = Math.Sinh(particles[i].Kind) + Vector3.Dot(particles[i].Position, @operator);
        if (particles[i].Mass > Limit)
            Interlocked.Increment(ref tally.Heavy);
    }
}

public readonly struct Blur(float[,] source, DeviceArray2D<float> target) : IKernel2D
{
    public void Execute(int x, int y) =>
        target[x, y] = source[y, Math.Max(x - 1, 0)] + source[y, Math.Min(x + 1, source.GetLength(1) - 1)];
}
