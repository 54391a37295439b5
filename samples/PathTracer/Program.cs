// A path tracer of ordinary classes, run under Parallel.For and under Kiln. KILN_DEVICE picks the device.
using System.Numerics;
using Kiln;

var arguments = new Arguments(args, "PathTracer [OUTPUT.png [WIDTH [HEIGHT [SAMPLES]]]]");
string output = arguments.OutputPicture("path-tracer.png");
int width = arguments.Number("WIDTH", 640, max: 16_384);
int height = arguments.Number("HEIGHT", Math.Max(1, width * 9 / 16), max: 16_384);
int samples = arguments.Number("SAMPLES", 32, max: 100_000);
arguments.End();

Scene scene = Scene.Marbles();
var camera = new Camera(from: new(0, 2.1f, 10.5f), to: new(0, 0.85f, 0.8f), zoom: 2.25f, aperture: 0.08f);

Vector4 Pixel(int x, int y)
{
    var random = new Pcg((uint)(y * width + x));
    Vector3 sum = Vector3.Zero;
    for (int sample = 0; sample < samples; sample++)
    {
        float u = x + random.Next() - 0.5f * width, v = 0.5f * height - y - random.Next();
        sum += scene.Trace(camera.RayThrough(u / height, v / height, ref random), ref random);
    }
    return new Vector4(sum / samples, 1);
}

Device device = Device.Default;
using DeviceImage2D<Rgba8Srgb> image = device.AllocateImage<Rgba8Srgb>(width, height);
var expected = new Rgba8Srgb[width * height];
Report.Compare($"Tracing {samples} paths for each of {width} x {height} pixels on {device.Name}",
    dotnet: () => Parallel.For(0, height, y =>
    {
        for (int x = 0; x < width; x++)
            expected[y * width + x] = Rgba8Srgb.FromVector4(Pixel(x, y));
    }),
    kiln: () => device.For(width, height, (x, y) => image[x, y] = Pixel(x, y)));

PictureFile.Write(output, image);
return Report.Check(image.ToArray().SequenceEqual(expected), "the images are identical");
