using System.Numerics;
using System.Runtime.InteropServices;
using Kiln.Tests.Memory;

namespace Kiln.Tests.Images;

public class PixelTests
{
    /// <summary>Values on both sides of every border between two bytes, plain and in sRGB, and special ones.</summary>
    private static readonly float[] Levels =
    [
        .. EdgeFloats, 65504, 65519.996f, 65520, 6.1e-5f, 2.9802322e-8f, 2.980233e-8f, 1.00048828125f, 1.00146484375f,
        .. Enumerable.Range(0, 255).SelectMany(code => Around((code + 0.5) / 255)),
        .. Enumerable.Range(0, 255).SelectMany(code => Around(ToLinear((code + 0.5) / 255))),
    ];

    [Fact]
    public void IntegersReadAsTheNearestFloat()
    {
        for (int code = 0; code <= ushort.MaxValue; code++)
            Assert.Equal(code / 65535f, new Gray16((ushort)code).ToVector4().X);
        for (int code = 0; code <= byte.MaxValue; code++)
        {
            Assert.Equal(code / 255f, new Gray8((byte)code).ToVector4().X);
            Assert.Equal((float)ToLinear(code / 255.0), new Gray8Srgb((byte)code).ToVector4().X);
        }
    }

    [Fact]
    public void ColoursRoundToTheNearestInteger()
    {
        IEnumerable<float> shortBorders = Enumerable.Range(0, 65535).SelectMany(code => Around((code + 0.5) / 65535));
        foreach (float level in Levels.Concat(shortBorders))
        {
            double clamped = level > 0 ? Math.Min(level, 1) : 0;
            double encoded = clamped <= 0.0031308 ? 12.92 * clamped : 1.055 * Math.Pow(clamped, 1 / 2.4) - 0.055;
            var color = new Vector4(level);
            Assert.Equal(Math.Round(clamped * 255), Gray8.FromVector4(color).Value);
            Assert.Equal(Math.Round(clamped * 65535), Gray16.FromVector4(color).Value);
            Assert.Equal(Math.Round(encoded * 255), Gray8Srgb.FromVector4(color).Value);
        }
    }

