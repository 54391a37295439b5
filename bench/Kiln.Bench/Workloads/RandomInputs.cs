using System.Numerics;

namespace Kiln.Bench.Workloads;

/// <summary>Uniformly distributed inputs.</summary>
internal static class RandomInputs
{
    public static float Between(this Random random, float low, float high) => low + (high - low) * random.NextSingle();

    public static Vector3 Between(this Random random, Vector3 low, Vector3 high) =>
        new(random.Between(low.X, high.X), random.Between(low.Y, high.Y), random.Between(low.Z, high.Z));

    public static float[] Floats(this Random random, int count, float low, float high) =>
        random.Many(count, r => r.Between(low, high));

    public static T[] Many<T>(this Random random, int count, Func<Random, T> make)
    {
        var items = new T[count];
        for (int i = 0; i < count; i++)
            items[i] = make(random);
        return items;
    }
}
