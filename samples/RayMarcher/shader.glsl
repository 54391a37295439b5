// A shader for Shadertoy. Shader.cs is its port.

mat2 turn(float angle)
{
    return mat2(cos(angle), -sin(angle), sin(angle), cos(angle));
}

float blend(float a, float b, float k)
{
    float h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
    return mix(b, a, h) - k * h * (1.0 - h);
}

float scene(vec3 p)
{
    vec3 q = p - vec3(0.0, 1.25, 0.0);
    q.xz *= turn(0.4 * iTime);
    q.xy *= turn(0.6);
    float box = length(max(abs(q) - 0.45, 0.0)) - 0.08;
    float ring = length(vec2(length(q.xz) - 1.05, q.y)) - 0.15;
    vec2 cell = mod(p.xz + 1.0, 2.0) - 1.0;
    float bead = length(vec3(cell, p.y - 0.12).xzy) - 0.25;
    return min(blend(box, ring, 0.35), blend(p.y, bead, 0.2));
}

vec3 normalAt(vec3 p)
{
    vec2 e = vec2(0.002, 0.0);
    return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

float shadow(vec3 p, vec3 light)
{
    float lit = 1.0;
    for (float t = 0.05; t < 4.0; t += 0.15)
        lit = min(lit, 6.0 * scene(p + t * light) / t);
    return smoothstep(0.0, 1.0, lit);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord)
{
    vec2 uv = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    vec3 eye = vec3(2.2, 2.3, 3.6), forward = normalize(vec3(0.0, 1.0, 0.0) - eye);
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    vec3 ray = mat3(right, cross(right, forward), forward) * normalize(vec3(uv, 2.4));
    float t = 0.0;
    for (int i = 0; i < 128 && t < 30.0; i++)
    {
        float d = scene(eye + t * ray);
        if (d < 0.0005 * t) break;
        t += d;
    }
    vec3 p = eye + t * ray, n = normalAt(p), light = normalize(vec3(-0.3, 0.8, 0.5));
    vec3 paint = 0.5 + 0.45 * cos(vec3(0.0, 1.2, 2.4) + 1.6 * p.y + 3.6);
    paint *= 1.0 - 0.3 * step(p.y, 0.01) * step(0.5, fract(0.5 * dot(floor(p.xz), vec2(1.0))));
    float gloss = pow(max(dot(reflect(ray, n), light), 0.0), 40.0);
    vec3 color = (paint * max(dot(n, light), 0.0) + gloss) * shadow(p, light) + paint * (0.2 + 0.1 * n.y);
    color = mix(vec3(0.75, 0.8, 0.9), color, exp(-0.0006 * t * t * t));
    fragColor = vec4(pow(color, vec3(1.0 / 2.2)), 1.0);
}
