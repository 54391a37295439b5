using System.Numerics;
using ILGPU;
using ILGPU.Frontend;
using ILGPU.Frontend.Intrinsic;

namespace Kiln.Bench.Contenders;

/// <summary>
/// ILGPU compiles neither .NET's Vector3, which is built on hardware vectors, nor Math.Clamp, which can throw. These
/// plain forms take the place of the members that the workloads use.
/// </summary>
internal static class IlgpuReplacements
{
    public static void Register()
    {
        Replace(nameof(Vector3.Create), Create, typeof(float), typeof(float), typeof(float));
        Replace("op_Addition", Add, typeof(Vector3), typeof(Vector3));
        Replace("op_Subtraction", Subtract, typeof(Vector3), typeof(Vector3));
        Replace("op_Multiply", Multiply, typeof(Vector3), typeof(float));
        Replace(nameof(Vector3.Dot), Dot, typeof(Vector3), typeof(Vector3));
        Replace(nameof(Vector3.Normalize), Normalize, typeof(Vector3));
        Replace(nameof(Vector3.LengthSquared), LengthSquared);
        RemappedIntrinsics.AddRemapping(
            typeof(Math), typeof(IntrinsicMath), nameof(Math.Clamp), typeof(int), typeof(int), typeof(int));
    }

    private static void Replace(string name, Delegate replacement, params Type[] parameters) =>
        RemappedIntrinsics.AddRemapping(typeof(Vector3).GetMethod(name, parameters)!,
            (ref InvocationContext call) => call.Method = replacement.Method);

    private static Vector3 Create(float x, float y, float z) => new() { X = x, Y = y, Z = z };

    private static Vector3 Add(Vector3 a, Vector3 b) => Create(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

    private static Vector3 Subtract(Vector3 a, Vector3 b) => Create(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

    private static Vector3 Multiply(Vector3 a, float scale) => Create(a.X * scale, a.Y * scale, a.Z * scale);

    private static float Dot(Vector3 a, Vector3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

    private static float LengthSquared(ref Vector3 a) => Dot(a, a);

    private static Vector3 Normalize(Vector3 a)
    {
        float length = MathF.Sqrt(Dot(a, a));
        return Create(a.X / length, a.Y / length, a.Z / length);
    }
}
