#include "vec3.isph"

struct Sphere {
    Vec3 centre;
    float radius;
    Vec3 color;
    float reflectivity;
};

static inline int nearest(const uniform Sphere spheres[], uniform int count, Vec3 origin, Vec3 direction,
                          float &distance) {
    int hit = -1;
    distance = 3.4028235e38f;
    for (uniform int s = 0; s < count; s++) {
        Vec3 centre = spheres[s].centre;
        Vec3 toCentre = centre - origin;
        float along = dot(toCentre, direction);
        float discriminant = along * along - dot(toCentre, toCentre) + spheres[s].radius * spheres[s].radius;
        cif (discriminant > 0) {
            float t = along - sqrt(discriminant);
            if (and(t > 0, t < distance)) {
                distance = t;
                hit = s;
            }
        }
    }
    return hit;
}

export void RayTracer(uniform int begin, uniform int end, uniform int width, uniform int height,
                      uniform int bounces, const uniform Vec3 *uniform lightIn, const uniform Vec3 *uniform skyIn,
                      const uniform Sphere spheres[], uniform int count, uniform Vec3 image[]) {
    Vec3 light = *lightIn, sky = *skyIn;
    foreach (y = begin ... end, x = 0 ... width) {
        Vec3 origin = {0, 0, 0}, color = {0, 0, 0};
        Vec3 direction = normalize(vec3(x - 0.5f * width, 0.5f * height - y, height));
        float weight = 1;
        for (int bounce = 0; bounce < bounces; bounce++) {
            float distance;
            int hit = nearest(spheres, count, origin, direction, distance);
            if (hit < 0) {
                color = color + sky * weight;
                break;
            }

            Sphere sphere = spheres[hit];
            origin = origin + direction * distance;
            Vec3 normal = normalize(origin - sphere.centre);
            origin = origin + normal * 0.001f;

            float diffuse = dot(normal, light);
            if (diffuse < 0 || nearest(spheres, count, origin, light, distance) >= 0)
                diffuse = 0;
            color = color + sphere.color * (weight * (1 - sphere.reflectivity) * (0.1f + diffuse));

            weight *= sphere.reflectivity;
            direction = direction - normal * (2 * dot(direction, normal));
        }
        image[y * width + x] = color;
    }
}
