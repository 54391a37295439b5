namespace Kiln.Bench.Workloads;

/// <summary>One computation, 16 steps of the logistic map, behind five degrees of abstraction.</summary>
internal static class Abstraction
{
    private const int Steps = 16;
    private static readonly float Rate = 3.7f;

    private interface IMap
    {
        float Next(float x);
    }

    public static Workload Inline(int count)
    {
        var (starts, ends, rate) = (Starts(count), new float[count], Rate);
        return new(count, i =>
        {
            float x = starts[i];
            for (int step = 0; step < Steps; step++)
                x = rate * x * (1 - x);
            ends[i] = x;
        }, ends);
    }

    public static Workload GenericStruct(int count) => Through(new Logistic(Rate), count);

    public static Workload CapturedLambda(int count)
    {
        var (starts, ends, rate) = (Starts(count), new float[count], Rate);
        Func<float, float> next = x => rate * x * (1 - x);
        return new(count, i =>
        {
            float x = starts[i];
            for (int step = 0; step < Steps; step++)
                x = next(x);
            ends[i] = x;
        }, ends);
    }

    public static Workload OneClass(int count) => Through<IMap>(new LogisticMap(Rate), count);

    /// <summary>Each item follows one of four maps of about the same cost, chosen at random.</summary>
    public static Workload FourClasses(int count)
    {
        IMap[] maps = [new LogisticMap(Rate), new TentMap(1.9f), new CubicMap(2.5f), new QuadraticMap(1.4f)];
        byte[] choices = new Random(34).Many(count, r => (byte)r.Next(maps.Length));
        var (starts, ends) = (Starts(count), new float[count]);
        return new(count, i => ends[i] = Iterate(maps[choices[i]], starts[i]), ends);
    }

    private static float[] Starts(int count) => new Random(33).Floats(count, 0, 1);

    private static Workload Through<TMap>(TMap map, int count) where TMap : IMap
    {
        var (starts, ends) = (Starts(count), new float[count]);
        return new(count, i => ends[i] = Iterate(map, starts[i]), ends);
    }

    private static float Iterate<TMap>(TMap map, float x) where TMap : IMap
    {
        for (int step = 0; step < Steps; step++)
            x = map.Next(x);
        return x;
    }

    private readonly struct Logistic(float rate) : IMap
    {
        public float Next(float x) => rate * x * (1 - x);
    }

    private sealed class LogisticMap(float rate) : IMap
    {
        public float Next(float x) => rate * x * (1 - x);
    }

    private sealed class TentMap(float slope) : IMap
    {
        public float Next(float x) => slope * (0.5f - MathF.Abs(x - 0.5f));
    }

    private sealed class CubicMap(float rate) : IMap
    {
        public float Next(float x) => rate * x * (1 - x * x);
    }

    private sealed class QuadraticMap(float rate) : IMap
    {
        public float Next(float x) => 1 - rate * x * x;
    }
}
