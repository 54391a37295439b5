// Draws one frame of a Shadertoy shader that is ported to C#. KILN_DEVICE picks the device.
using System.Numerics;
using Kiln;

var arguments = new Arguments(args, "RayMarcher [OUTPUT.png [WIDTH [HEIGHT]]]");
string output = arguments.OutputPicture("ray-marcher.png");
int width = arguments.Number("WIDTH", 960, max: 16_384);
int height = arguments.Number("HEIGHT", Math.Max(1, width * 9 / 16), max: 16_384);
arguments.End();

var shader = new Shader(iResolution: new(width, height, 1), iTime: 2);
Vector4 Pixel(int x, int y)
{
    // OpenGL counts rows from the bottom.
    shader.mainImage(out Vector4 color, new(x + 0.5f, height - y - 0.5f));
    return color;
}

// The shader applies its own gamma, so the format must not.
Device device = Device.Default;
using DeviceImage2D<Rgba8> image = device.AllocateImage<Rgba8>(width, height);
var expected = new Rgba8[width * height];
Report.Compare($"Marching {width} x {height} rays on {device.Name}",
    dotnet: () => Parallel.For(0, height, y =>
    {
        for (int x = 0; x < width; x++)
            expected[y * width + x] = Rgba8.FromVector4(Pixel(x, y));
    }),
    kiln: () => device.For(width, height, (x, y) => image[x, y] = Pixel(x, y)));

PictureFile.Write(output, image);
// The last bit of a sine may differ, and with it the step at which a ray stops.
int unlike =
    image.ToArray().Zip(expected)
    .Count(pair => (pair.First.ToVector4() - pair.Second.ToVector4()).Length() > 0.01);
return Report.Check(unlike <= expected.Length / 1000, "99.9% of the pixels are within 1%");
