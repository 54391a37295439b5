using System.Numerics.Tensors;
using System.Runtime.InteropServices;
using ILGPU;
using ILGPU.Algorithms;
using ILGPU.Algorithms.ScanReduceOperations;
using ILGPU.Runtime;

namespace Kiln.Bench.Blocks;

/// <summary>A row over resident arrays. A GPU also runs a size that its cache cannot hold.</summary>
internal abstract class QueryRow : Row
{
    public override int[] Sizes(bool onGpu) => onGpu ? [60_000_000, 10_000_000, 1_000] : [10_000_000, 1_000];

    /// <summary>From 0 to below 1.</summary>
    protected static float[] Floats(int count, int lowBit = 0) =>
        Draw(count, word => (word >> lowBit & 0xFFFF) / 65536f);

    /// <summary>From 0 to 15, so that their sums fit.</summary>
    protected static int[] Ints(int count) => Draw(count, word => (int)(word & 15));

    /// <summary>Peers add in floats, and some in one long chain.</summary>
    protected static bool IsNear(float sum, double exact, double tolerance = 1e-3) =>
        Math.Abs(sum - exact) <= exact * tolerance;

    /// <summary>A place on the host for a <see cref="CudaLibrary"/> function's result.</summary>
    protected static T[] Pinned<T>(out nint address) where T : unmanaged
    {
        T[] result = GC.AllocateArray<T>(1, pinned: true);
        address = Marshal.UnsafeAddrOfPinnedArrayElement(result, 0);
        return result;
    }

    /// <summary>Enters Kiln, CUB's <paramref name="function"/> and ILGPU, which must store terms to sum them.</summary>
    protected static void Sum(
        Heat heat, double exact, Func<float> kiln, string function, float[][] inputs,
        Action<Index1D, ArrayView<float>, ArrayView<float>, ArrayView<float>>? ilgpuTerm)
    {
        float sum = 0;
        heat.Kiln(() => new(() => sum = kiln(), () => IsNear(sum, exact, tolerance: 1e-6)));
        heat.CudaPeer("CUB", "queries", library =>
        {
            float[] total = Pinned<float>(out nint address);
            Action work =
                library.Bind(function, [.. inputs.Select(input => heat.CudaCopy(input).Address), heat.Size, address]);
            return new(work, () => IsNear(total[0], exact));
        });
        heat.IlgpuPeer(accelerator =>
        {
            ArrayView<float>[] views =
                Array.ConvertAll(inputs, input => (ArrayView<float>)heat.Own(accelerator.Allocate1D(input)).View);
            ArrayView<float> terms =
                ilgpuTerm is null ? views[0] : heat.Own(accelerator.Allocate1D<float>(heat.Size)).View;
            ArrayView<float> total = heat.Own(accelerator.Allocate1D<float>(1)).View;
            var storeTerms = ilgpuTerm is null ? null : accelerator.LoadAutoGroupedStreamKernel(ilgpuTerm);
            var reduce = accelerator.CreateReduction<float, Stride1D.Dense, AddFloat>();
            return new(
                () =>
                {
                    storeTerms?.Invoke(heat.Size, views[0], views[^1], terms);
                    reduce(accelerator.DefaultStream, terms, total);
                    total.CopyToCPU(ref sum, 1);
                },
                () => IsNear(sum, exact));
        });
    }

    protected static Action IlgpuScan(Heat heat, Accelerator accelerator, ArrayView<int> input, ArrayView<int> output)
    {
        var scan = accelerator.CreateScan<int, Stride1D.Dense, Stride1D.Dense, AddInt32>(ScanKind.Inclusive);
        ArrayView<int> scratch =
            heat.Own(accelerator.Allocate1D<int>(accelerator.ComputeScanTempStorageSize<int>(heat.Size))).View;
        return () => scan(accelerator.DefaultStream, input, output, scratch);
    }

