using System.Numerics;

/// <summary>The direction has a length of 1.</summary>
internal readonly record struct Ray(Vector3 Origin, Vector3 Direction)
{
    public Vector3 At(float distance) => Origin + distance * Direction;
}

/// <summary>A thin lens that is focused on the point it looks at.</summary>
internal sealed class Camera
{
    private readonly Vector3 position, toFocus, right, up;
    private readonly float aperture;

    public Camera(Vector3 from, Vector3 to, float zoom, float aperture)
    {
        (position, toFocus, this.aperture) = (from, to - from, aperture);
        right = Vector3.Normalize(Vector3.Cross(toFocus, Vector3.UnitY)) * toFocus.Length() / zoom;
        up = Vector3.Cross(right, Vector3.Normalize(toFocus));
    }

    public Ray RayThrough(float u, float v, ref Pcg random)
    {
        Vector3 onLens = aperture * random.NextDirection();
        return new(position + onLens, Vector3.Normalize(toFocus + u * right + v * up - onLens));
    }
}

/// <summary>O'Neill's permuted congruential generator with 32 bits of state.</summary>
internal struct Pcg(uint seed)
{
    private uint state = Permute(seed);

    /// <summary>From 0 to below 1.</summary>
    public float Next() => (Permute(state = state * 747796405 + 2891336453) >> 8) / 16777216f;

    /// <summary>A point on the unit sphere, by Marsaglia's method.</summary>
    public Vector3 NextDirection()
    {
        float x, y, square;
        do
        {
            (x, y) = (2 * Next() - 1, 2 * Next() - 1);
            square = x * x + y * y;
        }
        while (square >= 1);
        float scale = 2 * MathF.Sqrt(1 - square);
        return new(scale * x, scale * y, 1 - 2 * square);
    }

    private static uint Permute(uint bits)
    {
        bits = (bits >> (int)(bits >> 28) + 4 ^ bits) * 277803737;
        return bits >> 22 ^ bits;
    }
}
