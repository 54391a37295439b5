using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using Kiln.Algorithms;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>Dense matrices: a <see cref="DeviceArray2D{T}"/> has <c>Height</c> rows and <c>Width</c> columns.</summary>
/// <remarks>
/// Elements are of any type that can add and multiply. Products of <see cref="float"/> and <see cref="double"/> use
/// <see cref="float.MultiplyAddEstimate"/>, and sum in an order that does not depend on the device.
/// </remarks>
[RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
public static partial class MatrixExtensions
{
    /// <summary>Gives a new array with the product.</summary>
    /// <exception cref="ArgumentException">The shapes do not fit, or the arrays' devices differ.</exception>
    public static DeviceArray2D<T> Multiply<T>(this DeviceArray2D<T> left, DeviceArray2D<T> right)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        CheckFactors(left, right);
        return Operands.Fill(left.Device.Allocate<T>(right.Width, left.Height), result => left.Multiply(right, result));
    }

    /// <summary>Sets <paramref name="result"/> to the product.</summary>
    /// <exception cref="ArgumentException">
    /// The shapes do not fit, the result overlaps a factor, or the arrays' devices differ.
    /// </exception>
    public static void Multiply<T>(this DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        Multiply(left, right, result, adds: false);

    /// <summary>Adds the product to <paramref name="result"/>.</summary>
    /// <inheritdoc cref="Multiply{T}(DeviceArray2D{T}, DeviceArray2D{T}, DeviceArray2D{T})" path="/exception"/>
    public static void MultiplyAdd<T>(this DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        Multiply(left, right, result, adds: true);

    /// <summary>Gives a new array with the product of a matrix and a column vector.</summary>
    /// <inheritdoc cref="Multiply{T}(DeviceArray2D{T}, DeviceArray2D{T})" path="/exception"/>
    public static DeviceArray<T> Multiply<T>(this DeviceArray2D<T> matrix, DeviceArray<T> vector)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        Operands.Fill(Operands.DeviceOf(matrix).Allocate<T>(matrix.Height), result => matrix.Multiply(vector, result));

    /// <summary>Sets <paramref name="result"/> to the product of a matrix and a column vector.</summary>
    /// <inheritdoc cref="Multiply{T}(DeviceArray2D{T}, DeviceArray2D{T}, DeviceArray2D{T})" path="/exception"/>
    public static void Multiply<T>(this DeviceArray2D<T> matrix, DeviceArray<T> vector, DeviceArray<T> result)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        CheckVectors(Operands.DeviceOf(matrix), matrix.Width, matrix.Height, vector, result);
        Operands.CheckApart(matrix, result);
        MatrixVectorProduct<T>.Run(matrix, vector, result);
    }

    /// <summary>Gives a new array whose rows are the columns of <paramref name="matrix"/>.</summary>
    public static DeviceArray2D<T> Transpose<T>(this DeviceArray2D<T> matrix) where T : unmanaged =>
        Operands.Fill(Operands.DeviceOf(matrix).Allocate<T>(matrix.Height, matrix.Width), matrix.Transpose);

    /// <summary>Sets the rows of <paramref name="result"/> to the columns of <paramref name="matrix"/>.</summary>
    /// <exception cref="ArgumentException">
    /// The shapes do not fit, the arrays overlap, or their devices differ.
    /// </exception>
    public static void Transpose<T>(this DeviceArray2D<T> matrix, DeviceArray2D<T> result) where T : unmanaged
    {
        Operands.CheckOn(Operands.DeviceOf(matrix), result);
        CheckShape(result, matrix.Height, matrix.Width);
        Operands.CheckApart(matrix, result);
        Transposition.Run(matrix, result);
    }

    internal static void CheckVectors<T>(
        Device device, int width, int height, DeviceArray<T> vector, DeviceArray<T> result) where T : unmanaged
    {
        Operands.CheckOn(device, vector);
        Operands.CheckOn(device, result);
        if (vector.LongLength != width)
        {
            throw new ArgumentException(
                $"The matrix has {width} columns, but the vector has {vector.LongLength} elements.", nameof(vector));
        }
        if (result.LongLength != height)
        {
            throw new ArgumentException(
                $"The matrix has {height} rows, but the result has {result.LongLength} elements.", nameof(result));
        }
        Operands.CheckApart(vector, result);
    }

    private static void Multiply<T>(DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<T> result, bool adds)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        CheckProduct(left, right, result);
        if (result.LongLength > 0 && (left.Device.HasFewThreads() || !SlabProduct.TryRun(left, right, result, adds)))
            PanelProduct<T>.Run(left, right, result, adds);
    }

    private static void CheckProduct<T, TResult>(
        DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<TResult> result)
        where T : unmanaged
        where TResult : unmanaged
    {
        CheckFactors(left, right);
        Operands.CheckOn(left.Device, result);
        CheckShape(result, right.Width, left.Height);
        Operands.CheckApart(left, result);
        Operands.CheckApart(right, result);
    }

    private static void CheckFactors<T>(DeviceArray2D<T> left, DeviceArray2D<T> right) where T : unmanaged
    {
        Operands.CheckOn(Operands.DeviceOf(left), right);
        if (left.Width != right.Height)
        {
            throw new ArgumentException(
                $"The left matrix has {left.Width} columns (its Width), but the right one has {right.Height} rows " +
                "(its Height).", nameof(right));
        }
    }

    private static void CheckShape<T>(DeviceArray2D<T> result, int width, int height) where T : unmanaged
    {
        if (result.Width != width || result.Height != height)
        {
            throw new ArgumentException(
                $"The result must have Width {width} and Height {height}, not {result.Width} and {result.Height}.",
                nameof(result));
        }
    }
}
