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
/// .NET at its best, and the source of the expected results: Parallel.For over ranges of items, with a direct call
/// of the kernel in a plain inner loop.
/// </summary>
internal sealed class ParallelContender() : ManagedContender("Parallel.For")
{
    /// <summary>Calls <c>range(begin, end)</c> on all cores, for 16 ranges per core.</summary>
    public static void ForRanges(int count, Action<int, int> range)
    {
        int size = Math.Max(1, count / (16 * Environment.ProcessorCount));
        if (size >= 128)
            size -= size % 64; // whole vectors
        Parallel.For(0, (count + size - 1) / size, i => range(i * size, Math.Min(i * size + size, count)));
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
}
