using Kiln.Images;

namespace Kiln;

/// <summary>
/// GLSL's functions, constructors, swizzles and operators for the vectors of <c>System.Numerics</c>, under GLSL's
/// names: <c>using static Kiln.Glsl;</c>. They are plain C#, and so run on the host too.
/// </summary>
// GenerateGlsl.cs adds the forms for vectors, and the swizzles.
public static partial class Glsl
{
    /// <summary>Degrees as radians.</summary>
    public static float radians(float x) => x * (MathF.PI / 180);

    /// <summary>Radians as degrees.</summary>
    public static float degrees(float x) => x * (180 / MathF.PI);

    /// <summary>The sine.</summary>
    public static float sin(float x) => MathF.Sin(x);

    /// <summary>The cosine.</summary>
    public static float cos(float x) => MathF.Cos(x);

    /// <summary>The tangent.</summary>
    public static float tan(float x) => MathF.Tan(x);

    /// <summary>The inverse sine.</summary>
    public static float asin(float x) => MathF.Asin(x);

    /// <summary>The inverse cosine.</summary>
    public static float acos(float x) => MathF.Acos(x);

    /// <summary>The inverse tangent.</summary>
    public static float atan(float x) => MathF.Atan(x);

    /// <summary>The hyperbolic sine.</summary>
    public static float sinh(float x) => MathF.Sinh(x);

    /// <summary>The hyperbolic cosine.</summary>
    public static float cosh(float x) => MathF.Cosh(x);

    /// <summary>The hyperbolic tangent.</summary>
    public static float tanh(float x) => MathF.Tanh(x);

    /// <summary>The inverse hyperbolic sine.</summary>
    public static float asinh(float x) => MathF.Asinh(x);

    /// <summary>The inverse hyperbolic cosine.</summary>
    public static float acosh(float x) => MathF.Acosh(x);

    /// <summary>The inverse hyperbolic tangent.</summary>
    public static float atanh(float x) => MathF.Atanh(x);

    /// <summary>The angle of the point (x, y), from -π to π.</summary>
    public static float atan(float y, float x) => MathF.Atan2(y, x);

    /// <summary>x to the power of y.</summary>
    public static float pow(float x, float y) => MathF.Pow(x, y);

    /// <summary>e to the power of x.</summary>
    public static float exp(float x) => MathF.Exp(x);

    /// <summary>2 to the power of x.</summary>
    public static float exp2(float x) => float.Exp2(x);

    /// <summary>The natural logarithm.</summary>
    public static float log(float x) => MathF.Log(x);

    /// <summary>The logarithm to base 2.</summary>
    public static float log2(float x) => MathF.Log2(x);

    /// <summary>The square root.</summary>
    public static float sqrt(float x) => MathF.Sqrt(x);

    /// <summary>The reciprocal of the square root.</summary>
    public static float inversesqrt(float x) => 1 / MathF.Sqrt(x);

    /// <summary>The magnitude.</summary>
    public static float abs(float x) => MathF.Abs(x);

    /// <summary>1, 0 or -1. NaN gives 0.</summary>
    public static float sign(float x) => x > 0 ? 1 : x < 0 ? -1 : 0;

    /// <summary>Rounds down.</summary>
    public static float floor(float x) => MathF.Floor(x);

    /// <summary>Rounds up.</summary>
    public static float ceil(float x) => MathF.Ceiling(x);

    /// <summary>Rounds towards zero.</summary>
    public static float trunc(float x) => MathF.Truncate(x);

    /// <summary>Rounds to the nearest whole number, and a tie to the even one.</summary>
    public static float round(float x) => MathF.Round(x);

    /// <summary>What x has above its floor.</summary>
    public static float fract(float x) => x - floor(x);

    /// <summary>The remainder with the sign of y, unlike <c>%</c>.</summary>
    public static float mod(float x, float y) => x - y * floor(x / y);

    /// <summary>The smaller one, or x if either is NaN.</summary>
    public static float min(float x, float y) => y < x ? y : x;

    /// <summary>The larger one, or x if either is NaN.</summary>
    public static float max(float x, float y) => x < y ? y : x;

    /// <summary>Limits x to a range.</summary>
    public static float clamp(float x, float low, float high) => min(max(x, low), high);

    /// <summary>Limits x to the range from 0 to 1, as in HLSL. NaN gives 0.</summary>
    public static float saturate(float x) => Channel.Saturate(x);

    /// <summary>Goes from x to y as a goes from 0 to 1.</summary>
    public static float mix(float x, float y, float a) => x * (1 - a) + y * a;

    /// <summary>0 below the edge, and 1 from it on.</summary>
    public static float step(float edge, float x) => x < edge ? 0 : 1;

    /// <summary>Rises from 0 at the first edge to 1 at the second, with no slope at either.</summary>
    public static float smoothstep(float edge0, float edge1, float x)
    {
        float t = saturate((x - edge0) / (edge1 - edge0));
        return t * t * (3 - 2 * t);
    }

    /// <summary><c>a * b + c</c>, rounded once.</summary>
    public static float fma(float a, float b, float c) => MathF.FusedMultiplyAdd(a, b, c);

    /// <summary>The magnitude.</summary>
    public static float length(float x) => abs(x);

    /// <summary>The magnitude.</summary>
    public static int abs(int x) => x < 0 ? -x : x;

    /// <summary>The smaller one.</summary>
    public static int min(int x, int y) => Math.Min(x, y);

    /// <summary>The larger one.</summary>
    public static int max(int x, int y) => Math.Max(x, y);

    /// <summary>Limits x to a range.</summary>
    public static int clamp(int x, int low, int high) => min(max(x, low), high);
}
