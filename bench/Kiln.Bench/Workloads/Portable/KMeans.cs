namespace Kiln.Bench.Workloads;

/// <summary>The assignment step of k-means over row-major points.</summary>
internal static class KMeans
{
    public static Workload Create(Size size)
    {
        int count = size == Size.Full ? 500_000 : 200, k = 32, dims = 8;
        var random = new Random(9);
        float[] points = random.Floats(count * dims, 0, 1), centroids = random.Floats(k * dims, 0, 1);
        var cluster = new int[count];
        return new(new Launch(typeof(Kernel<,>), count, new { count, k, dims, points, centroids, cluster }), cluster);
    }

    internal struct Kernel<TFloats, TInts>(int k, int dims, TFloats points, TFloats centroids, TInts cluster)
        : IPortable1D
        where TFloats : struct, IArray<float>
        where TInts : struct, IArray<int>
    {
        public void Run(int i)
        {
            int nearest = 0;
            float least = float.MaxValue;
            for (int c = 0; c < k; c++)
            {
                float distance = 0;
                for (int d = 0; d < dims; d++)
                {
                    float delta = points[i * dims + d] - centroids[c * dims + d];
                    distance += delta * delta;
                }
                if (distance < least)
                {
                    least = distance;
                    nearest = c;
                }
            }
            cluster[i] = nearest;
        }
    }
}
