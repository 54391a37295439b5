using System.Numerics;

namespace Kiln.Algorithms;

/// <summary>
/// A dense matrix times a vector. Neighbouring items share a stretch of a row, so that their loads join.
/// </summary>
internal static class MatrixVectorProduct<T>
    where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
{
    private const int Lanes = 32, Stretch = 256 * Lanes, ShortestShared = 4 * Lanes;

    public static void Run(DeviceArray2D<T> matrix, DeviceArray<T> vector, DeviceArray<T> result)
    {
        Device device = Arithmetic<T>.For(matrix.Device);
        int shared = matrix.Width < ShortestShared ? 0 : matrix.Width & -Lanes;
        int stretches = Tuning.DivideUp(shared, Stretch);
        using DeviceArray2D<T> partials = device.Allocate<T>(stretches * Lanes, matrix.Height);
        Arithmetic<T>.For(device, Lanes).For(Lanes, stretches, matrix.Height, (lane, stretch, y) =>
        {
            int start = stretch * Stretch, end = start + Math.Min(Stretch, shared - start);
            T sum = T.AdditiveIdentity;
            for (int x = start; x < end; x += Lanes)
                sum = Arithmetic<T>.MultiplyAdd(matrix[x + lane, y], vector[x + lane], sum);
            partials[stretch * Lanes + lane, y] = sum;
        });
        device.For(matrix.Height, y =>
        {
            T sum = T.AdditiveIdentity;
            for (int x = 0; x < partials.Width; x++)
                sum += partials[x, y];
            for (int x = shared; x < matrix.Width; x++)
                sum = Arithmetic<T>.MultiplyAdd(matrix[x, y], vector[x], sum);
            result[y] = sum;
        });
    }
}
