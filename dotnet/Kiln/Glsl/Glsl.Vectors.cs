using System.Numerics;

namespace Kiln;

public static partial class Glsl
{
    /// <summary>A vector of equal components.</summary>
    public static Vector2 vec2(float value) => new(value);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector2 vec2(float x, float y) => new(x, y);

    /// <summary>A vector of equal components.</summary>
    public static Vector3 vec3(float value) => new(value);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector3 vec3(float x, float y, float z) => new(x, y, z);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector3 vec3(Vector2 xy, float z) => new(xy.X, xy.Y, z);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector3 vec3(float x, Vector2 yz) => new(x, yz.X, yz.Y);

    /// <summary>A vector of equal components.</summary>
    public static Vector4 vec4(float value) => new(value);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector4 vec4(float x, float y, float z, float w) => new(x, y, z, w);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector4 vec4(Vector3 xyz, float w) => new(xyz.X, xyz.Y, xyz.Z, w);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector4 vec4(float x, Vector3 yzw) => new(x, yzw.X, yzw.Y, yzw.Z);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector4 vec4(Vector2 xy, Vector2 zw) => new(xy.X, xy.Y, zw.X, zw.Y);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector4 vec4(Vector2 xy, float z, float w) => new(xy.X, xy.Y, z, w);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector4 vec4(float x, Vector2 yz, float w) => new(x, yz.X, yz.Y, w);

    /// <summary>A vector of the components, in order.</summary>
    public static Vector4 vec4(float x, float y, Vector2 zw) => new(x, y, zw.X, zw.Y);

    /// <summary>A matrix with a value on its diagonal.</summary>
    public static Matrix2x2 mat2(float diagonal) => mat2(diagonal, 0, 0, diagonal);

    /// <summary>A matrix of the columns.</summary>
    public static Matrix2x2 mat2(Vector2 column0, Vector2 column1) => new(column0, column1);

    /// <summary>A matrix of the components, column by column.</summary>
    public static Matrix2x2 mat2(Vector4 columns) => new(columns.xy, columns.zw);

    /// <summary>A matrix of the elements, column by column.</summary>
    public static Matrix2x2 mat2(float x0, float y0, float x1, float y1) => new(new(x0, y0), new(x1, y1));

    /// <summary>A matrix with a value on its diagonal.</summary>
    public static Matrix3x3 mat3(float diagonal) => mat3(diagonal, 0, 0, 0, diagonal, 0, 0, 0, diagonal);

    /// <summary>A matrix of the columns.</summary>
    public static Matrix3x3 mat3(Vector3 column0, Vector3 column1, Vector3 column2) => new(column0, column1, column2);

    /// <summary>A matrix of the elements, column by column.</summary>
    public static Matrix3x3 mat3(
        float x0, float y0, float z0, float x1, float y1, float z1, float x2, float y2, float z2) =>
        new(new(x0, y0, z0), new(x1, y1, z1), new(x2, y2, z2));

    /// <summary>The cross product.</summary>
    public static Vector3 cross(Vector3 a, Vector3 b) => a.yzx * b.zxy - a.zxy * b.yzx;

    /// <summary>Swaps rows and columns.</summary>
    public static Matrix2x2 transpose(Matrix2x2 m) => mat2(m[0].x, m[1].x, m[0].y, m[1].y);

    /// <summary>Swaps rows and columns.</summary>
    public static Matrix3x3 transpose(Matrix3x3 m) =>
        mat3(m[0].x, m[1].x, m[2].x, m[0].y, m[1].y, m[2].y, m[0].z, m[1].z, m[2].z);

    /// <summary>The determinant.</summary>
    public static float determinant(Matrix2x2 m) => m[0].x * m[1].y - m[1].x * m[0].y;

    /// <summary>The determinant.</summary>
    public static float determinant(Matrix3x3 m) => dot(m[0], cross(m[1], m[2]));

    /// <summary>The inverse, which is not finite if there is none.</summary>
    public static Matrix2x2 inverse(Matrix2x2 m) => mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) / determinant(m);

    /// <summary>The inverse, which is not finite if there is none.</summary>
    public static Matrix3x3 inverse(Matrix3x3 m) =>
        transpose(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) / determinant(m);

    /// <summary>Samples an image with <see cref="ImageSampler.LinearWrap"/>, inside a kernel.</summary>
    public static Vector4 texture<TPixel>(DeviceImage2D<TPixel> image, Vector2 point)
        where TPixel : unmanaged, IPixel<TPixel> => image.Sample(point, ImageSampler.LinearWrap);

    /// <summary>Samples an image with <see cref="ImageSampler.LinearWrap"/>, inside a kernel.</summary>
    public static Vector4 texture<TPixel>(DeviceImage3D<TPixel> image, Vector3 point)
        where TPixel : unmanaged, IPixel<TPixel> => image.Sample(point, ImageSampler.LinearWrap);
}
