using System.Numerics;

namespace Kiln.Bench.Workloads;

/// <summary>Reflective spheres under one directional light, with hard shadows.</summary>
internal static class RayTracer
{
    internal readonly record struct Sphere(Vector3 Centre, float Radius, Vector3 Color, float Reflectivity);

    public static Workload Create(Size size)
    {
        var (width, height) = size == Size.Full ? (1024, 768) : (36, 27);
        Sphere[] spheres = new Random(10).Many(32, r => new Sphere(
            r.Between(new Vector3(-6, -1, 6), new Vector3(6, 4, 16)), r.Between(0.4f, 1.2f),
            r.Between(new Vector3(0.2f), Vector3.One), r.Between(0.1f, 0.8f)));
        spheres[0] = new Sphere(new Vector3(0, -102, 10), 100, new Vector3(0.6f), 0.3f); // the ground
        var arguments = new
        {
            width,
            height,
            bounces = 4,
            light = Vector3.Normalize(new Vector3(0.5f, 1, -0.6f)),
            sky = new Vector3(0.5f, 0.7f, 1),
            spheres,
            sphereCount = spheres.Length,
            image = new Vector3[width * height],
        };
        return new(new Launch(typeof(Kernel<,>), width, height, arguments), arguments.image);
    }

    internal struct Kernel<TSpheres, TVectors>(
        int width, int height, int bounces, Vector3 light, Vector3 sky, TSpheres spheres, TVectors image) : IPortable2D
        where TSpheres : struct, IArray<Sphere>
        where TVectors : struct, IArray<Vector3>
    {
        public void Run(int x, int y)
        {
            Vector3 origin = default, color = default;
            Vector3 direction = Vector3.Normalize(Vector3.Create(x - 0.5f * width, 0.5f * height - y, height));
            float weight = 1;
            for (int bounce = 0; bounce < bounces; bounce++)
            {
                int hit = Nearest(origin, direction, out float distance);
                if (hit < 0)
                {
                    color += sky * weight;
                    break;
                }

                Sphere sphere = spheres[hit];
                origin += direction * distance;
                Vector3 normal = Vector3.Normalize(origin - sphere.Centre);
                origin += normal * 0.001f;

                float diffuse = Vector3.Dot(normal, light);
                if (diffuse < 0 || Nearest(origin, light, out _) >= 0)
                    diffuse = 0;
                color += sphere.Color * (weight * (1 - sphere.Reflectivity) * (0.1f + diffuse));

                weight *= sphere.Reflectivity;
                direction -= normal * (2 * Vector3.Dot(direction, normal));
            }
            image[y * width + x] = color;
        }

        /// <summary>The index of the first sphere along the ray, or -1.</summary>
        private int Nearest(Vector3 origin, Vector3 direction, out float distance)
        {
            int hit = -1;
            distance = float.MaxValue;
            for (int s = 0; s < spheres.Length; s++)
            {
                ref readonly Sphere sphere = ref spheres[s];
                Vector3 toCentre = sphere.Centre - origin;
                float along = Vector3.Dot(toCentre, direction);
                float discriminant = along * along - toCentre.LengthSquared() + sphere.Radius * sphere.Radius;
                if (discriminant <= 0)
                    continue;
                float t = along - MathF.Sqrt(discriminant);
                if (t > 0 && t < distance)
                {
                    distance = t;
                    hit = s;
                }
            }
            return hit;
        }
    }
}
