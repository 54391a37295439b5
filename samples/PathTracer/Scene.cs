using System.Numerics;

internal sealed class Scene(Shape[] shapes)
{
    private const int MostBounces = 8;

    /// <summary>Three large balls on a tiled floor, in a ring of small ones.</summary>
    public static Scene Marbles()
    {
        List<Shape> shapes =
        [
            new Floor(new Tiles(light: new(0.72f, 0.68f, 0.6f), dark: new(0.1f, 0.13f, 0.17f))),
            new Sphere(new(-2.1f, 1, -0.4f), 1, new Metal(new(0.95f, 0.68f, 0.28f), roughness: 0.06f)),
            new Sphere(new(0, 1, 0.5f), 1, new Glass(new(0.96f, 0.99f, 1), index: 1.5f)),
            new Sphere(new(2.1f, 1, -0.4f), 1, new Matte(new(0.75f, 0.1f, 0.04f))),
        ];
        const int Ring = 24;
        for (int i = 0; i < Ring; i++)
        {
            float angle = MathF.Tau * i / Ring, radius = 0.2f + 0.05f * (i * 5 % 3);
            Vector3 hue = new Vector3(0.55f) + 0.4f * Vector3.Cos(new Vector3(2 * angle) + new Vector3(0, 2.1f, 4.2f));
            Material material = (i % 4) switch
            {
                0 => new Glass(Vector3.SquareRoot(hue), index: 1.5f),
                2 => new Metal(hue, roughness: 0.1f),
                _ => new Matte(hue * hue),
            };
            shapes.Add(
                new Sphere(new(3.7f * MathF.Cos(angle), radius, 2.9f * MathF.Sin(angle) - 0.2f), radius, material));
        }
        return new([.. shapes]);
    }

    /// <summary>The light that arrives along one random path.</summary>
    public Vector3 Trace(Ray ray, ref Pcg random)
    {
        Vector3 kept = Vector3.One;
        for (int bounce = 0; bounce < MostBounces; bounce++)
        {
            (Shape? shape, float distance) = FirstHit(ray);
            if (shape is null)
                return kept * Sky(ray.Direction);
            Vector3 point = ray.At(distance);
            kept *= shape.Material.ColorAt(point);
            ray = new(point, Vector3.Normalize(shape.Material.Scatter(ray.Direction, shape.Normal(point), ref random)));
        }
        return Vector3.Zero;
    }

    /// <summary>Warm at the horizon and blue above, with a large soft sun.</summary>
    private static Vector3 Sky(Vector3 direction)
    {
        float sun = MathF.Max(Vector3.Dot(direction, new(-0.55f, 0.75f, 0.37f)) - 0.8f, 0);
        Vector3 air = Vector3.Lerp(new(1, 0.7f, 0.45f), new(0.05f, 0.16f, 0.5f), MathF.Sqrt(MathF.Abs(direction.Y)));
        return air + sun * new Vector3(19, 16.5f, 12.5f);
    }

    private (Shape? Shape, float Distance) FirstHit(Ray ray)
    {
        (Shape? Shape, float Distance) first = (null, float.PositiveInfinity);
        foreach (Shape shape in shapes)
        {
            float distance = shape.Distance(ray);
            if (distance < first.Distance)
                first = (shape, distance);
        }
        return first;
    }
}
