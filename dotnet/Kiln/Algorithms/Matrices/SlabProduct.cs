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
internal static class SlabProduct
{
    /// <summary>Whether some tile fits. If none does, nothing has run.</summary>
    public static bool TryRun<T>(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result, bool adds)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        int groups = Tuning.DivideUp(7 * left.Device.Capabilities.ComputeUnits, 8);
        return (Unsafe.SizeOf<T>() <= 4 && SlabProduct<T, Large>.TryRun(left, right, result, adds, groups)) ||
            (Unsafe.SizeOf<T>() <= 8 && SlabProduct<T, Tall>.TryRun(left, right, result, adds, groups)) ||
            (Unsafe.SizeOf<T>() <= 16 && SlabProduct<T, Small>.TryRun(left, right, result, adds, 1));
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
internal struct SlabProduct<T, TShape>
    where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    where TShape : ITileShape
{
    private const int GroupSize = 256, Square = 64, Quad = 4, Depth = 8, FetchStep = GroupSize / Depth, MostPerAxis = 8;

    private readonly SharedArray<T> lefts, rights;
    private readonly int item, tileX, tileY;
    private Line fetchedLefts, fetchedRights;
    private Sums sums;

    private SlabProduct(Group2D g)
    {
        lefts = g.SharedUninitialized<T>(2 * Depth * LeftPitch);
        rights = g.SharedUninitialized<T>(2 * Depth * Width);
        (item, tileX, tileY) = (g.LocalIndex.X, g.Index.X * Width, g.Index.Y * Height);
    }

    private static int Width => Square * TShape.Across;

    private static int Height => Square * TShape.Down;

    private static int Columns => Quad * TShape.Across;

    private static int Rows => Quad * TShape.Down;

    /// <summary>
    /// The left slab is stored transposed, and the padding spreads those stores over the memory banks.
    /// </summary>
    private static int LeftPitch => Height + Quad;

    public static bool TryRun(
        DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result, bool adds, int fewestGroups)
    {
        DeviceCapabilities limits = left.Device.Capabilities;
        (int X, int Y) groups = (Tuning.DivideUp(result.Width, Width), Tuning.DivideUp(result.Height, Height));
        if ((long)groups.X * groups.Y < fewestGroups || groups.X > int.MaxValue / GroupSize || left.Width == 0 ||
            GroupSize > limits.MaxGroupSize ||
            2 * Depth * (LeftPitch + Width) * Unsafe.SizeOf<T>() > limits.MaxSharedBytes)
            return false;
        // Loading the sums holds their addresses in registers throughout, so that is a kernel of its own.
        Arithmetic<T>.For(left.Device).Launch(groups, (GroupSize, 1),
            adds ? g => Run(g, left, right, result, adds: true) : g => Run(g, left, right, result, adds: false));
        return true;
    }

    private static void Run(
        Group2D g, DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result, bool adds)
    {
        Target.KeepResident(2);
        var tile = new SlabProduct<T, TShape>(g);
        tile.Begin(result, adds);
        tile.Fetch(left, right, 0);
        int slab = 0, remaining = left.Width;
        for (; ; remaining -= Depth, slab ^= Depth)
        {
            tile.Share(slab);
            // In front of the barrier, these loads cannot be put off until their values are needed.
            if (remaining > Depth)
                tile.Fetch(left, right, left.Width - remaining + Depth);
            g.Barrier();
            if (remaining <= Depth)
                break;
            for (int k = 0; k < Depth; k++)
                tile.Accumulate(slab, k);
        }
        for (int k = 0; k < remaining; k++)
            tile.Accumulate(slab, k);
        tile.End(result);
    }

    // 32 neighbouring items cover eight quads across and four down, so that they read few distinct ones.
    private readonly int ColumnOf(int column) => Spread(column) + Quad * ((item & 7) | (item >> 2 & 8));

    private readonly int RowOf(int row) => Spread(row) + Quad * ((item >> 3 & 3) | (item >> 4 & 12));

    private static int Spread(int index) => index / Quad * Square + index % Quad;

    private readonly bool IsIn(DeviceArray2D<T> result, int column, int row) =>
        ColumnOf(column) < result.Width - tileX && RowOf(row) < result.Height - tileY;

    private readonly ref T At(DeviceArray2D<T> result, int column, int row) =>
        ref Unsafe.Add(ref result[tileX + ColumnOf(0), tileY + RowOf(row)], Spread(column));

    private void Begin(DeviceArray2D<T> result, bool adds)
    {
        for (int i = 0; i < MostPerAxis; i++)
            fetchedLefts[i] = fetchedRights[i] = T.AdditiveIdentity;
        for (int i = 0; i < Rows * Columns; i++)
            sums[i] = T.AdditiveIdentity;
        for (int i = 0; adds && i < Rows * Columns; i++)
        {
            if (IsIn(result, i % Columns, i / Columns))
                sums[i] = At(result, i % Columns, i / Columns);
        }
    }

    /// <summary>Beyond an edge this leaves earlier elements, whose products are never stored.</summary>
    private void Fetch(DeviceArray2D<T> left, DeviceArray2D<T> right, int start)
    {
        (int leftX, int leftY, int rightX, int rightY) =
            (item % Depth, item / Depth, item % FetchStep, item / FetchStep);
        int rows = leftX < left.Width - start ? left.Height - tileY - leftY : 0;
        int columns = rightY < left.Width - start ? right.Width - tileX - rightX : 0;
        ref T firstLeft = ref Unsafe.Add(ref left[start, tileY], (nint)left.Width * leftY + leftX);
        ref T firstRight = ref Unsafe.Add(ref right[tileX, start], (nint)right.Width * rightY + rightX);
        for (int i = 0; i < Height / FetchStep; i++)
        {
            if (i * FetchStep < rows)
                fetchedLefts[i] = Unsafe.Add(ref firstLeft, (nint)left.Width * (i * FetchStep));
        }
        for (int i = 0; i < Width / FetchStep; i++)
        {
            if (i * FetchStep < columns)
                fetchedRights[i] = Unsafe.Add(ref firstRight, i * FetchStep);
        }
    }

    private readonly void Share(int slab)
    {
        ref T firstLeft = ref lefts[(slab + item % Depth) * LeftPitch + item / Depth];
        ref T firstRight = ref rights[(slab + item / FetchStep) * Width + item % FetchStep];
        for (int i = 0; i < Height / FetchStep; i++)
            Unsafe.Add(ref firstLeft, i * FetchStep) = fetchedLefts[i];
        for (int i = 0; i < Width / FetchStep; i++)
            Unsafe.Add(ref firstRight, i * FetchStep) = fetchedRights[i];
    }

    private void Accumulate(int slab, int k)
    {
        ref T firstLeft = ref lefts[slab * LeftPitch + RowOf(0)], firstRight = ref rights[slab * Width + ColumnOf(0)];
        var across = default(Line);
        for (int column = 0; column < Columns; column++)
            across[column] = Unsafe.Add(ref firstRight, k * Width + Spread(column));
        for (int row = 0; row < Rows; row++)
        {
            T factor = Unsafe.Add(ref firstLeft, k * LeftPitch + Spread(row));
            for (int column = 0; column < Columns; column++)
            {
                ref T sum = ref sums[row * Columns + column];
                sum = Arithmetic<T>.MultiplyAdd(factor, across[column], sum);
            }
        }
    }

    private readonly void End(DeviceArray2D<T> result)
    {
        for (int i = 0; i < Rows * Columns; i++)
        {
            if (IsIn(result, i % Columns, i / Columns))
                At(result, i % Columns, i / Columns) = sums[i];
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
