using System.Numerics;
using Kiln.Images;
using static Kiln.Images.Channel;

namespace Kiln;

/// <summary>Red, green, blue and alpha in a byte each, where 255 is 1.</summary>
public record struct Rgba8(byte R, byte G, byte B, byte A) : IPixel<Rgba8>
{
    /// <inheritdoc/>
    public static Rgba8 FromVector4(Vector4 color) =>
        new(ToByte(color.X), ToByte(color.Y), ToByte(color.Z), ToByte(color.W));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(FromByte(R), FromByte(G), FromByte(B), FromByte(A));
}

/// <summary>Blue, green, red and alpha in a byte each, where 255 is 1.</summary>
public record struct Bgra8(byte B, byte G, byte R, byte A) : IPixel<Bgra8>
{
    /// <inheritdoc/>
    public static Bgra8 FromVector4(Vector4 color) =>
        new(ToByte(color.Z), ToByte(color.Y), ToByte(color.X), ToByte(color.W));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(FromByte(R), FromByte(G), FromByte(B), FromByte(A));
}

/// <summary>Red, green and blue in a byte each, where 255 is 1. Alpha reads as 1.</summary>
public record struct Rgb8(byte R, byte G, byte B) : IPixel<Rgb8>
{
    /// <inheritdoc/>
    public static Rgb8 FromVector4(Vector4 color) => new(ToByte(color.X), ToByte(color.Y), ToByte(color.Z));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(FromByte(R), FromByte(G), FromByte(B), 1);
}

/// <summary>Red and green in a byte each, where 255 is 1. Blue reads as 0 and alpha as 1.</summary>
public record struct Rg8(byte R, byte G) : IPixel<Rg8>
{
    /// <inheritdoc/>
    public static Rg8 FromVector4(Vector4 color) => new(ToByte(color.X), ToByte(color.Y));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(FromByte(R), FromByte(G), 0, 1);
}

/// <summary>An <see cref="Rgba8"/> in sRGB, as in most files. Kernels see linear light.</summary>
public record struct Rgba8Srgb(byte R, byte G, byte B, byte A) : IPixel<Rgba8Srgb>
{
    /// <inheritdoc/>
    public static Rgba8Srgb FromVector4(Vector4 color) =>
        new(Srgb.Encode(color.X), Srgb.Encode(color.Y), Srgb.Encode(color.Z), ToByte(color.W));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(Srgb.Decode(R), Srgb.Decode(G), Srgb.Decode(B), FromByte(A));
}

/// <summary>A <see cref="Bgra8"/> in sRGB, as on most screens. Kernels see linear light.</summary>
public record struct Bgra8Srgb(byte B, byte G, byte R, byte A) : IPixel<Bgra8Srgb>
{
    /// <inheritdoc/>
    public static Bgra8Srgb FromVector4(Vector4 color) =>
        new(Srgb.Encode(color.Z), Srgb.Encode(color.Y), Srgb.Encode(color.X), ToByte(color.W));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(Srgb.Decode(R), Srgb.Decode(G), Srgb.Decode(B), FromByte(A));
}

/// <summary>Red, green, blue and alpha in 16 bits each, where 65,535 is 1.</summary>
public record struct Rgba16(ushort R, ushort G, ushort B, ushort A) : IPixel<Rgba16>
{
    /// <inheritdoc/>
    public static Rgba16 FromVector4(Vector4 color) =>
        new(ToUInt16(color.X), ToUInt16(color.Y), ToUInt16(color.Z), ToUInt16(color.W));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(FromUInt16(R), FromUInt16(G), FromUInt16(B), FromUInt16(A));
}

/// <summary>Red, green, blue and alpha as 16-bit floats, which are not clamped.</summary>
public record struct RgbaHalf(Half R, Half G, Half B, Half A) : IPixel<RgbaHalf>
{
    /// <inheritdoc/>
    public static RgbaHalf FromVector4(Vector4 color) =>
        new((Half)color.X, (Half)color.Y, (Half)color.Z, (Half)color.W);

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new((float)R, (float)G, (float)B, (float)A);
}

/// <summary>Red, green, blue and alpha as 32-bit floats, which are not clamped.</summary>
public record struct RgbaFloat(float R, float G, float B, float A) : IPixel<RgbaFloat>
{
    /// <inheritdoc/>
    public static RgbaFloat FromVector4(Vector4 color) => new(color.X, color.Y, color.Z, color.W);

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(R, G, B, A);
}

/// <summary>Red and green as 32-bit floats, which are not clamped. Blue reads as 0 and alpha as 1.</summary>
public record struct RgFloat(float R, float G) : IPixel<RgFloat>
{
    /// <inheritdoc/>
    public static RgFloat FromVector4(Vector4 color) => new(color.X, color.Y);

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => new(R, G, 0, 1);
}
