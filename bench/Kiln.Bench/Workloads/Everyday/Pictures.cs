namespace Kiln.Bench.Workloads;

internal static class Pictures
{
    /// <summary>Enlarges a picture of four-byte pixels by a half, with bilinear interpolation.</summary>
    public static Workload Resize(int count)
    {
        int width = WidthOf(count), sourceWidth = 2 * width / 3 + 2, sourceHeight = 2 * (count / width) / 3 + 2;
        Rgba[] source = new Random(44).Many(sourceWidth * sourceHeight,
            r => new Rgba((byte)r.Next(256), (byte)r.Next(256), (byte)r.Next(256), (byte)r.Next(256)));
        float scale = 2f / 3;
        var enlarged = new Rgba[count];
        return new(count, i =>
        {
            float u = i % width * scale, v = i / width * scale;
            int x = (int)u, y = (int)v, at = y * sourceWidth + x;
            Rgba a = source[at], b = source[at + 1], c = source[at + sourceWidth], d = source[at + sourceWidth + 1];
            enlarged[i] = new(Mix(a.R, b.R, c.R, d.R), Mix(a.G, b.G, c.G, d.G), Mix(a.B, b.B, c.B, d.B),
                Mix(a.A, b.A, c.A, d.A));

            byte Mix(float p, float q, float r, float s)
            {
                float top = p + (q - p) * (u - x), bottom = r + (s - r) * (u - x);
                return (byte)(top + (bottom - top) * (v - y) + 0.5f);
            }
        }, enlarged);
    }

    /// <summary>One generation of Conway's game on a torus.</summary>
    public static Workload Life(int count)
    {
        int width = WidthOf(count), height = count / width;
        bool[] cells = new Random(45).Many(count, r => r.Next(3) == 0), next = new bool[count];
        return new(count, i =>
        {
            int x = i % width, y = i / width, neighbours = 0;
            for (int dy = -1; dy <= 1; dy++)
            {
                for (int dx = -1; dx <= 1; dx++)
                {
                    if ((dx != 0 || dy != 0) && cells[(y + dy + height) % height * width + (x + dx + width) % width])
                        neighbours++;
                }
            }
            next[i] = neighbours == 3 || (neighbours == 2 && cells[i]);
        }, next);
    }

    /// <summary>The median of nine neighbouring samples, by insertion into a small sorted buffer.</summary>
    public static Workload Median(int count)
    {
        const int Window = 9;
        float[] signal = new Random(46).Floats(count + Window, 0, 1), medians = new float[count];
        return new(count, i =>
        {
            Span<float> sorted = stackalloc float[Window];
            for (int k = 0; k < Window; k++)
            {
                float value = signal[i + k];
                int at = k;
                for (; at > 0 && sorted[at - 1] > value; at--)
                    sorted[at] = sorted[at - 1];
                sorted[at] = value;
            }
            medians[i] = sorted[Window / 2];
        }, medians);
    }

    private static int WidthOf(int count) => count > 1000 ? 4000 : 40;

    private readonly record struct Rgba(byte R, byte G, byte B, byte A);
}
