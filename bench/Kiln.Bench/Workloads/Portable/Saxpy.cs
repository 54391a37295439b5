using System.Numerics;

namespace Kiln.Bench.Workloads;

/// <summary>a * x + y over arrays far larger than the caches; bound by memory bandwidth.</summary>
internal static class Saxpy
{
    public static Workload Create(Size size)
    {
        int count = size == Size.Full ? 48_000_000 : 1000;
        var random = new Random(1);
        float[] x = random.Floats(count, -1, 1), y = random.Floats(count, -1, 1), result = new float[count];
        float a = 2.5f;
        return new(new Launch(typeof(Kernel<>), count, new { count, a, x, y, result }), result) { ByHand = Range };

        void Range(int i, int end)
        {
            for (; i + Vector<float>.Count <= end; i += Vector<float>.Count)
                (a * new Vector<float>(x, i) + new Vector<float>(y, i)).CopyTo(result, i);
            for (; i < end; i++)
                result[i] = a * x[i] + y[i];
        }
    }

    internal struct Kernel<TFloats>(float a, TFloats x, TFloats y, TFloats result) : IPortable1D
        where TFloats : struct, IArray<float>
    {
        public void Run(int i) => result[i] = a * x[i] + y[i];
    }
}