    private static T[] Draw<T>(int count, Func<uint, T> convert)
    {
        const int Chunk = 1 << 20;
        T[] values = GC.AllocateUninitializedArray<T>(count);
        Parallel.For(0, (count + Chunk - 1) / Chunk, chunk =>
        {
            var random = new Random(chunk);
            foreach (ref T value in values.AsSpan(chunk * Chunk, Math.Min(Chunk, count - chunk * Chunk)))
                value = convert((uint)random.Next());
        });
        return values;
    }
}

/// <summary>
/// The bandwidth against which the other rows can be read: each element is read once and written once.
/// </summary>
internal sealed class FloatCopy : QueryRow
{
    public override void Run(Heat heat)
    {
        float[] x = Floats(heat.Size), y = new float[heat.Size];
        DeviceArray<float> source = heat.Own(heat.Device.Upload(x)),
            copy = heat.Own(heat.Device.Allocate<float>(x.Length));
        Action<int> body = i => copy[i] = source[i];
        heat.Kiln(() => new(() => heat.Device.For(x.Length, body), () => copy.ToArray().SequenceEqual(x)));
        heat.CpuPeer("Array.Copy", () => new(() => x.CopyTo(y, 0), () => y.SequenceEqual(x)));
    }
}

internal sealed class FloatSum : QueryRow
{
    public override void Run(Heat heat)
    {
        float[] x = Floats(heat.Size);
        DeviceArray<float> resident = heat.Own(heat.Device.Upload(x));
        double exact = x.AsParallel().Sum(v => (double)v);
        Sum(heat, exact, resident.Sum, "floatSum", [x], ilgpuTerm: null);
        float sum = 0;
        heat.CpuPeer("Tensors", () => new(() => sum = TensorPrimitives.Sum(x), () => IsNear(sum, exact)));
    }
}

internal sealed class Dot : QueryRow
{
    public override void Run(Heat heat)
    {
        float[] x = Floats(heat.Size), y = Floats(heat.Size, lowBit: 15);
        DeviceArray<float> left = heat.Own(heat.Device.Upload(x)), right = heat.Own(heat.Device.Upload(y));
        double exact = ParallelEnumerable.Range(0, x.Length).Sum(i => (double)(x[i] * y[i]));
        Sum(heat, exact, () => left.Zip(right, (a, b) => a * b).Sum(), "dot", [x, y], Product);
        float sum = 0;
        heat.CpuPeer("Tensors", () => new(() => sum = TensorPrimitives.Dot(x, y), () => IsNear(sum, exact)));
    }

    private static void Product(Index1D i, ArrayView<float> x, ArrayView<float> y, ArrayView<float> terms) =>
        terms[i] = x[i] * y[i];
}

internal sealed class SelectWhereSum : QueryRow
{
    public override void Run(Heat heat)
    {
        float[] x = Floats(heat.Size);
        DeviceArray<float> resident = heat.Own(heat.Device.Upload(x));
        float limit = 0.25f, sum = 0;
        double exact = x.AsParallel().Sum(v => v * v > limit ? (double)(v * v) : 0);
        Sum(heat, exact, () => resident.Select(v => v * v).Where(v => v > limit).Sum(), "selectWhereSum", [x],
            LargeSquare);
        heat.CpuPeer("PLINQ", () =>
            new(() => sum = x.AsParallel().Select(v => v * v).Where(v => v > limit).Sum(), () => IsNear(sum, exact)));
    }

    private static void LargeSquare(Index1D i, ArrayView<float> x, ArrayView<float> _, ArrayView<float> terms) =>
        terms[i] = x[i] * x[i] > 0.25f ? x[i] * x[i] : 0;
}

