using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary><see cref="TileProduct{T}"/> on CUDA, for rows that start at multiples of 16 bytes.</summary>
/// <remarks>
/// Each warp holds four tiles. While it multiplies one stage of the factors, the next two travel to shared memory.
/// </remarks>
internal static class PipelinedProduct<T> where T : unmanaged
{
    private const int Stages = 3, Rows = 128, WarpSide = 2 * MatrixTile.Size;

    /// <summary>
    /// The elements that one instruction copies. Rows are padded by as many, to spread over the banks.
    /// </summary>
    private const int Chunk = 8;

    /// <summary>
    /// Groups go down so many rows of blocks before they go across, so that those in flight share factors.
    /// </summary>
    private const int Band = 8;

    private interface IShape
    {
        static abstract int Columns { get; }

        /// <summary>How much of the inner index a stage holds.</summary>
        static abstract int Step { get; }
    }

    public static bool TryRun(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<float> result, bool adds)
    {
        static bool IsAligned(DeviceArray2D<T> matrix)
        {
            using DeviceMemory.Lease lease = matrix.Hold(matrix.Device);
            return matrix.Width > 0 && matrix.Width % Chunk == 0 &&
                lease.Region.Address % (Chunk * sizeof(ushort)) == 0;
        }

        if (left.Device.Kind != DeviceKind.Cuda || !IsAligned(left) || !IsAligned(right))
            return false;
        DeviceCapabilities gpu = left.Device.Capabilities;
        // Large blocks are faster, unless they leave much of the GPU idle.
        if (Block<Large>.SharedBytes <= gpu.MaxSharedBytes && 2 * Block<Large>.CountFor(result) > gpu.ComputeUnits)
            Block<Large>.Run(left, right, result, adds);
        else
            Block<Small>.Run(left, right, result, adds);
        return true;
    }

    /// <summary>Starts to copy a chunk, or zeros.</summary>
    private static void Copy(ref T destination, ref T source, bool exists)
    {
        if (Ptx.Architecture >= 80)
        {
            Ptx.Run("cp.async.cg.shared.global [%0], [%1], 16, %2;",
                (Ptx.Writes(ref destination), Ptx.Reads(in source), exists ? 16 : 0));
            return;
        }
        (uint, uint, uint, uint) words = default;
        if (exists)
            Ptx.Compute("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];", out words, Ptx.Reads(in source));
        Ptx.Run("st.shared.v4.b32 [%0], {%1, %2, %3, %4};", (Ptx.Writes(ref destination), words));
    }

    private static void EndStage()
    {
        if (Ptx.Architecture >= 80)
            Ptx.Run("cp.async.commit_group;");
    }

    private static void AwaitAllButTheLastStage()
    {
        if (Ptx.Architecture >= 80)
            Ptx.Run("cp.async.wait_group 1;");
    }

    private readonly struct Small : IShape
    {
        public static int Columns => 128;

        public static int Step => 32;
    }

    private readonly struct Large : IShape
    {
        public static int Columns => 256;

        public static int Step => 64;
    }

    /// <summary>One item's part in computing a block of the result.</summary>
    private struct Block<TShape> where TShape : struct, IShape
    {
        private readonly DeviceArray2D<T> left, right;
        private readonly SharedArray<T> a, b;
        private readonly int item, top, first;
        private MatrixTile upperLeft, upperRight, lowerLeft, lowerRight;

        private Block(Group g, DeviceArray2D<T> left, DeviceArray2D<T> right)
        {
            (this.left, this.right, item) = (left, right, g.LocalIndex);
            a = g.SharedUninitialized<T>(Stages * Rows * LeftStride);
            b = g.SharedUninitialized<T>(Stages * TShape.Step * RightStride);
            uint down = (uint)Tuning.DivideUp(left.Height, Rows);
            uint across = (uint)Tuning.DivideUp(right.Width, TShape.Columns);
            (uint band, uint inBand) = Math.DivRem((uint)g.Index, Math.Max(Band * across, 1));
            (uint column, uint row) = Math.DivRem(inBand, Math.Max(Math.Min(down - band * Band, Band), 1));
            (top, first) = ((int)(band * Band + row) * Rows, (int)column * TShape.Columns);
        }

        public static int SharedBytes => Stages * (Rows * LeftStride + TShape.Step * RightStride) * sizeof(ushort);

        private static int Items => Rows / WarpSide * (TShape.Columns / WarpSide) * MatrixTile.Size;

        private static int LeftStride => TShape.Step + Chunk;

        private static int RightStride => TShape.Columns + Chunk;

        /// <summary>Where the warp's four tiles lie in the block.</summary>
        private readonly (int X, int Y) Corner =>
            (item / MatrixTile.Size / (Rows / WarpSide) * WarpSide,
                item / MatrixTile.Size % (Rows / WarpSide) * WarpSide);

        public static int CountFor(DeviceArray2D<float> result) =>
            Tuning.DivideUp(result.Height, Rows) * Tuning.DivideUp(result.Width, TShape.Columns);

