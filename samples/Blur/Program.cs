// A Gaussian blur of your own PNG or JPEG, in linear light. KILN_DEVICE picks the device.
using System.Numerics;
using Kiln;
using SkiaSharp;

var arguments = new Arguments(args, "Blur INPUT [OUTPUT.png [RADIUS]]");
string input = arguments.Text("INPUT"), output = arguments.OutputPicture("blurred.png");
int radius = arguments.Number("RADIUS", 16, max: 1000);
arguments.End();

using SKBitmap bitmap = PictureFile.Read(input);
int width = bitmap.Width, height = bitmap.Height;
float[] bell = [.. Enumerable.Range(-radius, 2 * radius + 1).Select(k => MathF.Exp(-4.5f * k * k / (radius * radius)))];
float total = bell.Sum();
float[] weights = [.. bell.Select(value => value / total)];

Device device = Device.Default;
using var source = device.UploadImage<Rgba8Srgb>(bitmap.GetPixelSpan(), width, height, bitmap.RowBytes);
using var linear = device.AllocateImage<RgbaFloat>(width, height);
using var across = device.AllocateImage<RgbaFloat>(width, height);
using var result = device.AllocateImage<Rgba8Srgb>(width, height);

void BlurWithKiln()
{
    device.For(width, height, (x, y) => linear[x, y] = Premultiply(source[x, y]));
    device.For(width, height, (x, y) =>
    {
        Vector4 sum = Vector4.Zero;
        for (int k = -radius; k <= radius; k++)
            sum += weights[k + radius] * linear[x + k, y, ImageEdge.Clamp];
        across[x, y] = sum;
    });
    device.For(width, height, (x, y) =>
    {
        Vector4 sum = Vector4.Zero;
        for (int k = -radius; k <= radius; k++)
            sum += weights[k + radius] * across[x, y + k, ImageEdge.Clamp];
        result[x, y] = Unpremultiply(sum);
    });
}

var byHand = new ParallelBlur(bitmap.AsSpan().ToArray(), width, height, weights);
Report.Compare($"Blurring {width} x {height} pixels with a radius of {radius} on {device.Name}",
    dotnet: byHand.Run, kiln: BlurWithKiln);
PictureFile.Write(output, result);
return Report.Check(result.ToArray().SequenceEqual(byHand.Result), "the images are identical");

internal partial class Program
{
    /// <summary>Weights a colour by its alpha, so that transparent pixels lend none to their neighbours.</summary>
    public static Vector4 Premultiply(Vector4 color) => color * new Vector4(color.W, color.W, color.W, 1);

    public static Vector4 Unpremultiply(Vector4 color) =>
        color.W > 0 ? color / new Vector4(color.W, color.W, color.W, 1) : Vector4.Zero;
}
