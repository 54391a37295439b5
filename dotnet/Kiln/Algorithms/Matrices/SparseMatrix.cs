using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using Kiln.Algorithms;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>A matrix in compressed sparse rows (CSR) that stays on a device. Its pattern is fixed.</summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed class SparseMatrix<T> : IDisposable
    where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
{
    private readonly DeviceArray<int> columns;
    private readonly RowSums rows;

    internal SparseMatrix(
        Device device, ReadOnlySpan<int> rowStarts, ReadOnlySpan<int> columns, ReadOnlySpan<T> values, int width)
    {
        CheckPattern(rowStarts, columns, values.Length, width);
        (Width, Height) = (width, rowStarts.Length - 1);
        this.columns = device.Upload(columns);
        Values = device.Upload(values);
        rows = new RowSums(device, rowStarts);
    }

    /// <summary>The device that holds the matrix.</summary>
    public Device Device => Values.Device;

    /// <summary>The number of columns.</summary>
    public int Width { get; }

    /// <summary>The number of rows.</summary>
    public int Height { get; }

    /// <summary>
    /// The stored elements, in the order in which they were given. Kernels and copies may change them.
    /// </summary>
    public DeviceArray<T> Values { get; }

    /// <summary>Gives a new array with the product of this matrix and a column vector.</summary>
    /// <exception cref="ArgumentException">The vector has another length or device.</exception>
    public DeviceArray<T> Multiply(DeviceArray<T> vector) =>
        Operands.Fill(Device.Allocate<T>(Height), result => Multiply(vector, result));

    /// <summary>Sets <paramref name="result"/> to the product of this matrix and a column vector.</summary>
    /// <exception cref="ArgumentException">
    /// The lengths do not fit, the result overlaps an input, or the devices differ.
    /// </exception>
    public void Multiply(DeviceArray<T> vector, DeviceArray<T> result)
    {
        MatrixExtensions.CheckVectors(Operands.DeviceOf(Values), Width, Height, vector, result);
        Operands.CheckApart(Values, result);
        rows.Add(new Products(Values, columns, vector), result);
    }

    /// <summary>Frees the memory.</summary>
    public void Dispose()
    {
        Values.Dispose();
        columns.Dispose();
        rows.Dispose();
    }

    private static void CheckPattern(ReadOnlySpan<int> rowStarts, ReadOnlySpan<int> columns, int values, int width)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(width);
        if (columns.Length != values)
        {
            throw new ArgumentException(
                $"The lengths differ: there are {columns.Length} columns and {values} values.", nameof(values));
        }
        if (rowStarts is not [0, ..] || rowStarts[^1] != values)
        {
            throw new ArgumentException(
                $"The row starts must begin with 0 and end with the number of values, {values}. There is one more " +
                "of them than there are rows.", nameof(rowStarts));
        }
        for (int row = 0; row + 1 < rowStarts.Length; row++)
        {
            if (rowStarts[row + 1] < rowStarts[row])
            {
                throw new ArgumentException(
                    $"Row {row} starts at {rowStarts[row]}, but ends at {rowStarts[row + 1]}.", nameof(rowStarts));
            }
        }
        int stray = width == 0 ? Math.Min(columns.Length - 1, 0) : columns.IndexOfAnyExceptInRange(0, width - 1);
        if (stray >= 0)
        {
            throw new ArgumentException(
                $"Value {stray} is in column {columns[stray]}, but the width is {width}.", nameof(columns));
        }
    }

    private readonly struct Products(DeviceArray<T> values, DeviceArray<int> columns, DeviceArray<T> vector) : ITerms<T>
    {
        public T AddTo(T sum, int index) => Arithmetic<T>.MultiplyAdd(values[index], vector[columns[index]], sum);
    }
}

public sealed partial class Device
{
    /// <summary>Makes a sparse matrix on this device from a copy of its compressed rows (CSR).</summary>
    /// <param name="rowStarts">Where each row starts among the values, and then the number of values.</param>
    /// <param name="columns">Each value's column. A row's may be in any order, and repeated ones add up.</param>
    /// <param name="values">The stored elements.</param>
    /// <param name="width">The number of columns.</param>
    /// <exception cref="ArgumentException">The rows or columns are malformed. The message says where.</exception>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public SparseMatrix<T> UploadSparse<T>(
        ReadOnlySpan<int> rowStarts, ReadOnlySpan<int> columns, ReadOnlySpan<T> values, int width)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        new(this, rowStarts, columns, values, width);
}