        public static void Run(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<float> result, bool adds) =>
            left.Device.Cancellable().Launch(CountFor(result), Items, g =>
            {
                var block = new Block<TShape>(g, left, right);
                block.Multiply(g);
                block.Store(result, adds);
            });

        private void Multiply(Group g)
        {
            FetchLeft(0, 0);
            FetchRight(0, 0);
            EndStage();
            FetchLeft(1, 1);
            FetchRight(1, 1);
            EndStage();
            int stage = 0, spare = Stages - 1, steps = Tuning.DivideUp(left.Width, TShape.Step);
            for (int step = 0; step < steps; step++)
            {
                AwaitAllButTheLastStage();
                g.Barrier();
                // The copies start behind the first products, which then need not wait for them.
                AddProducts(stage, 0);
                FetchLeft(step + Stages - 1, spare);
                if (TShape.Step == 4 * MatrixTile.Depth)
                    AddProducts(stage, 1);
                FetchRight(step + Stages - 1, spare);
                EndStage();
                if (TShape.Step == 4 * MatrixTile.Depth)
                    AddProducts(stage, 2);
                AddProducts(stage, TShape.Step / MatrixTile.Depth - 1);
                (spare, stage) = (stage, stage == Stages - 1 ? 0 : stage + 1);
            }
            // No copy may land in shared memory that another group has taken over.
            if (Ptx.Architecture >= 80)
                Ptx.Run("cp.async.wait_all;");
        }

        private void AddProducts(int stage, int slice)
        {
            int k = slice * MatrixTile.Depth;
            int upper = (stage * Rows + Corner.Y) * LeftStride + k, lower = upper + MatrixTile.Size * LeftStride;
            int near = (stage * TShape.Step + k) * RightStride + Corner.X, far = near + MatrixTile.Size;
            upperLeft.AddProduct(a, upper, LeftStride, b, near, RightStride);
            upperRight.AddProduct(a, upper, LeftStride, b, far, RightStride);
            lowerRight.AddProduct(a, lower, LeftStride, b, far, RightStride);
            lowerLeft.AddProduct(a, lower, LeftStride, b, near, RightStride);
        }

        // Rows and columns beyond the result repeat the last, since their sums are not stored.
        private readonly void FetchLeft(int step, int stage)
        {
            int chunks = TShape.Step / Chunk, x = item % chunks * Chunk, k = step * TShape.Step + x;
            for (int pass = 0; pass < Rows * chunks / Items; pass++)
            {
                int y = pass * (Items / chunks) + item / chunks;
                Copy(ref a[(stage * Rows + y) * LeftStride + x], ref left[k, Math.Min(top + y, left.Height - 1)],
                    (uint)k < (uint)left.Width);
            }
        }

        private readonly void FetchRight(int step, int stage)
        {
            int chunks = TShape.Columns / Chunk, x = item % chunks * Chunk, rowsPerPass = Items / chunks;
            int y = item / chunks, k = step * TShape.Step + y;
            ref T source = ref right[Math.Min(first + x, right.Width - Chunk), k];
            for (int pass = 0; pass < TShape.Step / rowsPerPass; pass++)
            {
                Copy(ref b[(stage * TShape.Step + y + pass * rowsPerPass) * RightStride + x], ref source,
                    pass * rowsPerPass < right.Height - k);
                source = ref Unsafe.Add(ref source, (nint)rowsPerPass * right.Width);
            }
        }

        private void Store(DeviceArray2D<float> result, bool adds)
        {
            int x = first + Corner.X, y = top + Corner.Y;
            if (adds)
            {
                TileProduct<T>.AddEarlier(ref upperLeft, result, x, y);
                TileProduct<T>.AddEarlier(ref upperRight, result, x + MatrixTile.Size, y);
                TileProduct<T>.AddEarlier(ref lowerLeft, result, x, y + MatrixTile.Size);
                TileProduct<T>.AddEarlier(ref lowerRight, result, x + MatrixTile.Size, y + MatrixTile.Size);
            }
            if (x > result.Width - WarpSide || y > result.Height - WarpSide)
            {
                TileProduct<T>.Store(upperLeft, result, x, y);
                TileProduct<T>.Store(upperRight, result, x + MatrixTile.Size, y);
                TileProduct<T>.Store(lowerLeft, result, x, y + MatrixTile.Size);
                TileProduct<T>.Store(lowerRight, result, x + MatrixTile.Size, y + MatrixTile.Size);
                return;
            }
            // With a width that is evidently even, neighbours are stored together.
            long width = result.Width & -Chunk, corner = y * width + x;
            void StoreWhole(in MatrixTile tile, long start) =>
                tile.ForEach(
                    (row, column, sum) => Unsafe.Add(ref result[0, 0], (nint)(start + row * width + column)) = sum);

            StoreWhole(upperLeft, corner);
            StoreWhole(upperRight, corner + MatrixTile.Size);
            StoreWhole(lowerLeft, corner + MatrixTile.Size * width);
            StoreWhole(lowerRight, corner + MatrixTile.Size * width + MatrixTile.Size);
        }
    }
}
