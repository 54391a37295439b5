using Kiln.Algorithms;

namespace Kiln;

public static partial class MatrixExtensions
{
    /// <summary>Sets <paramref name="result"/> to the product, summed as floats. CUDA uses its tensor cores.</summary>
    /// <remarks>
    /// Widths that are multiples of 8 are much the fastest there. <see cref="MatrixTile"/> says how sums round.
    /// </remarks>
    /// <inheritdoc cref="Multiply{T}(DeviceArray2D{T}, DeviceArray2D{T}, DeviceArray2D{T})" path="/exception"/>
    public static void Multiply(
        this DeviceArray2D<Half> left, DeviceArray2D<Half> right, DeviceArray2D<float> result) =>
        MultiplyInTiles(left, right, result, adds: false);

    /// <inheritdoc cref="Multiply(DeviceArray2D{Half}, DeviceArray2D{Half}, DeviceArray2D{float})"/>
    public static void Multiply(
        this DeviceArray2D<BFloat16> left, DeviceArray2D<BFloat16> right, DeviceArray2D<float> result) =>
        MultiplyInTiles(left, right, result, adds: false);

    /// <summary>Adds the product, summed as floats, to <paramref name="result"/>. CUDA uses its tensor cores.</summary>
    /// <inheritdoc cref="Multiply(DeviceArray2D{Half}, DeviceArray2D{Half}, DeviceArray2D{float})"/>
    public static void MultiplyAdd(
        this DeviceArray2D<Half> left, DeviceArray2D<Half> right, DeviceArray2D<float> result) =>
        MultiplyInTiles(left, right, result, adds: true);

    /// <inheritdoc cref="MultiplyAdd(DeviceArray2D{Half}, DeviceArray2D{Half}, DeviceArray2D{float})"/>
    public static void MultiplyAdd(
        this DeviceArray2D<BFloat16> left, DeviceArray2D<BFloat16> right, DeviceArray2D<float> result) =>
        MultiplyInTiles(left, right, result, adds: true);

    private static void MultiplyInTiles<T>(
        DeviceArray2D<T> left, DeviceArray2D<T> right, DeviceArray2D<float> result, bool adds)
        where T : unmanaged
    {
        CheckProduct(left, right, result);
        if (result.LongLength > 0)
            TileProduct<T>.Run(left, right, result, adds);
    }
}
