using System.Numerics;
using ILGPU;
using ILGPU.Algorithms;
using ILGPU.Algorithms.RadixSortOperations;
using ILGPU.Runtime;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Blocks;

/// <summary>Keys to sort. Short ones differ from call to call, or a processor would learn their comparisons.</summary>
internal sealed class UnsortedKeys<T>(int length, Func<Random, T> draw) where T : unmanaged, INumber<T>
{
    private readonly T[] pool = new Random(1).Many(Math.Max(length, 100_000 / length * length), draw);
    private int start;

    public ReadOnlySpan<T> Current => pool.AsSpan(start, length);

    public ReadOnlySpan<T> Next()
    {
        start = (start + length) % pool.Length;
        return Current;
    }

    public bool AreSorted(T[] keys)
    {
        long difference = 0;
        for (int i = 0; i < keys.Length; i++)
        {
            if (i > 0 && keys[i] < keys[i - 1])
                return false;
            difference += (long)HashCode.Combine(keys[i]) - HashCode.Combine(pool[start + i]);
        }
        return difference == 0;
    }

    public bool AreSorted(T[] keys, int[] origins) =>
        AreSorted(keys) && Enumerable.Range(0, length).All(i => pool[start + origins[i]] == keys[i]);
}

internal abstract class SortOf<T, TIlgpuOrder>(Func<Random, T> draw) : Row
    where T : unmanaged, INumber<T>
    where TIlgpuOrder : struct, IRadixSortOperation<T>
{
    public override int CheckSize => 7_001;

    public override void Run(Heat heat)
    {
        var input = new UnsortedKeys<T>(heat.Size, draw);
        var host = new T[heat.Size];
        DeviceArray<T> keys = heat.Own(heat.Device.Allocate<T>(heat.Size));
        heat.Kiln(
            () => new(() => keys.Sort(), () => input.AreSorted(keys.ToArray()), () => keys.CopyFrom(input.Next())));
        heat.CpuPeer("Array.Sort",
            () => new(() => Array.Sort(host), () => input.AreSorted(host), () => input.Next().CopyTo(host)));
        heat.CudaPeer("CUB", "algorithms", library =>
        {
            var (from, to) = (heat.CudaCopy(host), heat.CudaCopy(host));
            return new(library.Bind($"sort{typeof(T).Name}", from.Address, to.Address, heat.Size),
                () => input.AreSorted(to.ToArray()), () => from.CopyFrom(input.Next()));
        });
        heat.IlgpuPeer(gpu =>
        {
            var buffer = heat.Own(gpu.Allocate1D<T>(heat.Size));
            var scratch = heat.Own(gpu.Allocate1D<int>(gpu.ComputeRadixSortTempStorageSize<T, TIlgpuOrder>(heat.Size)));
            var sort = gpu.CreateRadixSort<T, Stride1D.Dense, TIlgpuOrder>();
            return new(() => sort(gpu.DefaultStream, buffer.View, scratch.View),
                () => input.AreSorted(buffer.GetAsArray1D()), () => buffer.View.BaseView.CopyFromCPU(input.Next()));
        });
    }
}

internal sealed class SortInts() : SortOf<int, AscendingInt32>(random => (int)random.NextInt64());

internal sealed class SortFloats() : SortOf<float, AscendingFloat>(random => (float)(2 * random.NextDouble() - 1));

internal sealed class SortDoubles() : SortOf<double, AscendingDouble>(random => 2 * random.NextDouble() - 1);

/// <summary>Random ints, each with its index.</summary>
internal sealed class SortPairs : Row
{
    public override void Run(Heat heat)
    {
        var input = new UnsortedKeys<int>(heat.Size, random => (int)random.NextInt64());
        int[] indices = [.. Enumerable.Range(0, heat.Size)], hostKeys = new int[heat.Size],
            hostValues = new int[heat.Size];
        DeviceArray<int> keys = heat.Own(heat.Device.Upload(hostKeys)), values = heat.Own(heat.Device.Upload(indices));
        heat.Kiln(() => new(() => keys.Sort(values), () => input.AreSorted(keys.ToArray(), values.ToArray()), () =>
        {
            keys.CopyFrom(input.Next());
            values.CopyFrom(indices);
        }));
        heat.CpuPeer("Array.Sort", () => new(
            () => Array.Sort(hostKeys, hostValues), () => input.AreSorted(hostKeys, hostValues), () =>
            {
                input.Next().CopyTo(hostKeys);
                indices.CopyTo(hostValues, 0);
            }));
        heat.CudaPeer("CUB", "algorithms", library =>
        {
            var (from, to) = (heat.CudaCopy(hostKeys), heat.CudaCopy(hostKeys));
            var (origins, moved) = (heat.CudaCopy(indices), heat.CudaCopy(indices));
            return new(library.Bind("sortPairs", from.Address, to.Address, origins.Address, moved.Address, heat.Size),
                () => input.AreSorted(to.ToArray(), moved.ToArray()), () =>
                {
                    from.CopyFrom(input.Next());
                    origins.CopyFrom(indices);
                });
        });
        heat.IlgpuPeer(gpu =>
        {
            var (first, second) = (heat.Own(gpu.Allocate1D<int>(heat.Size)), heat.Own(gpu.Allocate1D<int>(heat.Size)));
            var scratch = heat.Own(
                gpu.Allocate1D<int>(gpu.ComputeRadixSortPairsTempStorageSize<int, int, AscendingInt32>(heat.Size)));
            var sort = gpu.CreateRadixSortPairs<int, Stride1D.Dense, int, Stride1D.Dense, AscendingInt32>();
            return new(() => sort(gpu.DefaultStream, first.View, second.View, scratch.View),
                () => input.AreSorted(first.GetAsArray1D(), second.GetAsArray1D()), () =>
                {
                    first.View.BaseView.CopyFromCPU(input.Next());
                    second.CopyFromCPU(indices);
                });
        });
    }
}

/// <summary>Random ints and a lambda that compares them.</summary>
internal sealed class SortByComparison : Row
{
    public override int CheckSize => 503;

    public override void Run(Heat heat)
    {
        var input = new UnsortedKeys<int>(heat.Size, random => (int)random.NextInt64());
        var host = new int[heat.Size];
        Comparison<int> comparison = (a, b) => a.CompareTo(b);
        DeviceArray<int> keys = heat.Own(heat.Device.Upload(host));
        heat.Kiln(() =>
            new(() => keys.Sort(comparison), () => input.AreSorted(keys.ToArray()), () => keys.CopyFrom(input.Next())));
        heat.CpuPeer("Array.Sort", () =>
            new(() => Array.Sort(host, comparison), () => input.AreSorted(host), () => input.Next().CopyTo(host)));
        heat.CudaPeer("CUB", "algorithms", library =>
        {
            var sorted = heat.CudaCopy(host);
            return new(library.Bind("mergeSort", sorted.Address, heat.Size), () => input.AreSorted(sorted.ToArray()),
                () => sorted.CopyFrom(input.Next()));
        });
    }
}
