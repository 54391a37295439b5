using Kiln.Interop;

namespace Kiln.Images;

/// <summary>Where the rows of an image lie in a buffer of the host.</summary>
internal readonly unsafe struct RowLayout
{
    private readonly long rowBytes, rowPitch, slicePitch;
    private readonly int height, depth;

    /// <summary>Checks the pitches and the length. A pitch of 0 means that there is no padding.</summary>
    public RowLayout(ImageShape shape, long length, int rowPitch, int slicePitch, string buffer)
    {
        (rowBytes, height, depth) = ((long)shape.Width * shape.PixelBytes, shape.Height, shape.Depth);
        this.rowPitch = rowPitch == 0 ? rowBytes : rowPitch;
        if (this.rowPitch < rowBytes)
        {
            throw new ArgumentOutOfRangeException(nameof(rowPitch), rowPitch,
                $"The row pitch of {shape} must be at least {rowBytes} bytes, {shape.PixelBytes} for each pixel.");
        }
        long sliceBytes = (height - 1) * this.rowPitch + rowBytes;
        this.slicePitch = slicePitch == 0 ? height * this.rowPitch : slicePitch;
        if (this.slicePitch < sliceBytes)
        {
            throw new ArgumentOutOfRangeException(nameof(slicePitch), slicePitch,
                $"The slice pitch of {shape} with a row pitch of {this.rowPitch} must be at least {sliceBytes} bytes.");
        }

        Int128 needed = (Int128)(depth - 1) * this.slicePitch + sliceBytes;
        bool hasPitch = rowPitch != 0 || slicePitch != 0;
        if (hasPitch ? length < needed : length != needed)
        {
            throw new ArgumentException(hasPitch
                ? $"With a row pitch of {this.rowPitch}, {shape} needs at least {needed} bytes, not {length}."
                : $"The {buffer} has {length} bytes, but {shape} has {needed}, {shape.PixelBytes} for each pixel. " +
                  "Check the format, and give the row pitch if rows are padded.", buffer);
        }
    }

    /// <summary>The size of the pixels alone.</summary>
    public long PackedBytes => rowBytes * height * depth;

    /// <summary>How many runs of adjacent pixels the buffer has.</summary>
    public long Runs => PackedBytes / RunBytes;

    private long RunBytes => height > 1 && rowPitch != rowBytes ? rowBytes
        : slicePitch != rowBytes * height ? rowBytes * height
        : PackedBytes;

    /// <summary>One run within the host's buffer.</summary>
    public NativeRegion InBuffer(NativeRegion buffer, long run)
    {
        (long slice, long row) = Math.DivRem(run * (RunBytes / rowBytes), height);
        return Part(buffer, slice * slicePitch + row * rowPitch);
    }

    /// <summary>One run among the pixels alone.</summary>
    public NativeRegion InImage(NativeRegion image, long run) => Part(image, run * RunBytes);

    /// <summary>Copies the runs of a buffer to <paramref name="packed"/>, which is in the host's memory too.</summary>
    public void Pack(NativeRegion buffer, NativeRegion packed)
    {
        for (long run = 0; run < Runs; run++)
            Move(InBuffer(buffer, run), InImage(packed, run));
    }

    /// <summary>The opposite of <see cref="Pack"/>, which leaves the padding alone.</summary>
    public void Unpack(NativeRegion packed, NativeRegion buffer)
    {
        for (long run = 0; run < Runs; run++)
            Move(InImage(packed, run), InBuffer(buffer, run));
    }

    private static void Move(NativeRegion source, NativeRegion destination) =>
        Buffer.MemoryCopy((void*)source.Address, (void*)destination.Address, destination.Bytes, source.Bytes);

    private NativeRegion Part(NativeRegion whole, long offset) =>
        whole with { Address = whole.Address + (nint)offset, Bytes = (ulong)RunBytes };
}
