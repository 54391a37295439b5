using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>The product of two matrices of <see cref="Half"/> or <see cref="BFloat16"/>, in tiles.</summary>
internal static class TileProduct<T> where T : unmanaged
{
    /// <summary>A group computes a square of this side, and takes so much of the inner index at a time.</summary>
    private const int Side = 64, Step = MatrixTile.Size;

    private const int Across = Side / MatrixTile.Size, Tiles = Across * Across;

    /// <summary>Rows are padded, so that eight in a row start in different banks.</summary>
    private const int LeftStride = Step + 8, RightStride = Side + 8;

    public static void Run(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<float> result, bool adds)
    {
        if (left.Device.HasFewThreads())
        {
            // A CPU has nothing faster for these than its product of floats.
            using DeviceArray2D<float> wideLeft = Widened(left), wideRight = Widened(right);
            PanelProduct<float>.Run(wideLeft, wideRight, result, adds);
            return;
        }
        if (PipelinedProduct<T>.TryRun(left, right, result, adds))
            return;
        (int, int) groups = (Tuning.DivideUp(result.Width, Side), Tuning.DivideUp(result.Height, Side));
        left.Device.Cancellable().Launch(groups, (MatrixTile.Size, Tiles), g =>
        {
            if (Target.IsCuda)
                Multiply<T>(g, left, right, result, adds);
            else
                Multiply<float>(g, left, right, result, adds);
        });
    }

    private static DeviceArray2D<float> Widened(DeviceArray2D<T> matrix) => Operands.Fill(
        matrix.Device.Allocate<float>(matrix.Width, matrix.Height),
        wide => matrix.Device.Cancellable()
            .For(matrix.Width, matrix.Height, (x, y) => wide[x, y] = MatrixTile.ToSingle(matrix[x, y])));

    private static void Multiply<TStaged>(
        Group2D g, DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<float> result, bool adds)
        where TStaged : unmanaged
    {
        SharedArray<TStaged> a = g.SharedUninitialized<TStaged>(Side * LeftStride);
        SharedArray<TStaged> b = g.SharedUninitialized<TStaged>(Step * RightStride);
        (int lane, int number) = g.LocalIndex;
        int top = g.Index.Y * Side, first = g.Index.X * Side;
        int down = number / Across * MatrixTile.Size, across = number % Across * MatrixTile.Size;
        MatrixTile tile = default;
        if (MatrixTile.HasCooperativeMatrices<T>())
            AddPairs(ref tile);
        else
            AddElements(ref tile);
        if (adds)
            AddEarlier(ref tile, result, first + across, top + down);
        Store(tile, result, first + across, top + down);

        void AddElements(ref MatrixTile tile)
        {
            for (int step = 0, steps = Tuning.DivideUp(left.Width, Step); step < steps; step++)
            {
                for (int pass = 0; pass < Side / Tiles; pass++)
                {
                    int row = pass * Tiles + number, k = pass * Across + number / Across;
                    a[row * LeftStride + lane] = Stage<TStaged>(left, step * Step + lane, top + row);
                    b[k * RightStride + across + lane] = Stage<TStaged>(right, first + across + lane, step * Step + k);
                }
                g.Barrier();
                for (int k = 0; k < Step; k += MatrixTile.Depth)
                    tile.AddProduct(a, down * LeftStride + k, LeftStride, b, k * RightStride + across, RightStride);
                g.Barrier();
            }
        }

        // A shader stores whole words fastest, and as pairs of halves the arrays hold a square of each factor.
        void AddPairs(ref MatrixTile tile)
        {
            const int Stride = Side + 8;
            for (int step = 0, steps = Tuning.DivideUp(left.Width, Side); step < steps; step++)
            {
                for (int pass = 0; pass < Side / Tiles; pass++)
                {
                    int row = pass * Tiles + number, word = row * Stride / 2 + lane;
                    a[word] = StagePair<TStaged>(left, step * Side + 2 * lane, top + row);
                    b[word] = StagePair<TStaged>(right, first + 2 * lane, step * Side + row);
                }
                g.Barrier();
                for (int k = 0; k < Side; k += MatrixTile.Depth)
                    tile.AddCooperatively(a, down * Stride + k, Stride, b, k * Stride + across, Stride);
                g.Barrier();
            }
        }
    }

    /// <summary>
    /// Adds what the result holds. No load has a test or a store in front of it, so they all overlap.
    /// </summary>
    public static void AddEarlier(ref MatrixTile tile, DeviceArray2D<float> result, int x, int y) => tile.Update(
        (row, column, sum) => result[Within(x + column, result.Width), Within(y + row, result.Height)] + sum);

    /// <summary>Stores the part of a tile that lies within the result.</summary>
    public static void Store(in MatrixTile tile, DeviceArray2D<float> result, int x, int y) =>
        tile.ForEach((row, column, sum) =>
        {
            if ((uint)(x + column) < (uint)result.Width && (uint)(y + row) < (uint)result.Height)
                result[x + column, y + row] = sum;
        });

    private static int Within(int index, int count) => (int)Math.Min((uint)index, (uint)count - 1);

    private static TWord StagePair<TWord>(DeviceArray2D<T> matrix, int x, int y) where TWord : unmanaged =>
        Unsafe.BitCast<uint, TWord>(MatrixTile.Pair(Stage<T>(matrix, x, y), Stage<T>(matrix, x + 1, y)));

    private static TStaged Stage<TStaged>(DeviceArray2D<T> matrix, int x, int y) where TStaged : unmanaged
    {
        T element = (uint)x < (uint)matrix.Width && (uint)y < (uint)matrix.Height ? matrix[x, y] : default;
        return typeof(TStaged) == typeof(float)
            ? Unsafe.BitCast<float, TStaged>(MatrixTile.ToSingle(element))
            : Unsafe.BitCast<T, TStaged>(element);
    }
}
