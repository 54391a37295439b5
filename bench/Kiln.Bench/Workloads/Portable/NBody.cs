using System.Numerics;

namespace Kiln.Bench.Workloads;

/// <summary>All-pairs softened gravitational accelerations.</summary>
internal static class NBody
{
    public static Workload Create(Size size)
    {
        int count = size == Size.Full ? 8192 : 100;
        var random = new Random(4);
        Vector3[] position = random.Many(count, r => r.Between(new Vector3(-10), new Vector3(10)));
        float[] mass = random.Floats(count, 0.5f, 2);
        var acceleration = new Vector3[count];
        var arguments = new { count, softening = 0.01f, position, mass, acceleration };
        return new(new Launch(typeof(Kernel<,>), count, arguments), acceleration);
    }

    internal struct Kernel<TVectors, TFloats>(float softening, TVectors position, TFloats mass, TVectors acceleration)
        : IPortable1D
        where TVectors : struct, IArray<Vector3>
        where TFloats : struct, IArray<float>
    {
        public void Run(int i)
        {
            Vector3 self = position[i], sum = default;
            for (int j = 0; j < position.Length; j++)
            {
                Vector3 offset = position[j] - self;
                float squared = offset.LengthSquared() + softening;
                sum += offset * (mass[j] / (squared * MathF.Sqrt(squared)));
            }
            acceleration[i] = sum;
        }
    }
}
