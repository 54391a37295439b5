// Draws the Mandelbrot set twice with one function: under Parallel.For and under Kiln. KILN_DEVICE picks the device.
using System.Numerics;
using Kiln;

const int MaxIterations = 255;
var arguments = new Arguments(args, "Mandelbrot [OUTPUT.png [WIDTH [HEIGHT]]]");
string output = arguments.OutputPicture("mandelbrot.png");
int width = arguments.Number("WIDTH", 1920, max: 16_384);
int height = arguments.Number("HEIGHT", Math.Max(1, width * 3 / 4), max: 16_384);
arguments.End();

float step = 3.2f / width, left = -2.2f, top = -0.5f * step * height;
byte[] counts = new byte[width * height], expected = new byte[width * height];
byte Iterations(int x, int y)
{
    float cr = left + x * step, ci = top + y * step, zr = 0, zi = 0;
    int n = 0;
    while (n < MaxIterations && zr * zr + zi * zi <= 4)
    {
        (zr, zi) = (zr * zr - zi * zi + cr, 2 * zr * zi + ci);
        n++;
    }
    return (byte)n;
}

Device device = Device.Default;
Report.Compare($"Mandelbrot, {width} x {height}, on {device.Name}",
    dotnet: () => Parallel.For(0, height, y =>
    {
        for (int x = 0; x < width; x++)
            expected[y * width + x] = Iterations(x, y);
    }),
    kiln: () => device.For(width, height, (x, y) => counts[y * width + x] = Iterations(x, y)));

// From dark red through orange to white, and black inside the set.
using DeviceImage2D<Rgba8Srgb> image = device.AllocateImage<Rgba8Srgb>(width, height);
device.For(width, height, (x, y) =>
{
    int count = counts[y * width + x];
    float heat = count == MaxIterations ? 0 : 3 * MathF.Sqrt((float)count / MaxIterations);
    Vector3 glow = Vector3.Max(new(heat, heat - 0.8f, heat - 1.8f), Vector3.Zero);
    image[x, y] = new Vector4(glow * glow, 1);
});
PictureFile.Write(output, image);
return Report.Check(counts.SequenceEqual(expected), "the images are identical");
