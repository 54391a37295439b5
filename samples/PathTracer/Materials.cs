using System.Numerics;

internal abstract class Material(Vector3 color)
{
    /// <summary>The share of red, green and blue that a bounce keeps.</summary>
    public virtual Vector3 ColorAt(Vector3 point) => color;

    /// <summary>Where a ray goes next. The result may have any length.</summary>
    public abstract Vector3 Scatter(Vector3 direction, Vector3 normal, ref Pcg random);

    /// <summary>Schlick's estimate of how much a clear surface reflects.</summary>
    protected static float Reflectance(float cosine)
    {
        float grazing = 1 - cosine, square = grazing * grazing;
        return 0.04f + 0.96f * square * square * grazing;
    }
}

internal class Matte(Vector3 color) : Material(color)
{
    public override Vector3 Scatter(Vector3 direction, Vector3 normal, ref Pcg random) =>
        normal + 0.999f * random.NextDirection();
}

internal sealed class Tiles(Vector3 light, Vector3 dark) : Matte(light)
{
    public override Vector3 ColorAt(Vector3 point) =>
        (int)(MathF.Floor(point.X + point.Z) + MathF.Floor(point.X - point.Z)) % 2 == 0 ? base.ColorAt(point) : dark;
}

internal sealed class Metal(Vector3 color, float roughness) : Material(color)
{
    public override Vector3 Scatter(Vector3 direction, Vector3 normal, ref Pcg random) =>
        Vector3.Reflect(direction, normal) + roughness * random.NextDirection();
}

internal sealed class Glass(Vector3 color, float index) : Material(color)
{
    public override Vector3 Scatter(Vector3 direction, Vector3 normal, ref Pcg random)
    {
        bool enters = Vector3.Dot(direction, normal) < 0;
        Vector3 facing = enters ? normal : -normal;
        Vector3 bent = Kiln.Glsl.refract(direction, facing, enters ? 1 / index : index);
        bool reflects = bent == Vector3.Zero || random.Next() < Reflectance(-Vector3.Dot(direction, facing));
        return reflects ? Vector3.Reflect(direction, normal) : bent;
    }
}
