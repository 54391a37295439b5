using System.Numerics;

namespace Kiln.Bench.Workloads;

internal static class Geometry
{
    /// <summary>The even-odd rule against a star of 16 corners.</summary>
    public static Workload PointInPolygon(int count)
    {
        Vector2[] points = new Random(26).Many(count, r => new Vector2(r.Between(-1, 1), r.Between(-1, 1)));
        Vector2[] star = [.. Enumerable.Range(0, 16).Select(corner =>
            (corner % 2 == 0 ? 1 : 0.5f) * new Vector2(float.CosPi(corner / 8f), float.SinPi(corner / 8f)))];
        var inside = new bool[count];
        return new(count, i => inside[i] = Contains(star, points[i]), inside);
    }

    /// <summary>Blends each vertex between two of 32 bone matrices.</summary>
    public static Workload Skinning(int count)
    {
        var random = new Random(27);
        Matrix4x4[] bones = random.Many(32, r =>
            Matrix4x4.CreateFromYawPitchRoll(r.NextSingle(), r.NextSingle(), r.NextSingle())
            * Matrix4x4.CreateTranslation(r.Between(-Vector3.One, Vector3.One)));
        Vertex[] mesh = random.Many(count, r =>
            new Vertex(r.Between(-Vector3.One, Vector3.One), (short)r.Next(32), (short)r.Next(32), r.NextSingle()));
        var posed = new Vector3[count];
        return new(count, i =>
        {
            var (position, first, second, weight) = mesh[i];
            posed[i] = Vector3.Lerp(
                Vector3.Transform(position, bones[first]), Vector3.Transform(position, bones[second]), weight);
        }, posed);
    }

    private static bool Contains(ReadOnlySpan<Vector2> polygon, Vector2 point)
    {
        bool inside = false;
        Vector2 from = polygon[^1];
        foreach (Vector2 to in polygon)
        {
            if (to.Y > point.Y != from.Y > point.Y
                && point.X < to.X + (from.X - to.X) * (point.Y - to.Y) / (from.Y - to.Y))
                inside = !inside;
            from = to;
        }
        return inside;
    }

    private readonly record struct Vertex(Vector3 Position, short FirstBone, short SecondBone, float Weight);
}
