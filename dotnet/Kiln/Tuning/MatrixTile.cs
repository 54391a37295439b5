using System.Runtime.CompilerServices;
using Kiln.Groups;

namespace Kiln;

/// <summary>
/// A matrix of 32 by 32 float sums in registers, to which tensor cores add products. It starts as zeros.
/// </summary>
/// <remarks>
/// Each run of 32 items of a group holds one tile, and each item 32 of its elements; which ones depends on the device.
/// Those items must make the same calls with the same arguments. Products are exact. CUDA's tensor cores and
/// Vulkan's cooperative matrices add them in an order and with a rounding of their own, and other devices in the order
/// of the inner index.
/// </remarks>
public partial struct MatrixTile
{
    /// <summary>The rows and the columns of a tile, and also the number of items that hold it.</summary>
    public const int Size = 32;

    /// <summary>The columns of a left factor, and the rows of a right one.</summary>
    public const int Depth = 16;

    // On CUDA each is an item's part of 16 rows and 8 columns.
    private Quad top0, top1, top2, top3, bottom0, bottom1, bottom2, bottom3;

    // The first form shows the CPU's vectoriser that lanes are adjacent.
    private static int Lane =>
        GroupPrimitives.GroupSize(0) == Size
            ? GroupPrimitives.LocalIndex(0)
            : GroupPrimitives.FlatLocalIndex() & (Size - 1);

    /// <summary>Adds the product of two row-major blocks of shared memory, of 32 by 16 and 16 by 32 elements.</summary>
    /// <param name="left">The array of the left factor.</param>
    /// <param name="leftStart">The index of its first element: a multiple of 8.</param>
    /// <param name="leftStride">From one of its rows to the next: a multiple of 8, and best an odd one.</param>
    /// <param name="right">The array of the right factor.</param>
    /// <param name="rightStart">The index of its first element: a multiple of 8.</param>
    /// <param name="rightStride">From one of its rows to the next: a multiple of 8, and best an odd one.</param>
    /// <exception cref="ArgumentException">A start or a stride is no multiple of 8.</exception>
    /// <exception cref="IndexOutOfRangeException">A factor does not lie within its array.</exception>
    /// <exception cref="InvalidOperationException">The group's size is no multiple of 32.</exception>
    public void MultiplyAdd(
        SharedArray<Half> left, int leftStart, int leftStride,
        SharedArray<Half> right, int rightStart, int rightStride) =>
        AddProduct(left, leftStart, leftStride, right, rightStart, rightStride);

    /// <inheritdoc cref="MultiplyAdd(SharedArray{Half}, int, int, SharedArray{Half}, int, int)"/>
    public void MultiplyAdd(
        SharedArray<BFloat16> left, int leftStart, int leftStride,
        SharedArray<BFloat16> right, int rightStart, int rightStride) =>
        AddProduct(left, leftStart, leftStride, right, rightStart, rightStride);

    /// <summary>Adds the product of two factors whose elements come from anywhere.</summary>
    /// <param name="left">Gives the element at a row below 32 and a column below 16. Any item may ask for any.</param>
    /// <param name="right">Gives the element at a row below 16 and a column below 32.</param>
    /// <exception cref="InvalidOperationException">The group's size is no multiple of 32.</exception>
    public void MultiplyAdd(Func<int, int, Half> left, Func<int, int, Half> right) => AddProduct(left, right);

    /// <inheritdoc cref="MultiplyAdd(Func{int, int, Half}, Func{int, int, Half})"/>
    public void MultiplyAdd(Func<int, int, BFloat16> left, Func<int, int, BFloat16> right) => AddProduct(left, right);

    /// <summary>Replaces each of this item's elements by <c>change(row, column, element)</c>.</summary>
    /// <exception cref="InvalidOperationException">The group's size is no multiple of 32.</exception>
    public void Update(Func<int, int, float, float> change)
    {
        CheckGroup();
        UpdateByIndex((index, sum) => change(RowOf(index), ColumnOf(index), sum));
    }

