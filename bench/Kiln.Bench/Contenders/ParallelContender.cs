using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>An ordinary array.</summary>
internal readonly struct OrdinaryArray<T>(T[] items) : IArray<T>
{
    public int Length => items.Length;

    public ref T this[int index] => ref items[index];

    public static Placement CopyOf(T[] array)
    {
        T[] copy = [.. array];
        return new(new OrdinaryArray<T>(copy), () => copy);
    }
}

/// <summary>
/// .NET at its best, and the source of the expected results: Parallel.For over ranges of items, each a plain
/// inner loop.
/// </summary>
internal sealed class ParallelContender() : ManagedContender("Parallel.For")
{
    private static Type lambdaKernel = typeof(int);

    /// <summary>Calls <c>range(begin, end)</c> on all cores, for 16 ranges per core.</summary>
    public static void ForRanges(int count, Action<int, int> range)
    {
        int size = Math.Max(1, count / (16 * Environment.ProcessorCount));
        if (size >= 128)
            size -= size % 64; // whole vectors
        Parallel.For(0, (count + size - 1) / size, i => range(i * size, Math.Min(i * size + size, count)));
    }

    public override ISession? Open(Workload workload)
    {
        if (workload.Lambda is not var (count, body))
            return base.Open(workload);

        // A new type gives each lambda a loop of its own, into which profile-guided optimisation can inline it.
        lambdaKernel = typeof(LambdaKernel<>).MakeGenericType(lambdaKernel);
        Action run = Bind((dynamic)Activator.CreateInstance(lambdaKernel, body)!, count);
        return new InPlaceSession(workload, run);
    }

    public override Placement Place<T>(T[] array) => OrdinaryArray<T>.CopyOf(array);

    protected override Action Bind<TKernel>(TKernel kernel, int count) => () => ForRanges(count, (begin, end) =>
    {
        for (int i = begin; i < end; i++)
            kernel.Run(i);
    });

    protected override Action Bind<TKernel>(TKernel kernel, int width, int height) => () =>
        ForRanges(height, (begin, end) =>
        {
            for (int y = begin; y < end; y++)
            {
                for (int x = 0; x < width; x++)
                    kernel.Run(x, y);
            }
        });

    private readonly struct LambdaKernel<TDistinct>(Action<int> body) : IPortable1D
    {
        public void Run(int i) => body(i);
    }
}
