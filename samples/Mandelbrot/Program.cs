// Draws the Mandelbrot set twice with one lambda: under Parallel.For and under Kiln. KILN_DEVICE picks the device.
using System.Diagnostics;
using Kiln;

const int MaxIterations = 255;
int width = 1920, height = 1440;
bool understood = args switch
{
    [_] => true,
    [_, var w, var h] => int.TryParse(w, out width) && int.TryParse(h, out height),
    _ => false,
};
if (!understood || width is < 1 or > 32_768 || height is < 1 or > 32_768)
{
    Console.Error.WriteLine("usage: Mandelbrot OUTPUT.png [WIDTH HEIGHT], each from 1 to 32768");
    return 2;
}

float step = 3.2f / width, left = -2.2f, top = -0.5f * step * height;
var counts = new byte[width * height];
Action<int, int> pixel = (x, y) =>
{
    float cr = left + x * step, ci = top + y * step, zr = 0, zi = 0;
    int n = 0;
    while (n < MaxIterations && zr * zr + zi * zi <= 4)
    {
        (zr, zi) = (zr * zr - zi * zi + cr, 2 * zr * zi + ci);
        n++;
    }
    counts[y * width + x] = (byte)n;
};

double dotnet = LeastMilliseconds(() => Parallel.For(0, height, y =>
{
    for (int x = 0; x < width; x++)
        pixel(x, y);
}));
byte[] expected = [.. counts];
Array.Clear(counts);

Device device = Device.Default;
double first = Milliseconds(() => device.For(width, height, pixel));
double kiln = LeastMilliseconds(() => device.For(width, height, pixel));

Console.WriteLine($"Mandelbrot, {width} x {height}, on {device.Name}");
Console.WriteLine($"Parallel.For {dotnet,8:F2} ms");
Console.WriteLine($"Kiln         {kiln,8:F2} ms   {dotnet / kiln:F1}x as fast; the first launch took {first:F0} ms");
if (!counts.AsSpan().SequenceEqual(expected))
{
    Console.Error.WriteLine("The two images differ.");
    return 1;
}

Png.Write(args[0], width, counts, [.. Enumerable.Range(0, MaxIterations + 1).SelectMany(Colour)]);
Console.WriteLine($"The two images are identical. Wrote {args[0]}");
return 0;

static double Milliseconds(Action work)
{
    long start = Stopwatch.GetTimestamp();
    work();
    return Stopwatch.GetElapsedTime(start).TotalMilliseconds;
}

static double LeastMilliseconds(Action work) => Enumerable.Range(0, 5).Min(_ => Milliseconds(work));

// From dark red through orange to white, and black inside the set.
static byte[] Colour(int count)
{
    double heat = count == MaxIterations ? 0 : 3 * Math.Sqrt((double)count / MaxIterations);
    return [Channel(heat), Channel(heat - 0.8), Channel(heat - 1.8)];

    static byte Channel(double level) => (byte)(255 * Math.Clamp(level, 0, 1));
}
