using System.Numerics;
using Kiln.Images;
using static Kiln.Images.Channel;

namespace Kiln;

// A grey reads as equal red, green and blue with an alpha of 1. Writing a colour stores its luminance.

/// <summary>A grey in a byte, where 255 is 1.</summary>
public record struct Gray8(byte Value) : IPixel<Gray8>
{
    /// <inheritdoc/>
    public static Gray8 FromVector4(Vector4 color) => new(ToByte(Luminance(color)));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => Gray(FromByte(Value));
}

/// <summary>A <see cref="Gray8"/> in sRGB, as in most files. Kernels see linear light.</summary>
public record struct Gray8Srgb(byte Value) : IPixel<Gray8Srgb>
{
    /// <inheritdoc/>
    public static Gray8Srgb FromVector4(Vector4 color) => new(Srgb.Encode(Luminance(color)));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => Gray(Srgb.Decode(Value));
}

/// <summary>A grey in 16 bits, where 65,535 is 1.</summary>
public record struct Gray16(ushort Value) : IPixel<Gray16>
{
    /// <inheritdoc/>
    public static Gray16 FromVector4(Vector4 color) => new(ToUInt16(Luminance(color)));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => Gray(FromUInt16(Value));
}

/// <summary>A grey as a 16-bit float, which is not clamped.</summary>
public record struct GrayHalf(Half Value) : IPixel<GrayHalf>
{
    /// <inheritdoc/>
    public static GrayHalf FromVector4(Vector4 color) => new((Half)Luminance(color));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => Gray((float)Value);
}

/// <summary>A grey as a 32-bit float, which is not clamped.</summary>
public record struct GrayFloat(float Value) : IPixel<GrayFloat>
{
    /// <inheritdoc/>
    public static GrayFloat FromVector4(Vector4 color) => new(Luminance(color));

    /// <inheritdoc/>
    public readonly Vector4 ToVector4() => Gray(Value);
}
