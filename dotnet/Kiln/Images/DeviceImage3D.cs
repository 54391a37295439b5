using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using Kiln.Algorithms;
using Kiln.Images;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>A <see cref="DeviceImage2D{TPixel}"/> with planes, such as a volume or a colour look-up table.</summary>
/// <typeparam name="TPixel">The format, such as <see cref="Gray16"/>.</typeparam>
public sealed class DeviceImage3D<TPixel> : DeviceImage<TPixel> where TPixel : unmanaged, IPixel<TPixel>
{
    /// <inheritdoc cref="DeviceImage2D{TPixel}(DeviceArray2D{TPixel})"/>
    public DeviceImage3D(DeviceArray3D<TPixel> pixels)
    {
        ArgumentNullException.ThrowIfNull(pixels);
        ImageShape.Of<TPixel>(pixels.Width, pixels.Height, pixels.Depth);
        Pixels = pixels;
    }

    /// <inheritdoc cref="DeviceImage2D{TPixel}.Pixels"/>
    public DeviceArray3D<TPixel> Pixels { get; }

    /// <summary>The number of pixels in a row.</summary>
    public int Width => Pixels.Width;

    /// <summary>The number of rows in a plane.</summary>
    public int Height => Pixels.Height;

    /// <summary>The number of planes.</summary>
    public int Depth => Pixels.Depth;

    internal override DeviceMemory<TPixel> Memory => Pixels;

    internal override ImageShape Shape => ImageShape.Of<TPixel>(Width, Height, Depth);

    /// <inheritdoc cref="DeviceImage2D{TPixel}.this[int, int]"/>
    public Vector4 this[int x, int y, int z]
    {
        get => Pixels[x, y, z].ToVector4();
        set => Pixels[x, y, z] = TPixel.FromVector4(value);
    }

    /// <inheritdoc cref="DeviceImage2D{TPixel}.this[int, int, ImageEdge]"/>
    public Vector4 this[int x, int y, int z, ImageEdge edge] =>
        this[new Axis(Width, edge).Index(x), new Axis(Height, edge).Index(y), new Axis(Depth, edge).Index(z)];

    /// <summary>The colour at a point, inside a kernel.</summary>
    /// <param name="point">(0, 0, 0) is the outer corner of the first pixel, and (1, 1, 1) that of the last.</param>
    /// <param name="sampler">By default, <see cref="ImageSampler.LinearClamp"/>.</param>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public Vector4 Sample(Vector3 point, ImageSampler sampler = default)
    {
        Axis columns = new(Width, sampler.EdgeX), rows = new(Height, sampler.EdgeY), planes = new(Depth, sampler.EdgeZ);
        if (sampler.IsNearest)
            return this[columns.Nearest(point.X), rows.Nearest(point.Y), planes.Nearest(point.Z)];
        Axis.Pair x = columns.Around(point.X), y = rows.Around(point.Y), z = planes.Around(point.Z);
        return z.Blend(Layer(z.Low), Layer(z.High));

        Vector4 Layer(int plane) => y.Blend(Row(y.Low, plane), Row(y.High, plane));

        Vector4 Row(int row, int plane) => x.Blend(this[x.Low, row, plane], this[x.High, row, plane]);
    }

    /// <inheritdoc cref="DeviceArray3D{T}.Plane"/>
    public DeviceImage2D<TPixel> Plane(int z) => new(Pixels.Plane(z));

    /// <inheritdoc cref="DeviceImage2D{TPixel}.Convert"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public DeviceImage3D<TOther> Convert<TOther>() where TOther : unmanaged, IPixel<TOther> =>
        Operands.Fill(Device.AllocateImage<TOther>(Width, Height, Depth), CopyTo);
}