internal sealed class PrefixSum : QueryRow
{
    public override void Run(Heat heat)
    {
        int[] x = Ints(heat.Size), expected = new int[heat.Size];
        Loop(x, expected);
        DeviceArray<int> input = heat.Own(heat.Device.Upload(x)),
            output = heat.Own(heat.Device.Allocate<int>(x.Length));
        heat.Kiln(() => new(() => input.Scan().CopyTo(output), () => output.ToArray().SequenceEqual(expected)));
        heat.CpuPeer("A loop", () =>
        {
            var sums = new int[x.Length];
            return new(() => Loop(x, sums), () => sums.SequenceEqual(expected));
        });
        heat.CudaPeer("CUB", "queries", library =>
        {
            var sums = heat.CudaCopy(x);
            return new(library.Bind("scan", heat.CudaCopy(x).Address, sums.Address, x.Length),
                () => sums.ToArray().SequenceEqual(expected));
        });
        heat.IlgpuPeer(accelerator =>
        {
            var sums = heat.Own(accelerator.Allocate1D<int>(x.Length));
            return new(
                IlgpuScan(heat, accelerator, heat.Own(accelerator.Allocate1D(x)).View, sums.View),
                () => sums.GetAsArray1D().SequenceEqual(expected));
        });
    }

    private static void Loop(int[] x, int[] sums)
    {
        for (int i = 0, sum = 0; i < x.Length; i++)
            sums[i] = sum += x[i];
    }
}

/// <summary>Keeps a random half of the elements.</summary>
internal sealed class Compaction : QueryRow
{
    public override void Run(Heat heat)
    {
        int[] x = Ints(heat.Size), kept = new int[heat.Size];
        int count = BranchFreeLoop(x, kept);
        int[] expected = kept[..count];
        DeviceArray<int> input = heat.Own(heat.Device.Upload(x)),
            output = heat.Own(heat.Device.Allocate<int>(x.Length));
        heat.Kiln(() => new(
            () => count = (int)input.Where(v => (v & 1) != 0).CopyTo(output),
            () => IsRight(output.Slice(0, count).ToArray())));
        heat.CpuPeer("A loop", () => new(() => count = Loop(x, kept), () => IsRight(kept)));
        heat.CpuPeer("Branch-free", () => new(() => count = BranchFreeLoop(x, kept), () => IsRight(kept)));
        heat.CudaPeer("CUB", "queries", library =>
        {
            var odd = heat.CudaCopy(x);
            int[] counted = Pinned<int>(out nint address);
            Action work = library.Bind("keepOdd", heat.CudaCopy(x).Address, odd.Address, x.Length, address);
            return new(work + (() => count = counted[0]), () => IsRight(odd.ToArray()));
        });
        heat.IlgpuPeer(accelerator =>
        {
            ArrayView<int> all = heat.Own(accelerator.Allocate1D(x)).View,
                places = heat.Own(accelerator.Allocate1D<int>(x.Length)).View;
            var odd = heat.Own(accelerator.Allocate1D<int>(x.Length));
            var flag = accelerator.LoadAutoGroupedStreamKernel<Index1D, ArrayView<int>, ArrayView<int>>(Flag);
            var move =
                accelerator.LoadAutoGroupedStreamKernel<Index1D, ArrayView<int>, ArrayView<int>, ArrayView<int>>(Move);
            Action scan = IlgpuScan(heat, accelerator, odd.View, places);
            return new(
                () =>
                {
                    flag(x.Length, all, odd.View);
                    scan();
                    move(x.Length, all, places, odd.View);
                    places.SubView(x.Length - 1, 1).CopyToCPU(ref count, 1);
                },
                () => IsRight(odd.GetAsArray1D()));
        });

        bool IsRight(int[] result) => result.AsSpan(0, count).SequenceEqual(expected);
    }

    private static int Loop(int[] x, int[] kept)
    {
        int count = 0;
        foreach (int v in x)
        {
            if ((v & 1) != 0)
                kept[count++] = v;
        }
        return count;
    }

    private static int BranchFreeLoop(int[] x, int[] kept)
    {
        int count = 0;
        foreach (int v in x)
        {
            kept[count] = v;
            count += v & 1;
        }
        return count;
    }

    private static void Flag(Index1D i, ArrayView<int> x, ArrayView<int> flags) => flags[i] = x[i] & 1;

    private static void Move(Index1D i, ArrayView<int> x, ArrayView<int> places, ArrayView<int> kept)
    {
        if ((x[i] & 1) != 0)
            kept[places[i] - 1] = x[i];
    }
}
