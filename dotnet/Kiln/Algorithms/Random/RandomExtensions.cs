using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Kiln.Algorithms;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>Fills device arrays with random numbers.</summary>
/// <remarks>
/// Element <c>i</c> is what call <c>i</c> of the matching method of <c>new Philox(seed, stream)</c> returns, on every
/// device.
/// </remarks>
[RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
public static class RandomExtensions
{
    private interface IDraw<T>
    {
        static abstract T Next(ref Philox random);
    }

    /// <summary>Fills the array as <see cref="Philox.NextUInt32"/> would.</summary>
    public static void FillUniform(this DeviceMemory<uint> array, long seed, long stream = 0) =>
        Fill<uint, Uniform>(array, seed, stream);

    /// <summary>Fills the array as <see cref="Philox.NextUInt64"/> would.</summary>
    public static void FillUniform(this DeviceMemory<ulong> array, long seed, long stream = 0) =>
        Fill<ulong, Uniform>(array, seed, stream);

    /// <summary>Fills the array from zero to below one, as <see cref="Philox.NextSingle"/> would.</summary>
    public static void FillUniform(this DeviceMemory<float> array, long seed, long stream = 0) =>
        Fill<float, Uniform>(array, seed, stream);

    /// <summary>Fills the array from zero to below one, as <see cref="Philox.NextDouble"/> would.</summary>
    public static void FillUniform(this DeviceMemory<double> array, long seed, long stream = 0) =>
        Fill<double, Uniform>(array, seed, stream);

    /// <summary>Fills the array with standard normal numbers, as <see cref="Philox.NextNormalSingle"/> would.</summary>
    public static void FillNormal(this DeviceMemory<float> array, long seed, long stream = 0) =>
        Fill<float, Normal>(array, seed, stream);

    /// <summary>Fills the array with standard normal numbers, as <see cref="Philox.NextNormalDouble"/> would.</summary>
    public static void FillNormal(this DeviceMemory<double> array, long seed, long stream = 0) =>
        Fill<double, Normal>(array, seed, stream);

    /// <summary>Each item turns one block of four words into four elements, or into two of eight bytes.</summary>
    private static void Fill<T, TDraw>(DeviceMemory<T> array, long seed, long stream)
        where T : unmanaged
        where TDraw : IDraw<T>
    {
        Device device = Operands.DeviceOf(array).Cancellable();
        var elements = new DeviceArray<T>(array, 0, array.LongLength);
        long blocks = array.LongLength / PerBlock<T>();
        device.For(blocks, block =>
        {
            var random = new Philox(seed, stream, 4 * block);
            long first = block * PerBlock<T>();
            (elements[first], elements[first + 1]) = (TDraw.Next(ref random), TDraw.Next(ref random));
            if (PerBlock<T>() == 4)
                (elements[first + 2], elements[first + 3]) = (TDraw.Next(ref random), TDraw.Next(ref random));
        });

        // The host gives the same bits, and the kernel needs no test for the last block.
        var last = new Philox(seed, stream, 4 * blocks);
        Span<T> rest = stackalloc T[(int)(array.LongLength % PerBlock<T>())];
        foreach (ref T element in rest)
            element = TDraw.Next(ref last);
        if (!rest.IsEmpty)
            elements.Slice(blocks * PerBlock<T>()).CopyFrom(rest);
    }

    private static int PerBlock<T>() => 16 / Unsafe.SizeOf<T>();

    private struct Uniform : IDraw<uint>, IDraw<ulong>, IDraw<float>, IDraw<double>
    {
        static uint IDraw<uint>.Next(ref Philox random) => random.NextUInt32();

        static ulong IDraw<ulong>.Next(ref Philox random) => random.NextUInt64();

        static float IDraw<float>.Next(ref Philox random) => random.NextSingle();

        static double IDraw<double>.Next(ref Philox random) => random.NextDouble();
    }

    private struct Normal : IDraw<float>, IDraw<double>
    {
        static float IDraw<float>.Next(ref Philox random) => random.NextNormalSingle();

        static double IDraw<double>.Next(ref Philox random) => random.NextNormalDouble();
    }
}
