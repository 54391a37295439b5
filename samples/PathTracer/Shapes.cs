using System.Numerics;

internal abstract class Shape(Material material)
{
    /// <summary>Nearer hits are the surface that a ray starts on.</summary>
    protected const float Nearest = 1e-3f;

    public Material Material => material;

    /// <summary>How far the ray goes until it hits the shape, which may be infinitely far.</summary>
    public abstract float Distance(Ray ray);

    /// <summary>The outward normal at a point of the surface.</summary>
    public abstract Vector3 Normal(Vector3 point);
}

internal sealed class Sphere(Vector3 centre, float radius, Material material) : Shape(material)
{
    public override float Distance(Ray ray)
    {
        Vector3 toCentre = centre - ray.Origin;
        float middle = Vector3.Dot(toCentre, ray.Direction);
        float square = middle * middle - toCentre.LengthSquared() + radius * radius;
        if (square < 0)
            return float.PositiveInfinity;
        float half = MathF.Sqrt(square), distance = middle - half > Nearest ? middle - half : middle + half;
        return distance > Nearest ? distance : float.PositiveInfinity;
    }

    public override Vector3 Normal(Vector3 point) => Vector3.Normalize(point - centre);
}

internal sealed class Floor(Material material) : Shape(material)
{
    public override float Distance(Ray ray) =>
        -ray.Origin.Y / ray.Direction.Y is var distance and > Nearest ? distance : float.PositiveInfinity;

    public override Vector3 Normal(Vector3 point) => Vector3.UnitY;
}
