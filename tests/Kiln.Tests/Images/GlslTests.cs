using System.Numerics;
using static Kiln.Glsl;
using vec3 = System.Numerics.Vector3;

namespace Kiln.Tests.Images;

public class GlslTests
{
    [Fact]
    public void FunctionsFollowGlslsDefinitions()
    {
        Assert.Equal(vec2(0.25f, 0.75f), fract(vec2(1.25f, -1.25f)));
        Assert.Equal(vec3(1, 2, 0), mod(vec3(7, -7, -3), 3));
        Assert.Equal(-2, mod(7, -3));
        Assert.Equal(vec3(2, 3, 10), mix(vec3(2), vec3(6), vec3(0, 0.25f, 2)));
        Assert.Equal(vec3(0, 1, 1), step(0.5f, vec3(0.4f, 0.5f, 0.6f)));
        Assert.Equal(vec4(0, 0.15625f, 0.5f, 1), smoothstep(2, 6, vec4(1, 3, 4, 7)));
        Assert.Equal(0.84375f, smoothstep(6, 2, 3));
        Assert.Equal(vec4(0, 0.5f, 1, 0), saturate(vec4(-1, 0.5f, 2, float.NaN)));
        Assert.Equal(vec4(-1, 0, 1, 0), sign(vec4(-3, 0, 0.1f, float.NaN)));
        Assert.Equal(vec3(1, 2, 3), clamp(vec3(0, 2, 9), 1, 3));
        Assert.Equal(vec4(8, 3, 0.5f, 1), pow(vec4(2, 9, 2, 0), vec4(3, 0.5f, -1, 0)));
        Assert.Equal(vec3(2, -2, 4), round(vec3(2.5f, -1.5f, 3.7f)));
        Assert.Equal(90, degrees(atan(1, 0)), 1e-4);
        Assert.Equal(3, clamp(abs(-7), 0, 3));
    }

    [Fact]
    public void RaysReflectAndRefract()
    {
        vec3 up = vec3(0, 1, 0), ray = vec3(0.6f, -0.8f, 0);
        Assert.Equal(vec3(0.6f, 0.8f, 0), reflect(ray, up));
        Assert.Equal(0, distance(vec3(0.8f, -0.6f, 0), refract(ray, up, 4f / 3)), 1e-6);
        Assert.Equal(vec3(0), refract(ray, up, 2));
        Assert.Equal((up, -up), (faceforward(up, ray, up), faceforward(up, -ray, up)));
        Assert.Equal(vec3(-3, 6, -3), cross(vec3(1, 2, 3), vec3(4, 5, 6)));
        Assert.Equal(vec2(0, -1), normalize(vec2(0, -4)));
    }

    [Fact]
    public void MatricesAreGivenByColumns()
    {
        Matrix2x2 m = mat2(1, 2, 3, 4);
        Assert.Equal((vec2(3, 4), vec2(31, 42), vec2(21, 43)), (m[1], m * vec2(1, 10), vec2(1, 10) * m));
        Assert.Equal(mat2(3, 4, 0, 0), m * mat2(0, 1, 0, 0));
        Assert.Equal(mat2(1), m * inverse(m));
        Matrix3x3 n = mat3(1, 0, 5, 2, 1, 6, 3, 4, 0);
        Assert.Equal((vec3(321, 410, 65), vec3(501, 612, 43)), (n * vec3(1, 10, 100), vec3(1, 10, 100) * n));
        Assert.Equal((1, mat3(1)), (determinant(n), inverse(n) * n));
        Assert.Equal(mat3(0, -2, 2, 2, 0, 2, -2, -2, 0), n - transpose(n));
    }

    [Fact]
    public void SwizzlesReadAnyValueAndWriteVariables()
    {
        Vector4 v = vec4(1, vec2(2, 3), 4);
        Assert.Equal((vec3(4, 4, 1), vec2(6, 2), 2), (v.wwx, (2 * v).br, v.g));
        v.zx = v.xz;
        v.wy *= mat2(0, 1, 1, 0);
        v.a += 10;
        Assert.Equal(vec4(3, 4, 1, 12), v);
        Assert.Equal((vec2(4, 5), vec2(-2, -3), vec2(4, 3)), (v.xy + 1, 1 - v.xy, 12 / v.xy));
    }

    [Theory, EachDevice]
    public void KernelsGiveTheHostsBits(Device device) => device.MapsLikeClr(i =>
    {
        vec3 p = mod(vec3(i, -i, 0.3f * i) + 0.37f, 4) - 2, n = normalize(p.zxy + sign(p));
        p.xz *= inverse(mat2(0.6f, -0.8f, 0.8f, i));
        p = mat3(n, cross(n, p), fract(p)) * refract(normalize(p), faceforward(n, p, n), 0.9f);
        return vec4(mix(reflect(p, n), step(0, p), smoothstep(-1, 1, n)), length(max(abs(p) - 0.5f, 0)));
    });
}
