using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>The size of a group's tile of the result, in squares of 64 by 64.</summary>
internal interface ITileShape
{
    static abstract int Across { get; }

    static abstract int Down { get; }
}

/// <summary>Chooses the largest tile that fits the device and still gives all its units work.</summary>
internal static class TileProduct
{
    /// <summary>Whether some tile fits. If none does, nothing has run.</summary>
    public static bool TryRun<T>(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result, bool adds)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        int groups = Tuning.DivideUp(7 * left.Device.Capabilities.ComputeUnits, 8);
        return (Unsafe.SizeOf<T>() <= 4 && TileProduct<T, Large>.TryRun(left, right, result, adds, groups)) ||
            (Unsafe.SizeOf<T>() <= 8 && TileProduct<T, Tall>.TryRun(left, right, result, adds, groups)) ||
            (Unsafe.SizeOf<T>() <= 16 && TileProduct<T, Small>.TryRun(left, right, result, adds, 1));
    }

    private struct Large : ITileShape
    {
        public static int Across => 2;

        public static int Down => 2;
    }

    private struct Tall : ITileShape
    {
        public static int Across => 1;

        public static int Down => 2;
    }

    private struct Small : ITileShape
    {
        public static int Across => 1;

        public static int Down => 1;
    }
}

/// <summary>
/// The matrix product for GPUs. A group passes thin slabs of both factors through shared memory, and fetches the next
/// while it uses one. Each item keeps four by four sums of each square in registers.
/// </summary>
internal struct TileProduct<T, TShape>
    where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    where TShape : ITileShape
{
    private const int GroupSize = 256, Square = 64, Quad = 4, Depth = 8, FetchStep = GroupSize / Depth, MostPerAxis = 8;

    private readonly SharedArray<T> lefts, rights;
    private readonly int item, tileX, tileY;
    private Line fetchedLefts, fetchedRights;
    private Sums sums;

    private TileProduct(Group2D g)
    {
        lefts = g.SharedUninitialized<T>(2 * Depth * LeftPitch);
        rights = g.SharedUninitialized<T>(2 * Depth * Width);
        (item, tileX, tileY) = (g.LocalIndex.X, g.Index.X * Width, g.Index.Y * Height);
    }

    private static int Width => Square * TShape.Across;

    private static int Height => Square * TShape.Down;

    private static int Columns => Quad * TShape.Across;

    private static int Rows => Quad * TShape.Down;

    /// <summary>The left slab is stored transposed, and the padding spreads those stores over the memory banks.</summary>
    private static int LeftPitch => Height + Quad;

    public static bool TryRun(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result, bool adds, int fewestGroups)
    {
        (int X, int Y) groups = (Tuning.DivideUp(result.Width, Width), Tuning.DivideUp(result.Height, Height));
        if ((long)groups.X * groups.Y < fewestGroups || groups.X > int.MaxValue / GroupSize || left.Width == 0 ||
            2 * Depth * (LeftPitch + Width) * Unsafe.SizeOf<T>() > left.Device.Capabilities.MaxSharedBytes)
            return false;
        Arithmetic<T>.For(left.Device).Launch(groups, (GroupSize, 1), g =>
        {
            var tile = new TileProduct<T, TShape>(g);
            tile.Begin(result, adds);
            tile.Fetch(left, right, 0);
            int slab = 0, remaining = left.Width;
            for (; ; remaining -= Depth, slab ^= Depth)
            {
                tile.Share(slab);
                g.Barrier();
                if (remaining <= Depth)
                    break;
                tile.Fetch(left, right, left.Width - remaining + Depth);
                for (int k = 0; k < Depth; k++)
                    tile.Accumulate(slab + k);
            }
            for (int k = 0; k < remaining; k++)
                tile.Accumulate(slab + k);
            tile.End(result);
        });
        return true;
    }

    // 32 neighbouring items cover eight quads across and four down, so that they read few distinct ones.
    private readonly int ColumnOf(int column) => Spread(column) + Quad * ((item & 7) | (item >> 2 & 8));

    private readonly int RowOf(int row) => Spread(row) + Quad * ((item >> 3 & 3) | (item >> 4 & 12));

    private static int Spread(int index) => index / Quad * Square + index % Quad;

    private readonly bool IsIn(DeviceArray2D<T> result, int column, int row) =>
        ColumnOf(column) < result.Width - tileX && RowOf(row) < result.Height - tileY;

    private void Begin(DeviceArray2D<T> result, bool adds)
    {
        for (int i = 0; i < Rows * Columns; i++)
            sums[i] = T.AdditiveIdentity;
        for (int i = 0; adds && i < Rows * Columns; i++)
        {
            if (IsIn(result, i % Columns, i / Columns))
                sums[i] = result[tileX + ColumnOf(i % Columns), tileY + RowOf(i / Columns)];
        }
    }

    /// <summary>Beyond an edge this repeats the last element, whose products are never stored.</summary>
    private void Fetch(DeviceArray2D<T> left, DeviceArray2D<T> right, int start)
    {
        int last = left.Width - 1 - start;
        for (int i = 0; i < Height / FetchStep; i++)
            fetchedLefts[i] = left[start + Math.Min(item % Depth, last), Clamp(tileY, item / Depth + i * FetchStep, left.Height)];
        for (int i = 0; i < Width / FetchStep; i++)
            fetchedRights[i] = right[Clamp(tileX, item % FetchStep + i * FetchStep, right.Width), start + Math.Min(item / FetchStep, last)];

        static int Clamp(int start, int offset, int length) => start + Math.Min(offset, length - 1 - start);
    }

    private readonly void Share(int slab)
    {
        for (int i = 0; i < Height / FetchStep; i++)
            lefts[(slab + item % Depth) * LeftPitch + item / Depth + i * FetchStep] = fetchedLefts[i];
        for (int i = 0; i < Width / FetchStep; i++)
            rights[(slab + item / FetchStep) * Width + item % FetchStep + i * FetchStep] = fetchedRights[i];
    }

    private void Accumulate(int k)
    {
        var across = default(Line);
        for (int column = 0; column < Columns; column++)
            across[column] = rights[k * Width + ColumnOf(column)];
        for (int row = 0; row < Rows; row++)
        {
            T factor = lefts[k * LeftPitch + RowOf(row)];
            for (int column = 0; column < Columns; column++)
                sums[row * Columns + column] = Arithmetic<T>.MultiplyAdd(factor, across[column], sums[row * Columns + column]);
        }
    }

    private readonly void End(DeviceArray2D<T> result)
    {
        for (int i = 0; i < Rows * Columns; i++)
        {
            if (IsIn(result, i % Columns, i / Columns))
                result[tileX + ColumnOf(i % Columns), tileY + RowOf(i / Columns)] = sums[i];
        }
    }

    [InlineArray(MostPerAxis)]
    private struct Line
    {
        private T first;
    }

    [InlineArray(MostPerAxis * MostPerAxis)]
    private struct Sums
    {
        private T first;
    }
}
