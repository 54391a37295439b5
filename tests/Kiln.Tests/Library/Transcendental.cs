using static Kiln.Tests.Library.Real;

namespace Kiln.Tests.Library;

public enum Transcendental
{
    Sin, Cos, Tan, SinOfSinCos, CosOfSinCos, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    Exp, Log, Log2, Log10, Pow, Cbrt,
}

/// <summary>Each function in double, in float and exactly. Only Atan2 and Pow use the second argument.</summary>
internal static class TranscendentalFunctions
{
    public static double Of(this Transcendental function, double x, double y) => function switch
    {
        Transcendental.Sin => Math.Sin(x),
        Transcendental.Cos => Math.Cos(x),
        Transcendental.Tan => Math.Tan(x),
        Transcendental.SinOfSinCos => Math.SinCos(x).Sin,
        Transcendental.CosOfSinCos => Math.SinCos(x).Cos,
        Transcendental.Asin => Math.Asin(x),
        Transcendental.Acos => Math.Acos(x),
        Transcendental.Atan => Math.Atan(x),
        Transcendental.Atan2 => Math.Atan2(x, y),
        Transcendental.Sinh => Math.Sinh(x),
        Transcendental.Cosh => Math.Cosh(x),
        Transcendental.Tanh => Math.Tanh(x),
        Transcendental.Asinh => Math.Asinh(x),
        Transcendental.Acosh => Math.Acosh(x),
        Transcendental.Atanh => Math.Atanh(x),
        Transcendental.Exp => Math.Exp(x),
        Transcendental.Log => Math.Log(x),
        Transcendental.Log2 => Math.Log2(x),
        Transcendental.Log10 => Math.Log10(x),
        Transcendental.Pow => Math.Pow(x, y),
        _ => Math.Cbrt(x),
    };

    public static float Of(this Transcendental function, float x, float y) => function switch
    {
        Transcendental.Sin => MathF.Sin(x),
        Transcendental.Cos => MathF.Cos(x),
        Transcendental.Tan => MathF.Tan(x),
        Transcendental.SinOfSinCos => MathF.SinCos(x).Sin,
        Transcendental.CosOfSinCos => MathF.SinCos(x).Cos,
        Transcendental.Asin => MathF.Asin(x),
        Transcendental.Acos => MathF.Acos(x),
        Transcendental.Atan => MathF.Atan(x),
        Transcendental.Atan2 => MathF.Atan2(x, y),
        Transcendental.Sinh => MathF.Sinh(x),
        Transcendental.Cosh => MathF.Cosh(x),
        Transcendental.Tanh => MathF.Tanh(x),
        Transcendental.Asinh => MathF.Asinh(x),
        Transcendental.Acosh => MathF.Acosh(x),
        Transcendental.Atanh => MathF.Atanh(x),
        Transcendental.Exp => MathF.Exp(x),
        Transcendental.Log => MathF.Log(x),
        Transcendental.Log2 => MathF.Log2(x),
        Transcendental.Log10 => MathF.Log10(x),
        Transcendental.Pow => MathF.Pow(x, y),
        _ => MathF.Cbrt(x),
    };

    /// <summary>Needs finite arguments other than zero, at which the function is finite.</summary>
    public static Real Exactly(this Transcendental function, Real x, Real y) => function switch
    {
        Transcendental.Sin or Transcendental.SinOfSinCos => Sin(x),
        Transcendental.Cos or Transcendental.CosOfSinCos => Cos(x),
        Transcendental.Tan => Sin(x) / Cos(x),
        Transcendental.Asin => Atan2(x, Sqrt(1 - x * x)),
        Transcendental.Acos => Atan2(Sqrt(1 - x * x), x),
        Transcendental.Atan => Atan(x),
        Transcendental.Atan2 => Atan2(x, y),
        Transcendental.Sinh => (Exp(x) - Exp(-x)) / 2,
        Transcendental.Cosh => (Exp(x) + Exp(-x)) / 2,
        Transcendental.Tanh => x.Sign * (2 / (1 + Exp(-2 * Abs(x))) - 1),
        Transcendental.Asinh => x.Sign * Log(Abs(x) + Sqrt(x * x + 1)),
        Transcendental.Acosh => Log(x + Sqrt(x * x - 1)),
        Transcendental.Atanh => Log((1 + x) / (1 - x)) / 2,
        Transcendental.Exp => Exp(x),
        Transcendental.Log => Log(x),
        Transcendental.Log2 => Log(x) / Ln2,
        Transcendental.Log10 => Log(x) / Log(10),
        Transcendental.Pow => (double.IsOddInteger((double)y) ? x.Sign : 1) * Exp(y * Log(Abs(x))),
        _ => x.Sign * Exp(Log(Abs(x)) / 3),
    };
}
