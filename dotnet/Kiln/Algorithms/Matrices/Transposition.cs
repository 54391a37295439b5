using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>
/// Each item reads a strip of one row, about a cache line, and neighbouring items write neighbouring elements. So both
/// sides move whole lines, on a CPU and on a GPU.
/// </summary>
internal static class Transposition
{
    /// <summary>A launch goes through the matrix in bands of this many rows, whose lines stay in the cache.</summary>
    private const int Band = 64;

    public static void Run<T>(DeviceArray2D<T> matrix, DeviceArray2D<T> result) where T : unmanaged
    {
        int bands = Tuning.DivideUp(matrix.Height, Band), strips = Tuning.DivideUp(matrix.Width, Strip<T>());
        matrix.Device.Cancellable().For(Math.Min(Band, matrix.Height), strips, bands, (lane, strip, band) =>
        {
            int y = band * Band + lane, start = strip * Strip<T>();
            if (y >= matrix.Height)
                return;
            ref T first = ref matrix[start, y];
            if (matrix.Width - start >= Strip<T>())
            {
                for (int x = 0; x < Strip<T>(); x++)
                    result[y, start + x] = Unsafe.Add(ref first, x);
                return;
            }
            for (int x = start; x < matrix.Width; x++)
                result[y, x] = matrix[x, y];
        });
    }

    private static int Strip<T>() => Math.Clamp(64 / Unsafe.SizeOf<T>(), 1, 16);
}
