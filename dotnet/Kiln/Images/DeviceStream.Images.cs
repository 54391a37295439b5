using System.Diagnostics.CodeAnalysis;
using Kiln.Algorithms;
using Kiln.Images;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln;

public sealed partial class DeviceStream
{
    /// <summary>Queues a copy to an image of the same size, which converts the pixels to its format.</summary>
    /// <exception cref="ArgumentException">The sizes differ, or an image is of another device.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Copy<TPixel, TOther>(DeviceImage<TPixel> source, DeviceImage<TOther> destination)
        where TPixel : unmanaged, IPixel<TPixel> where TOther : unmanaged, IPixel<TOther>
    {
        ArgumentNullException.ThrowIfNull(source);
        source.CheckCopy(Device, destination);
        if (destination is DeviceImage<TPixel> alike)
            Copy(source.Memory, alike.Memory);
        else
            Queue(Extent.Of(source.Memory.LongLength), source.Converter(destination), Device.Unchecked());
    }

    /// <summary>Reads the bytes of a bitmap now, and queues their copy to an image of the same format.</summary>
    /// <remarks>
    /// The pitches are those of <see cref="DeviceImage{TPixel}.CopyFrom(ReadOnlySpan{byte}, int, int)"/>.
    /// </remarks>
    /// <exception cref="ArgumentException">The length, a pitch or the device does not fit.</exception>
    public void Copy<TPixel>(
        ReadOnlySpan<byte> source, DeviceImage<TPixel> destination, int rowPitch = 0, int slicePitch = 0)
        where TPixel : unmanaged, IPixel<TPixel>
    {
        ArgumentNullException.ThrowIfNull(destination);
        var layout = new RowLayout(destination.Shape, source.Length, rowPitch, slicePitch, nameof(source));
        destination.WithoutPadding(source, layout, pixels => Copy(pixels, destination.Memory));
    }

    /// <summary>Queues a copy of the bytes of a bitmap, which are read when its turn comes.</summary>
    /// <inheritdoc cref="Copy{TPixel}(ReadOnlySpan{byte}, DeviceImage{TPixel}, int, int)"/>
    public void Copy<TPixel>(
        HostArray<byte> source, DeviceImage<TPixel> destination, int rowPitch = 0, int slicePitch = 0)
        where TPixel : unmanaged, IPixel<TPixel>
    {
        ArgumentNullException.ThrowIfNull(destination);
        using DeviceMemory.Lease from = HostArray<byte>.StorageOf(source).Hold(Device);
        using DeviceMemory.Lease to = destination.Memory.Hold(Device);
        var layout = new RowLayout(destination.Shape, source.Length, rowPitch, slicePitch, nameof(source));
        for (long run = 0; run < layout.Runs; run++)
            Copy(layout.InBuffer(from.Region, run), layout.InImage(to.Region, run));
    }

    /// <summary>Queues a copy of all pixels to the bytes of a bitmap, whose padding it leaves alone.</summary>
    /// <inheritdoc cref="Copy{TPixel}(ReadOnlySpan{byte}, DeviceImage{TPixel}, int, int)"/>
    public void Copy<TPixel>(
        DeviceImage<TPixel> source, HostArray<byte> destination, int rowPitch = 0, int slicePitch = 0)
        where TPixel : unmanaged, IPixel<TPixel>
    {
        ArgumentNullException.ThrowIfNull(source);
        using DeviceMemory.Lease from = source.Memory.Hold(Device);
        using DeviceMemory.Lease to = HostArray<byte>.StorageOf(destination).Hold(Device);
        var layout = new RowLayout(source.Shape, destination.Length, rowPitch, slicePitch, nameof(destination));
        for (long run = 0; run < layout.Runs; run++)
            Copy(layout.InImage(from.Region, run), layout.InBuffer(to.Region, run));
    }
}
