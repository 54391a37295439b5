using static Kiln.Glsl;
using mat2 = Kiln.Matrix2x2;
using vec2 = System.Numerics.Vector2;
using vec3 = System.Numerics.Vector3;
using vec4 = System.Numerics.Vector4;

/// <summary>The code of shader.glsl, with an f after each float and a public on the entry point.</summary>
internal sealed class Shader(vec3 iResolution, float iTime)
{
    mat2 turn(float angle)
    {
        return mat2(cos(angle), -sin(angle), sin(angle), cos(angle));
    }

    float blend(float a, float b, float k)
    {
        float h = clamp(0.5f + 0.5f * (b - a) / k, 0.0f, 1.0f);
        return mix(b, a, h) - k * h * (1.0f - h);
    }

    float scene(vec3 p)
    {
        vec3 q = p - vec3(0.0f, 1.25f, 0.0f);
        q.xz *= turn(0.4f * iTime);
        q.xy *= turn(0.6f);
        float box = length(max(abs(q) - 0.45f, 0.0f)) - 0.08f;
        float ring = length(vec2(length(q.xz) - 1.05f, q.y)) - 0.15f;
        vec2 cell = mod(p.xz + 1.0f, 2.0f) - 1.0f;
        float bead = length(vec3(cell, p.y - 0.12f).xzy) - 0.25f;
        return min(blend(box, ring, 0.35f), blend(p.y, bead, 0.2f));
    }

    vec3 normalAt(vec3 p)
    {
        vec2 e = vec2(0.002f, 0.0f);
        return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
    }

    float shadow(vec3 p, vec3 light)
    {
        float lit = 1.0f;
        for (float t = 0.05f; t < 4.0f; t += 0.15f)
            lit = min(lit, 6.0f * scene(p + t * light) / t);
        return smoothstep(0.0f, 1.0f, lit);
    }

    public void mainImage(out vec4 fragColor, in vec2 fragCoord)
    {
        vec2 uv = (2.0f * fragCoord - iResolution.xy) / iResolution.y;
        vec3 eye = vec3(2.2f, 2.3f, 3.6f), forward = normalize(vec3(0.0f, 1.0f, 0.0f) - eye);
        vec3 right = normalize(cross(forward, vec3(0.0f, 1.0f, 0.0f)));
        vec3 ray = mat3(right, cross(right, forward), forward) * normalize(vec3(uv, 2.4f));
        float t = 0.0f;
        for (int i = 0; i < 128 && t < 30.0f; i++)
        {
            float d = scene(eye + t * ray);
            if (d < 0.0005f * t) break;
            t += d;
        }
        vec3 p = eye + t * ray, n = normalAt(p), light = normalize(vec3(-0.3f, 0.8f, 0.5f));
        vec3 paint = 0.5f + 0.45f * cos(vec3(0.0f, 1.2f, 2.4f) + 1.6f * p.y + 3.6f);
        paint *= 1.0f - 0.3f * step(p.y, 0.01f) * step(0.5f, fract(0.5f * dot(floor(p.xz), vec2(1.0f))));
        float gloss = pow(max(dot(reflect(ray, n), light), 0.0f), 40.0f);
        vec3 color = (paint * max(dot(n, light), 0.0f) + gloss) * shadow(p, light) + paint * (0.2f + 0.1f * n.y);
        color = mix(vec3(0.75f, 0.8f, 0.9f), color, exp(-0.0006f * t * t * t));
        fragColor = vec4(pow(color, vec3(1.0f / 2.2f)), 1.0f);
    }
}
