using System.Numerics;
using System.Runtime.InteropServices;

namespace Kiln.Bench.Workloads;

/// <summary>The building block of the hand-vectorised workloads.</summary>
internal static class Vectors
{
    /// <summary><c>sums += values * scale</c>, with the multiply and the add rounded apart.</summary>
    public static void AddScaled(Span<float> sums, ReadOnlySpan<float> values, float scale)
    {
        Span<Vector<float>> wideSums = MemoryMarshal.Cast<float, Vector<float>>(sums);
        ReadOnlySpan<Vector<float>> wideValues = MemoryMarshal.Cast<float, Vector<float>>(values);
        for (int i = 0; i < wideSums.Length; i++)
            wideSums[i] += wideValues[i] * scale;
        for (int i = wideSums.Length * Vector<float>.Count; i < sums.Length; i++)
            sums[i] += values[i] * scale;
    }
}
