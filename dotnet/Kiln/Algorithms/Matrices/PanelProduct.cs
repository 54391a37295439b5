using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>
/// The matrix product for SIMD lanes. The right factor is copied into panels as wide as a gang of items, one of which
/// stays in a core's cache. Each item sums six rows of one column, so a gang keeps a block of the result in registers.
/// </summary>
internal static class PanelProduct<T>
    where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
{
    private const int Rows = 6, MostDepth = 1024, WidestGang = 64, CachedBytes = 32 * 1024;

    public static void Run(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result, bool adds)
    {
        int width = PanelWidth(left.Device, result.Width), count = Tuning.DivideUp(result.Width, width);
        Device device = Arithmetic<T>.For(left.Device, width);
        bool gainsFromPacking = left.Height > Rows && right.LongLength * Unsafe.SizeOf<T>() > CachedBytes;
        if (left.Width == 0 || (!gainsFromPacking && right.Width % width == 0))
        {
            Accumulate(
                device, left, new(right.Flatten(), width, count, right.Width, width), result, 0, left.Width, adds);
            return;
        }

        using DeviceArray3D<T> packed = device.Allocate<T>(width, Math.Min(left.Width, MostDepth), count);
        var panels = new Panels(packed.Flatten(), width, count, width, width * packed.Height);
        for (int start = 0, depth; start < left.Width; start += depth)
        {
            depth = Math.Min(left.Width - start, MostDepth);
            Pack(device, right.Slice(start, depth), packed);
            Accumulate(device, left, panels, result, start, depth, adds || start > 0);
        }
    }

    /// <summary>The sums take three quarters of the registers, unless the result is narrow.</summary>
    private static int PanelWidth(Device device, int columns)
    {
        int lanes = device.Capabilities.Lanes, perRegister = Math.Max(4 * lanes / Unsafe.SizeOf<T>(), 1);
        int registers = columns <= perRegister ? 1 : columns <= 2 * perRegister || lanes == 8 ? 2 : 4;
        return Math.Min(1 << BitOperations.Log2((uint)(registers * perRegister)), WidestGang);
    }

    /// <summary>The last panel repeats the last column, so that all lanes compute with real elements.</summary>
    private static void Pack(Device device, DeviceArray2D<T> rows, DeviceArray3D<T> panels) =>
        device.For(panels.Width, panels.Depth, rows.Height, (lane, panel, k) =>
            panels[lane, k, panel] = rows[Math.Min(panel * panels.Width + lane, rows.Width - 1), k]);

    private static void Accumulate(
        Device device, DeviceArray2D<T> left, Panels panels, DeviceArray2D<T> result,
        int start, int depth, bool adds) =>
        device.For(panels.Width, Tuning.DivideUp(result.Height, Rows), panels.Count, (lane, block, panel) =>
        {
            int x = panel * panels.Width + lane, top = block * Rows, below = result.Height - 1 - top;
            bool isInside = (uint)x < (uint)result.Width;
            var sums = default(Sums);
            for (int row = 0; row < Rows; row++)
                sums[row] = adds && isInside ? result[x, top + Math.Min(row, below)] : T.AdditiveIdentity;

            for (int k = 0; k < depth; k++)
            {
                T factor = panels.Elements[panel * panels.PanelStep + k * panels.RowStep + lane];
                for (int row = 0; row < Rows; row++)
                {
                    T element = Unsafe.Add(ref left[start, top + Math.Min(row, below)], k);
                    sums[row] = Arithmetic<T>.MultiplyAdd(element, factor, sums[row]);
                }
            }

            for (int row = 0; row < Rows; row++)
            {
                if (isInside && row <= below)
                    result[x, top + row] = sums[row];
            }
        });

    private readonly record struct Panels(DeviceArray<T> Elements, int Width, int Count, long RowStep, long PanelStep);

    [InlineArray(Rows)]
    private struct Sums
    {
        private T first;
    }
}
