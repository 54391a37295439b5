using System.Numerics;
using System.Runtime.InteropServices;

namespace Kiln.Tests.Library;

public class NumericsTests
{
    private static T[] Values<T>(int seed) where T : struct => As<T>(Floats(16 * Few, seed, -4, 4));

    /// <summary>
    /// For operations that .NET fuses on some processors and not on others: short sums of products of quarters are
    /// exact either way.
    /// </summary>
    private static T[] Quarters<T>(int seed) where T : struct =>
        As<T>(Array.ConvertAll(Ints(16 * Few, seed, -16, 16), k => k / 4f));

    private static T[] As<T>(float[] parts) where T : struct =>
        MemoryMarshal.Cast<float, T>(parts.AsSpan())[..Few].ToArray();

    [Theory, EachDevice]
    public void Vector2HasOperatorsAndGeometry(Device device) => device.MatchesClr(run =>
    {
        Vector2[] a = Values<Vector2>(1), b = Values<Vector2>(2);
        var o = new (Vector2, Vector2, Vector2, float, float, bool)[Few];
        run.For(Few, i => o[i] = (-a[i] * b[i] / 3 + Vector2.One, Vector2.Normalize(a[i]),
            Vector2.Clamp(a[i], new Vector2(-1), new Vector2(1, 2)), Vector2.Dot(a[i], b[i]),
            Vector2.Distance(a[i], b[i]), a[i] == a[3]));
        return o;
    });

    [Theory, EachDevice]
    public void Vector3HasOperatorsAndGeometry(Device device) => device.MatchesClr(run =>
    {
        Vector3[] a = Values<Vector3>(3), b = Values<Vector3>(4);
        var o = new (Vector3, Vector3, Vector3, Vector3, float, float, bool)[Few];
        run.For(Few, i => o[i] = (a[i] / b[i] - 2 * a[i], Vector3.Normalize(a[i]), Vector3.Min(a[i], b[i]),
            Vector3.SquareRoot(Vector3.Abs(a[i])), Vector3.Dot(a[i], b[i]), a[i].Length(), a[i] != a[3]));
        return o;
    });

    [Theory, EachDevice]
    public void Vector4HasOperatorsAndGeometry(Device device) => device.MatchesClr(run =>
    {
        Vector4[] a = Values<Vector4>(5), b = Values<Vector4>(6);
        var o = new (Vector4, Vector4, Vector4, float, float, bool)[Few];
        run.For(Few, i => o[i] = (a[i] * b[i] + Vector4.UnitW, Vector4.Normalize(a[i]), Vector4.Max(a[i], b[i]),
            Vector4.Dot(a[i], b[i]), Vector4.DistanceSquared(a[i], b[i]), a[i].Equals(a[3])));
        return o;
    });

    [Theory, EachDevice]
    public void ComponentsAreReadAndWrittenOneByOne(Device device) => device.MatchesClr(run =>
    {
        Vector3[] a = Values<Vector3>(7);
        var o = new Vector4[Few];
        run.For(Few, i =>
        {
            a[i].Y = a[i][i % 3];
            o[i] = new Vector4(new Vector3(new Vector2(a[i].Z, i), a[i].X), 1);
            o[i][i % 4] = -1;
        });
        return (a, o);
    });

    [Theory, EachDevice]
    public void VectorsAreCrossedReflectedAndBlended(Device device) => device.MatchesClr(run =>
    {
        Vector3[] a = Quarters<Vector3>(8), b = Quarters<Vector3>(9);
        var o = new (Vector3, Vector3, Vector3)[Few];
        run.For(Few, i =>
            o[i] = (Vector3.Cross(a[i], b[i]), Vector3.Reflect(a[i], b[i]), Vector3.Lerp(a[i], b[i], 0.25f)));
        return o;
    });

    [Theory, EachDevice]
    public void MatricesMultiplyAndTransform(Device device) => device.MatchesClr(run =>
    {
        Matrix4x4[] m = Quarters<Matrix4x4>(10);
        Vector4[] v = Quarters<Vector4>(11);
        var o = new (Matrix4x4, Vector4, Vector3)[Few];
        run.For(Few, i => o[i] = (m[i] * Matrix4x4.Transpose(m[i % 3]), Vector4.Transform(v[i], m[i]),
            Vector3.Transform(v[i].AsVector3(), Matrix4x4.CreateTranslation(i, 1, 2))));
        return o;
    });

    [Theory, EachDevice]
    public void PlaneTransformsCompose(Device device) => device.MatchesClr(run =>
    {
        Matrix3x2[] m = Quarters<Matrix3x2>(12);
        var o = new (Vector2, float)[Few];
        run.For(Few, i => o[i] =
            (Vector2.Transform(new Vector2(i, 1), m[i] * Matrix3x2.CreateScale(2)), m[i].GetDeterminant()));
        return o;
    });

    [Theory, EachDevice]
    public void QuaternionsMultiplyAndRotate(Device device) => device.MatchesClr(run =>
    {
        Quaternion[] q = Quarters<Quaternion>(13);
        var o = new (Quaternion, Vector3, float)[Few];
        run.For(Few, i => o[i] = (q[i] * Quaternion.Conjugate(q[i % 5]), Vector3.Transform(Vector3.UnitX, q[i]),
            Plane.DotCoordinate(new Plane(1, 2, 3, 4), new Vector3(i))));
        return o;
    });

    [Theory, EachDevice]
    public void AMatrixIsInvertedToTheBit(Device device) => device.MatchesClr(run =>
    {
        float[] cells = Floats(16 * Few, 41, -3, 3), inverses = new float[cells.Length];
        run.For(Few, i => Matrix4x4.Invert(MemoryMarshal.Cast<float, Matrix4x4>(cells.AsSpan())[i],
            out MemoryMarshal.Cast<float, Matrix4x4>(inverses.AsSpan())[i]));
        return inverses;
    });

    [Theory, EachDevice]
    public void RotationsAreInterpolatedAndInverted(Device device)
    {
        static Vector3 Turn(int i)
        {
            var end = Quaternion.CreateFromYawPitchRoll(i * 0.05f, 0.7f, -0.4f);
            var rotation = Matrix4x4.CreateFromQuaternion(Quaternion.Slerp(Quaternion.Identity, end, 0.3f));
            return Matrix4x4.Invert(rotation, out Matrix4x4 back) ? Vector3.Transform(Vector3.One, back) : default;
        }

        var o = new Vector3[Few];
        device.For(Few, i => o[i] = Turn(i));
        Assert.All(o, (turned, i) => Assert.InRange(Vector3.Distance(Turn(i), turned), 0, 1e-5));
    }

    [Theory, EachDevice]
    public void ComplexNumbersFindRoots(Device device) => device.MatchesClr(run =>
    {
        Complex[] z = Make(Few, i => new Complex(i % 6 * 0.5 - 1.45, i / 6 * 0.5 - 1.45));
        run.For(Few, i =>
        {
            for (int k = 0; k < i % 6; k++)
                z[i] -= (z[i] * z[i] * z[i] - 1) / (3 * z[i] * z[i]);
        });
        return z;
    });

    // The width of Vector<T> is the device's business, so the kernel's result must not depend on it.
    [Theory, EachDevice]
    public void VectorsOfTheMachinesWidthAreSummed(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(Few + 32, 14), o = new int[Few];
        run.For(Few, i =>
        {
            Vector<int> sums = Vector<int>.Zero;
            for (int k = 0; k < 32; k += Vector<int>.Count)
                sums += new Vector<int>(a, i + k) * 3;
            o[i] = Vector.Sum(sums);
        });
        return o;
    });
}
