using System.Runtime.InteropServices;
using Kiln.Tests.Memory;

namespace Kiln.Tests.Images;

public class ImageCopyTests
{
    private const byte Padding = 0xAB;

    [Theory, EachDevice, DebugDevice]
    public void CopiesFollowThePitchesAndSpareThePadding(Device device)
    {
        using DeviceStream stream = device.CreateStream();
        foreach ((int width, int height, int depth, int rowGap, int sliceGap) in new[]
        {
            (1, 1, 1, 0, 0), (1, 1, 1, 5, 0), (7, 3, 1, 1, 0), (5, 2, 3, 0, 0), (5, 2, 3, 0, 7), (3, 1, 2, 2, 0),
            (3, 4, 2, 3, 1),
        })
        {
            int rowBytes = 3 * width, rowPitch = rowBytes + rowGap, slicePitch = height * rowPitch + sliceGap;
            byte[] packed = Bytes(rowBytes * height * depth, width);
            // The last row has no padding.
            byte[] blank = Make(depth * slicePitch - rowGap - sliceGap, _ => Padding), padded = [.. blank];
            for (int i = 0; i < packed.Length; i++)
                padded[i / rowBytes / height * slicePitch + i / rowBytes % height * rowPitch + i % rowBytes] =
                    packed[i];

            using DeviceImage3D<Rgb8> image = device.AllocateImage<Rgb8>(width, height, depth);
            using HostArray<byte> host = device.AllocateHost<byte>(padded.Length);
            padded.CopyTo(host.Span);
            foreach (Action upload in (Action[])[
                () => image.CopyFrom(padded, rowPitch, slicePitch),
                () => stream.Copy(padded, image, rowPitch, slicePitch),
                () => stream.Copy(host, image, rowPitch, slicePitch)])
            {
                image.CopyFrom(new byte[packed.Length]);
                upload();
                Assert.Equal(packed, MemoryMarshal.AsBytes(image.ToArray().AsSpan()));
            }

            blank.CopyTo(host.Span);
            stream.Copy(image, host, rowPitch, slicePitch);
            Assert.Equal(padded, host.ToArray());
            image.CopyTo(blank, rowPitch, slicePitch);
            Assert.Equal(padded, blank);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void ARectangleOfALargerBitmapIsAnOffsetAndAPitch(Device device)
    {
        byte[] bitmap = Make(16, i => (byte)i);
        using DeviceImage2D<Gray8> middle = device.UploadImage<Gray8>(bitmap.AsSpan(5), 2, 2, rowPitch: 4);
        Assert.Equal([new(5), new(6), new(9), new(10)], middle.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void BadInputIsRefusedWithTheExpectedValue(Device device)
    {
        using DeviceImage2D<Rgba8> image = device.AllocateImage<Rgba8>(5, 3);
        using DeviceImage2D<Gray8> turned = device.AllocateImage<Gray8>(3, 5);
        using DeviceImage3D<Gray8> volume = device.AllocateImage<Gray8>(5, 3, 2);
        using DeviceStream stream = device.CreateStream();
        using HostArray<byte> host = device.AllocateHost<byte>(67);

        Refused("height", "'1'", () => device.AllocateImage<Rgba8>(5, 0));
        Refused("depth", "'1'", () => device.AllocateImage<Rgba8>(5, 1, -1));
        Refused("source", "has 14 pixels, but a 5 x 3 image of Rgba8 has 15",
            () => device.UploadImage(new Rgba8[14], 5, 3));
        Refused("source", "has 15 bytes, but a 5 x 3 image of Rgba8 has 60", () => image.CopyFrom(new byte[15]));
        Refused("destination", "has 120 bytes, but a 5 x 3 image of Rgba8 has 60", () => image.CopyTo(new byte[120]));
        Refused("rowPitch", "at least 20 bytes", () => device.UploadImage<Rgba8>(new byte[60], 5, 3, rowPitch: 5));
        Refused("rowPitch", "at least 20 bytes", () => stream.Copy(new byte[60], image, rowPitch: -20));
        Refused("destination", "at least 68 bytes, not 67", () => stream.Copy(image, host, rowPitch: 24));
        Refused("source", "at least 4294967314 bytes", () => image.CopyFrom(new byte[60], int.MaxValue));
        Refused("slicePitch", "at least 21 bytes", () => volume.CopyFrom(new byte[99], rowPitch: 8, slicePitch: 20));
        Refused("destination", "must be 5 x 3 like the source, not 3 x 5", () => image.CopyTo(turned));
        Refused("destination", "not 5 x 3 x 2", () => stream.Copy(image, volume));
        Assert.Throws<DeviceException>(() => device.AllocateImage<RgbaFloat>(int.MaxValue, int.MaxValue));

        image.Dispose();
        Assert.Throws<ObjectDisposedException>(() => image.CopyFrom(new byte[68], rowPitch: 24));
        Assert.Throws<ObjectDisposedException>(() => image.Convert<Gray8>());

        static void Refused(string parameter, string expected, Action call)
        {
            ArgumentException refusal = Assert.ThrowsAny<ArgumentException>(call);
            Assert.Equal(parameter, refusal.ParamName);
            Assert.Contains(expected, refusal.Message);
        }
    }
}
