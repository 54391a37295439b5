using System.Numerics;

namespace Kiln;

/// <summary>GLSL's <c>mat2</c>: a matrix that is stored and indexed by columns.</summary>
public record struct Matrix2x2(Vector2 Column0, Vector2 Column1)
{
    /// <summary>A column.</summary>
    /// <exception cref="IndexOutOfRangeException">There is no such column.</exception>
    public readonly Vector2 this[int column] => column switch
    {
        0 => Column0,
        1 => Column1,
        _ => throw new IndexOutOfRangeException(),
    };

    /// <summary>Transforms a column vector.</summary>
    public static Vector2 operator *(Matrix2x2 m, Vector2 v) => m.Column0 * v.X + m.Column1 * v.Y;

    /// <summary>Transforms a row vector.</summary>
    public static Vector2 operator *(Vector2 v, Matrix2x2 m) =>
        new(Vector2.Dot(v, m.Column0), Vector2.Dot(v, m.Column1));

    /// <summary>The matrix that applies b and then a to a column vector.</summary>
    public static Matrix2x2 operator *(Matrix2x2 a, Matrix2x2 b) => new(a * b.Column0, a * b.Column1);

    /// <summary>Multiplies each element.</summary>
    public static Matrix2x2 operator *(Matrix2x2 m, float s) => new(m.Column0 * s, m.Column1 * s);

    /// <summary>Multiplies each element.</summary>
    public static Matrix2x2 operator *(float s, Matrix2x2 m) => m * s;

    /// <summary>Divides each element.</summary>
    public static Matrix2x2 operator /(Matrix2x2 m, float s) => new(m.Column0 / s, m.Column1 / s);

    /// <summary>Adds the elements.</summary>
    public static Matrix2x2 operator +(Matrix2x2 a, Matrix2x2 b) => new(a.Column0 + b.Column0, a.Column1 + b.Column1);

    /// <summary>Subtracts the elements.</summary>
    public static Matrix2x2 operator -(Matrix2x2 a, Matrix2x2 b) => a + -b;

    /// <summary>Negates each element.</summary>
    public static Matrix2x2 operator -(Matrix2x2 m) => m * -1;
}
