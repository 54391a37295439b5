using System.Runtime.CompilerServices;

namespace Kiln.Bench.Reports;

/// <summary>Conversions of a 4K image, beside a copy that reads and writes as many bytes in all.</summary>
internal sealed class PixelConversions(Device device, Timing timing)
{
    private const int Turns = 3;

    private readonly int width = timing.Once ? 67 : 3840, height = timing.Once ? 3 : 2160;
    private bool right = true;

    /// <summary>Returns whether all results are those of the host.</summary>
    public bool Print()
    {
        Markdown.Header("Conversion", "To", "ms", "GB/s", "Copy GB/s", "Of copy");
        Row<Rgba8, Bgra8>();
        Row<Rgb8, Rgba8>();
        Row<Rgba8, Rgb8>();
        Row<Rgba8, Gray8>();
        Row<Gray16, GrayFloat>();
        Row<Rgba16, Rgba8>();
        Row<Rgba8, RgbaFloat>();
        Row<RgbaFloat, Rgba8>();
        Row<RgbaHalf, RgbaFloat>();
        Row<RgbaFloat, RgbaHalf>();
        Row<Rgba8Srgb, Bgra8Srgb>();
        Row<Rgba8Srgb, RgbaHalf>();
        Row<RgbaHalf, Rgba8Srgb>();
        Row<Rgba8Srgb, RgbaFloat>();
        Row<RgbaFloat, Rgba8Srgb>();
        return right;
    }

    private void Row<TFrom, TTo>() where TFrom : unmanaged, IPixel<TFrom> where TTo : unmanaged, IPixel<TTo>
    {
        using DeviceImage2D<TFrom> source = device.AllocateImage<TFrom>(width, height);
        using DeviceImage2D<TTo> destination = device.AllocateImage<TTo>(width, height);
        device.For(width, height, (x, y) =>
        {
            var random = new Philox(x, y);
            source[x, y] = new(random.NextSingle(), random.NextSingle(), random.NextSingle(), random.NextSingle());
        });
        int bytes = width * height * (Unsafe.SizeOf<TFrom>() + Unsafe.SizeOf<TTo>());
        (double seconds, double copy) = Race(() => source.CopyTo(destination), bytes / 2);

        // Some rows of the end, as the host is slow.
        int rows = Math.Min(height, 16);
        bool matches = destination.Pixels.Slice(height - rows, rows).ToArray().SequenceEqual(
            source.Pixels.Slice(height - rows, rows).ToArray().Select(pixel => TTo.FromVector4(pixel.ToVector4())));
        right &= matches;
        Markdown.Row(typeof(TFrom).Name, typeof(TTo).Name, Markdown.Number(1e3 * seconds),
            Markdown.Number(1e-9 * bytes / seconds), Markdown.Number(1e-9 * bytes / copy),
            matches ? $"{100 * copy / seconds:F0}%" : "WRONG");
    }

    /// <summary>
    /// Times the conversion in turns with two copies, of which the faster counts: a kernel, and the device's own, which
    /// on the CPU is memmove on every thread.
    /// </summary>
    private (double Conversion, double Copy) Race(Action convert, int bytes)
    {
        using DeviceArray<int> from = device.Allocate<int>(bytes / sizeof(int)), to = device.Allocate<int>(from.Length);
        device.For(from.Length, i => from[i] = i);
        int parts = device == Device.Cpu ? Environment.ProcessorCount : 1, length = from.Length / parts;
        void CopyPart(int part) => from.Slice(part * length, length).CopyTo(to.Slice(part * length, length));
        double Seconds(Action work) => timing.LeastSecondsOnHost(work, reset: null, brief: true);

        double conversion = double.MaxValue, copy = double.MaxValue;
        for (int turn = 0; turn < Turns; turn++)
        {
            conversion = Math.Min(conversion, Seconds(convert));
            copy = Math.Min(copy, Seconds(() => device.For(from.Length, i => to[i] = from[i])));
            copy = Math.Min(copy, Seconds(() => Parallel.For(0, parts, CopyPart)));
        }
        return (conversion, copy);
    }
}
