using System.Numerics;

namespace Kiln.Algorithms;

/// <summary>What all products do with their elements.</summary>
internal static class Arithmetic<T>
    where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
{
    public static T MultiplyAdd(T left, T right, T sum)
    {
        if (typeof(T) == typeof(float))
            return (T)(object)float.MultiplyAddEstimate((float)(object)left, (float)(object)right, (float)(object)sum);
        if (typeof(T) == typeof(double))
            return (T)(object)double.MultiplyAddEstimate(
                (double)(object)left, (double)(object)right, (double)(object)sum);
        return sum + left * right;
    }

    /// <summary>The device for a product. Operators of the user's own types keep their bounds checks.</summary>
    public static Device For(Device device, int vectorWidth = 0) => typeof(T).IsPrimitive
        ? device.Cancellable(vectorWidth)
        : device.With(device.Options with { VectorWidth = vectorWidth });
}