    /// <summary>Calls <c>use(row, column, element)</c> for each of this item's elements, as to store it.</summary>
    /// <exception cref="InvalidOperationException">The group's size is no multiple of 32.</exception>
    public readonly void ForEach(Action<int, int, float> use)
    {
        MatrixTile copy = this;
        copy.Update((row, column, element) =>
        {
            use(row, column, element);
            return element;
        });
    }

    /// <summary>
    /// Also takes floats, which saves a device without tensor cores from converting each element many times.
    /// </summary>
    internal void AddProduct<T>(
        SharedArray<T> left, int leftStart, int leftStride, SharedArray<T> right, int rightStart, int rightStride)
        where T : unmanaged
    {
        if (((leftStart | leftStride | rightStart | rightStride) & 7) != 0)
            throw new ArgumentException("The starts and strides of a tile's factors must be multiples of 8 elements.");
        if (HasTensorCores<T>())
            AddOnTensorCores(left, leftStart, leftStride, right, rightStart, rightStride);
        else if (HasCooperativeMatrices<T>())
            AddCooperatively(left, leftStart, leftStride, right, rightStart, rightStride);
        else
            AddOneByOne((row, k) => left[leftStart + row * leftStride + k],
                (k, column) => right[rightStart + k * rightStride + column]);
    }

    private void AddProduct<T>(Func<int, int, T> left, Func<int, int, T> right) where T : unmanaged
    {
        if (HasTensorCores<T>())
            AddOnTensorCores(left, right);
        else
            AddOneByOne(left, right);
    }

    private void AddOneByOne<T>(Func<int, int, T> left, Func<int, int, T> right) where T : unmanaged
    {
        // The Debug device reports items that would part here, as they must not on CUDA.
        if (Target.IsDebug)
            GroupPrimitives.Ballot(true);
        for (int step = 0; step < Depth; step++)
        {
            int k = step;
            if (Target.IsCuda || CooperativeMatrices.AreOffered)
            {
                Update((row, column, sum) => sum + ToSingle(left(row, k)) * ToSingle(right(k, column)));
                continue;
            }
            float factor = ToSingle(right(k, Lane));
            Update((row, _, sum) => sum + ToSingle(left(row, k)) * factor);
        }
    }

    internal static float ToSingle<T>(T value) where T : unmanaged =>
        typeof(T) == typeof(Half) ? (float)Unsafe.BitCast<T, Half>(value)
        : typeof(T) == typeof(BFloat16) ? Unsafe.BitCast<T, BFloat16>(value)
        : Unsafe.BitCast<T, float>(value);

    private static void CheckGroup()
    {
        if (Collectives.ItemCount % Size != 0)
            throw new InvalidOperationException("A group that uses a MatrixTile must have a multiple of 32 items.");
    }

    // Without matrix units an item holds a column, so that SIMD lanes read one element of the left factor and a row of
    // the right.
    private static int RowOf(int index) =>
        Target.IsCuda ? (index & 16) + (index & 2) * 4 + (Lane >> 2)
        : CooperativeMatrices.AreOffered ? CooperativeMatrices.Row(index)
        : index;

    private static int ColumnOf(int index) =>
        Target.IsCuda ? (index & 12) * 2 + (Lane & 3) * 2 + (index & 1)
        : CooperativeMatrices.AreOffered ? CooperativeMatrices.Column(index)
        : Lane;

    private void UpdateByIndex(Func<int, float, float> change)
    {
        top0.Update(0, change);
        top1.Update(4, change);
        top2.Update(8, change);
        top3.Update(12, change);
        bottom0.Update(16, change);
        bottom1.Update(20, change);
        bottom2.Update(24, change);
        bottom3.Update(28, change);
    }

    private struct Quad
    {
        public (float, float, float, float) Sums;

        public void Update(int first, Func<int, float, float> change)
        {
            Sums.Item1 = change(first, Sums.Item1);
            Sums.Item2 = change(first + 1, Sums.Item2);
            Sums.Item3 = change(first + 2, Sums.Item3);
            Sums.Item4 = change(first + 3, Sums.Item4);
        }
    }
}
