using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using Kiln.Algorithms;
using Kiln.Images;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>
/// An image that stays on a device. A kernel reads and writes it as red, green, blue and alpha in a
/// <see cref="Vector4"/>, whatever the format.
/// </summary>
/// <typeparam name="TPixel">The format, such as <see cref="Rgba8"/>.</typeparam>
public sealed class DeviceImage2D<TPixel> : DeviceImage<TPixel> where TPixel : unmanaged, IPixel<TPixel>
{
    /// <summary>
    /// Makes an image of an existing array, which it disposes when it is disposed. Nothing is copied.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The array is empty.</exception>
    public DeviceImage2D(DeviceArray2D<TPixel> pixels)
    {
        ArgumentNullException.ThrowIfNull(pixels);
        ImageShape.Of<TPixel>(pixels.Width, pixels.Height);
        Pixels = pixels;
    }

    /// <summary>The pixels as they are stored, for kernels, queries, streams and other libraries.</summary>
    public DeviceArray2D<TPixel> Pixels { get; }

    /// <summary>The number of pixels in a row.</summary>
    public int Width => Pixels.Width;

    /// <summary>The number of rows.</summary>
    public int Height => Pixels.Height;

    internal override DeviceMemory<TPixel> Memory => Pixels;

    internal override ImageShape Shape => ImageShape.Of<TPixel>(Width, Height);

    /// <summary>The colour of a pixel, inside a kernel.</summary>
    /// <exception cref="IndexOutOfRangeException">There is no such pixel.</exception>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public Vector4 this[int x, int y]
    {
        get => Pixels[x, y].ToVector4();
        set => Pixels[x, y] = TPixel.FromVector4(value);
    }

    /// <summary>The colour of a pixel that may lie beyond the edges, inside a kernel.</summary>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public Vector4 this[int x, int y, ImageEdge edge] =>
        this[new Axis(Width, edge).Index(x), new Axis(Height, edge).Index(y)];

    /// <summary>The colour at a point, inside a kernel.</summary>
    /// <param name="point">(0, 0) is the outer corner of the first pixel, and (1, 1) that of the last.</param>
    /// <param name="sampler">By default, <see cref="ImageSampler.LinearClamp"/>.</param>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public Vector4 Sample(Vector2 point, ImageSampler sampler = default)
    {
        Axis columns = new(Width, sampler.EdgeX), rows = new(Height, sampler.EdgeY);
        if (sampler.IsNearest)
            return this[columns.Nearest(point.X), rows.Nearest(point.Y)];
        Axis.Pair x = columns.Around(point.X), y = rows.Around(point.Y);
        return y.Blend(Row(y.Low), Row(y.High));

        Vector4 Row(int row) => x.Blend(this[x.Low, row], this[x.High, row]);
    }

    /// <summary>Makes a copy in another format.</summary>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public DeviceImage2D<TOther> Convert<TOther>() where TOther : unmanaged, IPixel<TOther> =>
        Operands.Fill(Device.AllocateImage<TOther>(Width, Height), CopyTo);
}
