using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln;

public partial struct MatrixTile
{
    internal static bool HasCooperativeMatrices<T>() => typeof(T) == typeof(Half) && CooperativeMatrices.AreOffered;

    /// <summary>The arrays hold halves, whatever their type, and the starts and strides count those.</summary>
    internal void AddCooperatively<T>(
        SharedArray<T> left, int leftStart, int leftStride, SharedArray<T> right, int rightStart, int rightStride)
        where T : unmanaged
    {
        CheckFactor(Halves(left), leftStart, leftStride, Size, Depth);
        CheckFactor(Halves(right), rightStart, rightStride, Depth, Size);
        if (!CooperativeMatrices.AreDealtEvenly || (leftStride | rightStride) < 0)
        {
            AddOneByOne(
                (row, k) => HalfAt(left, leftStart + row * leftStride + k),
                (k, column) => HalfAt(right, rightStart + k * rightStride + column));
            return;
        }
        AwaitAllLanes();
        UpdateByIndex((index, sum) =>
        {
            CooperativeMatrices.Put(index, sum);
            return sum;
        });
        CooperativeMatrices.MultiplyAdd(
            ref HalfAt(left, leftStart), leftStride, ref HalfAt(right, rightStart), rightStride);
        UpdateByIndex((index, _) => CooperativeMatrices.Take(index));
    }

    private static Span<Half> Halves<T>(SharedArray<T> array) where T : unmanaged =>
        MemoryMarshal.Cast<T, Half>(array.Span);

    private static ref Half HalfAt<T>(SharedArray<T> array, int index) where T : unmanaged =>
        ref Unsafe.Add(ref MemoryMarshal.GetReference(Halves(array)), index);

    /// <summary>Each item checks the first row and the last, because its subgroup reads them together.</summary>
    private static void CheckFactor(Span<Half> halves, int start, int stride, int rows, int columns)
    {
        long last = start + (rows - 1L) * stride;
        _ = ref halves[(int)Math.Max(Math.Min(start, last), -1)];
        _ = ref halves[(int)Math.Min(Math.Max(start, last) + columns - 1, int.MaxValue)];
    }
}
