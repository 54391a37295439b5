using System.Buffers;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;
using Kiln.Algorithms;
using Kiln.Images;
using Kiln.Interop;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>What 2D and 3D images share: pixels that stay on a device, and their copies.</summary>
/// <typeparam name="TPixel">The format, such as <see cref="Rgba8"/>.</typeparam>
public abstract unsafe class DeviceImage<TPixel> : IDisposable where TPixel : unmanaged, IPixel<TPixel>
{
    private protected DeviceImage()
    {
    }

    /// <summary>The device that holds the pixels.</summary>
    public Device Device => Memory.Device;

    internal abstract DeviceMemory<TPixel> Memory { get; }

    internal abstract ImageShape Shape { get; }

    /// <summary>Sets all pixels, row by row.</summary>
    /// <exception cref="ArgumentException">The number of pixels differs.</exception>
    public void CopyFrom(ReadOnlySpan<TPixel> source)
    {
        Shape.CheckHolds(source.Length, nameof(source));
        Memory.CopyFrom(source);
    }

    /// <summary>Sets all pixels from the bytes of a bitmap in this format.</summary>
    /// <param name="source">The bytes from the first pixel on. With a pitch, there may be more than are needed.</param>
    /// <param name="rowPitch">The bytes from the start of one row to that of the next, or 0 for no padding.</param>
    /// <param name="slicePitch">The same for the planes of a 3D image.</param>
    /// <exception cref="ArgumentException">The length or a pitch does not fit.</exception>
    public void CopyFrom(ReadOnlySpan<byte> source, int rowPitch = 0, int slicePitch = 0)
    {
        var layout = new RowLayout(Shape, source.Length, rowPitch, slicePitch, nameof(source));
        if (layout.Runs == 1 || !Device.HasFewThreads())
        {
            WithoutPadding(source, layout, Memory.CopyFrom);
            return;
        }
        using DeviceMemory.Lease pixels = HoldIdle();
        fixed (byte* first = source)
            layout.Pack(DeviceMemory<byte>.HostRegion(first, source.Length), pixels.Region);
    }

    /// <summary>Copies all pixels, row by row.</summary>
    /// <exception cref="ArgumentException">The number of pixels differs.</exception>
    public void CopyTo(Span<TPixel> destination)
    {
        Shape.CheckHolds(destination.Length, nameof(destination));
        Memory.CopyTo(destination);
    }

    /// <summary>Copies all pixels to the bytes of a bitmap in this format, and leaves its padding alone.</summary>
    /// <param name="destination">
    /// The bytes from the first pixel on. With a pitch, there may be more than are needed.
    /// </param>
    /// <param name="rowPitch">The bytes from the start of one row to that of the next, or 0 for no padding.</param>
    /// <param name="slicePitch">The same for the planes of a 3D image.</param>
    /// <exception cref="ArgumentException">The length or a pitch does not fit.</exception>
    public void CopyTo(Span<byte> destination, int rowPitch = 0, int slicePitch = 0)
    {
        var layout = new RowLayout(Shape, destination.Length, rowPitch, slicePitch, nameof(destination));
        fixed (byte* first = destination)
        {
            NativeRegion buffer = DeviceMemory<byte>.HostRegion(first, destination.Length);
            if (layout.Runs == 1)
            {
                Memory.CopyTo(new Span<TPixel>(first, Memory.Length));
            }
            else if (Device.HasFewThreads())
            {
                using DeviceMemory.Lease pixels = HoldIdle();
                layout.Unpack(pixels.Region, buffer);
            }
            else
            {
                using var staging = new Staging(Memory.Length);
                Memory.CopyTo(staging.Span);
                layout.Unpack(staging.Region, buffer);
            }
        }
    }

    /// <summary>Copies all pixels to an image of the same size and device, and converts them to its format.</summary>
    /// <exception cref="ArgumentException">The sizes or the devices differ.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void CopyTo<TOther>(DeviceImage<TOther> destination) where TOther : unmanaged, IPixel<TOther>
    {
        CheckCopy(Device, destination);
        if (destination is DeviceImage<TPixel> alike)
            Memory.CopyTo(alike.Memory);
        else
            Device.Unchecked().For(Memory.LongLength, Converter(destination));
    }

    /// <inheritdoc cref="DeviceMemory{T}.ToArray"/>
    public TPixel[] ToArray() => Memory.ToArray();

    /// <summary>Disposes the array of pixels.</summary>
    public void Dispose() => Memory.Dispose();

    internal void CheckCopy<TOther>(Device device, DeviceImage<TOther> destination)
        where TOther : unmanaged, IPixel<TOther>
    {
        ArgumentNullException.ThrowIfNull(destination);
        Shape.CheckFits(destination.Shape);
        Operands.CheckOn(device, Memory);
        Operands.CheckOn(device, destination.Memory);
    }

    /// <summary>The body of a launch with an item for each pixel.</summary>
    internal Action<long> Converter<TOther>(DeviceImage<TOther> destination) where TOther : unmanaged, IPixel<TOther>
    {
        var from = new DeviceArray<TPixel>(Memory, 0, Memory.LongLength);
        var to = new DeviceArray<TOther>(destination.Memory, 0, Memory.LongLength);
        return i => to[i] = TOther.FromVector4(from[i].ToVector4());
    }

    /// <summary>
    /// Hands on the pixels as one span, since a GPU takes that far faster than a transfer for each row.
    /// </summary>
    internal void WithoutPadding(ReadOnlySpan<byte> source, RowLayout layout, Action<ReadOnlySpan<TPixel>> use)
    {
        fixed (byte* first = source)
        {
            if (layout.Runs == 1)
            {
                use(new ReadOnlySpan<TPixel>(first, Memory.Length));
                return;
            }
            using var staging = new Staging(Memory.Length);
            layout.Pack(DeviceMemory<byte>.HostRegion(first, source.Length), staging.Region);
            use(staging.Span);
        }
    }

    /// <summary>The pixels of an image in the host's memory, once no queued work uses them.</summary>
    private DeviceMemory.Lease HoldIdle()
    {
        Memory.WaitForQueuedWork();
        return Memory.Hold(Device);
    }

    /// <summary>Pinned room for pixels. It is pooled, as touching fresh pages takes longer than the copy.</summary>
    private readonly struct Staging : IDisposable
    {
        private readonly PinnedGCHandle<TPixel[]> pin;
        private readonly int length;

        public Staging(int length) => (pin, this.length) = (new(ArrayPool<TPixel>.Shared.Rent(length)), length);

        public Span<TPixel> Span => pin.Target.AsSpan(0, length);

        public NativeRegion Region => DeviceMemory<TPixel>.HostRegion(pin.GetAddressOfArrayData(), length);

        public void Dispose()
        {
            ArrayPool<TPixel>.Shared.Return(pin.Target);
            pin.Dispose();
        }
    }
}