    [Fact]
    public void ChannelsLieInTheOrderOfTheName()
    {
        var color = new Vector4(1, 0.5f, 0, 0.2f);
        Check<Rgba8>([255, 128, 0, 51], color with { Y = 128 / 255f });
        Check<Bgra8>([0, 128, 255, 51], color with { Y = 128 / 255f });
        Check<Rgb8>([255, 128, 0], new(1, 128 / 255f, 0, 1));
        Check<Rg8>([255, 128], new(1, 128 / 255f, 0, 1));
        Check<Rgba8Srgb>([255, 188, 0, 51], color with { Y = (float)ToLinear(188 / 255.0) });
        Check<Bgra8Srgb>([0, 188, 255, 51], color with { Y = (float)ToLinear(188 / 255.0) });
        Check<Rgba16>([255, 255, 0, 128, 0, 0, 51, 51], color with { Y = 32768 / 65535f });
        Check<RgbaHalf>([0, 0x3c, 0, 0x38, 0, 0, 0x66, 0x32], color with { W = (float)(Half)0.2f });
        Check<RgbaFloat>(MemoryMarshal.AsBytes<Vector4>([color]).ToArray(), color);
        Check<RgFloat>(MemoryMarshal.AsBytes<float>([1, 0.5f]).ToArray(), color with { W = 1 });
        Check<Gray8>([145], new(new Vector3(145 / 255f), 1));

        void Check<TPixel>(byte[] bytes, Vector4 read) where TPixel : unmanaged, IPixel<TPixel>
        {
            TPixel pixel = TPixel.FromVector4(color);
            Assert.Equal(bytes, MemoryMarshal.AsBytes([pixel]).ToArray());
            Assert.Equal(read, pixel.ToVector4());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void KernelsConvertAsTheHostDoes(Device device)
    {
        int width = Levels.Length;
        Vector4[] colors = Make(width, x => new Vector4(Levels[x], Levels[^(x + 1)], Levels[x * 7 % width], Levels[x]));
        using Probe<Rgba8> bytes = new(device, colors);
        using Probe<Bgra8Srgb> srgb = new(device, colors);
        using Probe<Rgb8> triples = new(device, colors);
        using Probe<Rgba16> shorts = new(device, colors);
        using Probe<RgbaHalf> halves = new(device, colors);
        using Probe<Gray8> grays = new(device, colors);
        using Probe<GrayHalf> grayHalves = new(device, colors);
        using Probe<Rgb565> packed = new(device, colors);
        device.For(width, x =>
        {
            bytes.Run(x);
            srgb.Run(x);
            triples.Run(x);
            shorts.Run(x);
            halves.Run(x);
            grays.Run(x);
            grayHalves.Run(x);
            packed.Run(x);
        });
    }

    [Theory, EachDevice, DebugDevice]
    public void ImagesConvertToOtherFormats(Device device)
    {
        using DeviceStream stream = device.CreateStream();
        foreach ((int width, int height) in new[] { (1, 1), (N, 3) })
        {
            Rgba8Srgb[] pixels = [.. MemoryMarshal.Cast<byte, Rgba8Srgb>(Bytes(4 * width * height, width))];
            using DeviceImage2D<Rgba8Srgb> image = device.UploadImage(pixels, width, height);
            using DeviceImage2D<RgbaHalf> linear = image.Convert<RgbaHalf>(), copy = linear.Convert<RgbaHalf>();
            Assert.Equal(pixels.Select(pixel => RgbaHalf.FromVector4(pixel.ToVector4())), copy.ToArray());

            using DeviceImage3D<Rgba8Srgb> back = device.AllocateImage<Rgba8Srgb>(width, height, 2);
            stream.Copy(copy, back.Plane(1));
            Assert.Equal([.. new Rgba8Srgb[pixels.Length], .. pixels], back.ToArray());
        }
    }

    private static double ToLinear(double code) =>
        code <= 0.04045 ? code / 12.92 : Math.Pow((code + 0.055) / 1.055, 2.4);

    private static float[] Around(double value) =>
        [MathF.BitDecrement((float)value), (float)value, MathF.BitIncrement((float)value)];

    private readonly record struct Rgb565(ushort Bits) : IPixel<Rgb565>
    {
        private static Vector3 Max => new(31, 63, 31);

        public static Rgb565 FromVector4(Vector4 color)
        {
            Vector3 levels = Vector3.Round(Vector3.Clamp(color.AsVector3(), Vector3.Zero, Vector3.One) * Max);
            return new((ushort)((int)levels.X << 11 | (int)levels.Y << 5 | (int)levels.Z));
        }

        public Vector4 ToVector4() => new(new Vector3(Bits >> 11, Bits >> 5 & 63, Bits & 31) / Max, 1);
    }

    /// <summary>Has a kernel write colours and read random pixels, and checks both when it is disposed.</summary>
    private sealed class Probe<TPixel> : IDisposable where TPixel : unmanaged, IPixel<TPixel>
    {
        private readonly Vector4[] colors, read;
        private readonly DeviceImage2D<TPixel> source, written;

        public unsafe Probe(Device device, Vector4[] colors)
        {
            (this.colors, read) = (colors, new Vector4[colors.Length]);
            source = device.UploadImage<TPixel>(Bytes(colors.Length * sizeof(TPixel), 1), colors.Length, 1);
            written = device.AllocateImage<TPixel>(colors.Length, 1);
        }

        public void Run(int x) => (read[x], written[x, 0]) = (source[x, 0], colors[x]);

        public void Dispose()
        {
            using (source)
                Assert.Equal(Array.ConvertAll(source.ToArray(), pixel => pixel.ToVector4()), read);
            using (written)
                Assert.Equal(Array.ConvertAll(colors, TPixel.FromVector4), written.ToArray());
        }
    }
}
