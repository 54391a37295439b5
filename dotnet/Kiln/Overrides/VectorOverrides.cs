using System.Numerics;

namespace Kiln.Overrides;

/// <summary>Where the portable path of a vector operation differs from the one that the CLR takes.</summary>
internal static class VectorOverrides
{
    /// <summary>One lane of an integer vector, whose least value wraps and does not throw.</summary>
    public static T CopySign<T>(T value, T sign) where T : INumber<T> =>
        typeof(T) == typeof(float) || typeof(T) == typeof(double) ? T.CopySign(value, sign)
        : T.IsNegative(value) == T.IsNegative(sign) ? value : -value;
}
