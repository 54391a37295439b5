using System.Numerics;

namespace Kiln.Images;

/// <summary>Converts single channels. Each result is the nearest one to the exact value, on every device.</summary>
internal static class Channel
{
    /// <summary>The floats around this are the integers, so a sum with it has one in its low bits.</summary>
    public const float Rounder = 3 << 22;

    // These give the bits of a division for every input: n / 255 is n / 256 and a 255th of that.
    public static float FromByte(byte value) => MultiplyAdd(value, 1f / 256, value * (1f / 256 / 255));

    public static float FromUInt16(ushort value) => MultiplyAdd(value, 1f / 65536, value * (1f / 65536 / 65535));

    public static byte ToByte(float value) => (byte)Scale(value, byte.MaxValue);

    public static ushort ToUInt16(float value) => (ushort)Scale(value, ushort.MaxValue);

    /// <summary>Clamps to the range from 0 to 1. NaN becomes 0.</summary>
    public static float Saturate(float value)
    {
        value = value > 0 ? value : 0;
        return value < 1 ? value : 1;
    }

    /// <summary>The luminance by Rec. 709's weights. That of a grey is exactly its value.</summary>
    public static float Luminance(Vector4 color) =>
        color.X == color.Y & color.Y == color.Z ? color.Y : 0.2126f * color.X + 0.7152f * color.Y + 0.0722f * color.Z;

    public static Vector4 Gray(float value) => new(value, value, value, 1);

    /// <summary>Fused or not, for results that do not depend on it. Vulkan may have to emulate fusing.</summary>
    public static float MultiplyAdd(float a, float b, float c) =>
        Target.Kind == DeviceKind.Vulkan ? a * b + c : MathF.FusedMultiplyAdd(a, b, c);

    /// <summary>The low bits are the rounded product. Rounding the product first could turn it into a tie.</summary>
    private static int Scale(float value, float max) =>
        BitConverter.SingleToInt32Bits(MathF.FusedMultiplyAdd(Saturate(value), max, Rounder));
}
