namespace Kiln.Bench.Workloads;

internal static class Imaging
{
    /// <summary>Desaturates packed 24-bit pixels, then maps each channel through a gamma table.</summary>
    public static Workload ColourGrade(int count)
    {
        Rgb[] image = new Random(23).Many(count, r => new Rgb((byte)r.Next(256), (byte)r.Next(256), (byte)r.Next(256)));
        byte[] gamma = [.. Enumerable.Range(0, 256).Select(level => (byte)(255 * Math.Pow(level / 255.0, 0.8)))];
        float saturation = 0.6f;
        var graded = new Rgb[count];
        return new(count, i =>
        {
            var (r, g, b) = image[i];
            float grey = 0.299f * r + 0.587f * g + 0.114f * b;
            graded[i] = new Rgb(Grade(r), Grade(g), Grade(b));

            byte Grade(byte level) => gamma[Math.Clamp((int)(grey + saturation * (level - grey)), 0, 255)];
        }, graded);
    }

    /// <summary>Counts grey levels with atomic increments.</summary>
    public static Workload Histogram(int count)
    {
        byte[] image = new Random(24).Many(count, r => (byte)(r.Next(128) + r.Next(128)));
        var bins = new int[256];
        return new(count, i => Interlocked.Increment(ref bins[image[i]]), bins);
    }

    /// <summary>Edge strength of a grey image, as a flat loop that divides to find its pixel.</summary>
    public static Workload Sobel(int count)
    {
        int width = count > 1000 ? 4000 : 40, height = count / width;
        byte[] image = new Random(25).Many(count, r => (byte)r.Next(256)), edges = new byte[count];
        return new(count, i =>
        {
            var (y, x) = Math.DivRem(i, width);
            if (x == 0 || y == 0 || x == width - 1 || y == height - 1)
                return;
            int across = At(1, -1) + 2 * At(1, 0) + At(1, 1) - At(-1, -1) - 2 * At(-1, 0) - At(-1, 1);
            int down = At(-1, 1) + 2 * At(0, 1) + At(1, 1) - At(-1, -1) - 2 * At(0, -1) - At(1, -1);
            edges[i] = (byte)Math.Min(255, (Math.Abs(across) + Math.Abs(down)) / 4);

            int At(int dx, int dy) => image[i + dy * width + dx];
        }, edges);
    }

    private readonly record struct Rgb(byte R, byte G, byte B);
}
