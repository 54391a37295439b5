using System.Numerics;

namespace Kiln;

/// <summary>GLSL's <c>mat3</c>: a matrix that is stored and indexed by columns.</summary>
public record struct Matrix3x3(Vector3 Column0, Vector3 Column1, Vector3 Column2)
{
    /// <summary>A column.</summary>
    /// <exception cref="IndexOutOfRangeException">There is no such column.</exception>
    public readonly Vector3 this[int column] => column switch
    {
        0 => Column0,
        1 => Column1,
        2 => Column2,
        _ => throw new IndexOutOfRangeException(),
    };

    /// <summary>Transforms a column vector.</summary>
    public static Vector3 operator *(Matrix3x3 m, Vector3 v) => m.Column0 * v.X + m.Column1 * v.Y + m.Column2 * v.Z;

    /// <summary>Transforms a row vector.</summary>
    public static Vector3 operator *(Vector3 v, Matrix3x3 m) =>
        new(Vector3.Dot(v, m.Column0), Vector3.Dot(v, m.Column1), Vector3.Dot(v, m.Column2));

    /// <summary>The matrix that applies b and then a to a column vector.</summary>
    public static Matrix3x3 operator *(Matrix3x3 a, Matrix3x3 b) => new(a * b.Column0, a * b.Column1, a * b.Column2);

    /// <summary>Multiplies each element.</summary>
    public static Matrix3x3 operator *(Matrix3x3 m, float s) => new(m.Column0 * s, m.Column1 * s, m.Column2 * s);

    /// <summary>Multiplies each element.</summary>
    public static Matrix3x3 operator *(float s, Matrix3x3 m) => m * s;

    /// <summary>Divides each element.</summary>
    public static Matrix3x3 operator /(Matrix3x3 m, float s) => new(m.Column0 / s, m.Column1 / s, m.Column2 / s);

    /// <summary>Adds the elements.</summary>
    public static Matrix3x3 operator +(Matrix3x3 a, Matrix3x3 b) =>
        new(a.Column0 + b.Column0, a.Column1 + b.Column1, a.Column2 + b.Column2);

    /// <summary>Subtracts the elements.</summary>
    public static Matrix3x3 operator -(Matrix3x3 a, Matrix3x3 b) => a + -b;

    /// <summary>Negates each element.</summary>
    public static Matrix3x3 operator -(Matrix3x3 m) => m * -1;
}
