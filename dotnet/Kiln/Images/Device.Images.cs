using Kiln.Images;

namespace Kiln;

public sealed partial class Device
{
    /// <summary>Makes an image on this device, with all bits zero.</summary>
    /// <exception cref="ArgumentOutOfRangeException">A size is less than 1.</exception>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    public DeviceImage2D<TPixel> AllocateImage<TPixel>(int width, int height) where TPixel : unmanaged, IPixel<TPixel>
    {
        ImageShape.Of<TPixel>(width, height);
        return new(Allocate<TPixel>(width, height));
    }

    /// <inheritdoc cref="AllocateImage{TPixel}(int, int)"/>
    public DeviceImage3D<TPixel> AllocateImage<TPixel>(int width, int height, int depth)
        where TPixel : unmanaged, IPixel<TPixel>
    {
        ImageShape.Of<TPixel>(width, height, depth);
        return new(Allocate<TPixel>(width, height, depth));
    }

    /// <summary>Makes an image on this device with a copy of <paramref name="source"/>, row by row.</summary>
    /// <exception cref="ArgumentException">A size is less than 1, or the number of pixels differs.</exception>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    public DeviceImage2D<TPixel> UploadImage<TPixel>(ReadOnlySpan<TPixel> source, int width, int height)
        where TPixel : unmanaged, IPixel<TPixel>
    {
        ImageShape.Of<TPixel>(width, height).CheckHolds(source.Length, nameof(source));
        return new(Upload(source, width, height));
    }

    /// <summary>Makes an image on this device with a copy of the bytes of a bitmap in this format.</summary>
    /// <param name="source">The bytes from the first pixel on. With a pitch, there may be more than are needed.</param>
    /// <param name="width">The number of pixels in a row.</param>
    /// <param name="height">The number of rows.</param>
    /// <param name="rowPitch">The bytes from the start of one row to that of the next, or 0 for no padding.</param>
    /// <exception cref="ArgumentException">A size is less than 1, or the length or a pitch does not fit.</exception>
    /// <exception cref="DeviceException">The device has not enough free memory.</exception>
    public DeviceImage2D<TPixel> UploadImage<TPixel>(ReadOnlySpan<byte> source, int width, int height, int rowPitch = 0)
        where TPixel : unmanaged, IPixel<TPixel>
    {
        _ = new RowLayout(ImageShape.Of<TPixel>(width, height), source.Length, rowPitch, 0, nameof(source));
        DeviceImage2D<TPixel> image = AllocateImage<TPixel>(width, height);
        image.CopyFrom(source, rowPitch);
        return image;
    }

    /// <inheritdoc cref="UploadImage{TPixel}(ReadOnlySpan{TPixel}, int, int)"/>
    public DeviceImage3D<TPixel> UploadImage<TPixel>(ReadOnlySpan<TPixel> source, int width, int height, int depth)
        where TPixel : unmanaged, IPixel<TPixel>
    {
        ImageShape.Of<TPixel>(width, height, depth).CheckHolds(source.Length, nameof(source));
        return new(Upload(source, width, height, depth));
    }
}
