using System.Numerics;
using Kiln.Tests.Memory;

namespace Kiln.Tests.Images;

public class SamplingTests
{
    private static readonly ImageEdge[] Edges = Enum.GetValues<ImageEdge>();

    private static readonly (int Width, int Height, int Depth)[] Sizes = [(1, 1, 1), (5, 3, 2), (2, 1, 7)];

    [Theory, EachDevice, DebugDevice]
    public void SamplesBlendThePixelsAroundThePoint(Device device)
    {
        ImageSampler[] samplers = Make(N, i =>
            new ImageSampler((ImageFilter)(i % 2), Edges[i / 2 % 3], Edges[i / 6 % 3], Edges[i / 18 % 3]));
        float[] coordinates = Floats(3 * N, 1, -3, 3);
        foreach ((int width, int height, int depth) in Sizes)
        {
            float[] levels = Floats(width * height * depth, 2, 0, 1);
            using DeviceImage3D<GrayFloat> volume =
                device.UploadImage(Array.ConvertAll(levels, level => new GrayFloat(level)), width, height, depth);
            Vector3[] points = Make(N, i => new Vector3(coordinates.AsSpan(3 * i)));
            Vector2[] samples = Sample(device, volume, points, samplers);
            for (int i = 0; i < N; i++)
            {
                (Vector3 point, ImageSampler sampler) = (points[i], samplers[i]);
                double Along(float at, int size, ImageEdge edge, Func<int, double> pixel) =>
                    Filtered(at * (double)size, sampler.Filter, index => pixel(Resolve(index, size, edge)));
                double InPlane(int z) => Along(point.Y, height, sampler.EdgeY, y =>
                    Along(point.X, width, sampler.EdgeX, x => levels[(z * height + y) * width + x]));
                Assert.Equal(InPlane(0), samples[i].X, 1e-5);
                Assert.Equal(Along(point.Z, depth, sampler.EdgeZ, InPlane), samples[i].Y, 1e-5);
            }

            // A flat image is exactly flat everywhere.
            volume.CopyFrom(Make(levels.Length, _ => new GrayFloat(0.3f)));
            points = Make(N, i => new Vector3(EdgeFloats[i % EdgeFloats.Length]));
            Assert.All(Sample(device, volume, points, samplers), sample => Assert.Equal(new(0.3f), sample));
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void PixelsBeyondTheEdgesFollowTheMode(Device device)
    {
        int[] indices = [.. Enumerable.Range(-15, 31), .. EdgeInts];
        foreach ((int width, int height, int depth) in Sizes)
        {
            using DeviceImage3D<GrayFloat> volume =
                device.UploadImage(Make(width * height * depth, i => new GrayFloat(i)), width, height, depth);
            DeviceImage2D<GrayFloat> plane = volume.Plane(0);
            foreach (ImageEdge edge in Edges)
            {
                var read = new Vector2[indices.Length];
                device.For(read.Length, i => read[i] = new(
                    plane[indices[i], indices[^(i + 1)], edge].X, volume[0, 0, indices[i], edge].X));
                Assert.Equal(Make(read.Length, i => new Vector2(
                    Resolve(indices[^(i + 1)], height, edge) * width + Resolve(indices[i], width, edge),
                    Resolve(indices[i], depth, edge) * width * height)), read);
            }
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void MistakesInKernelsThrow(Device device)
    {
        using DeviceImage3D<GrayFloat> volume = device.AllocateImage<GrayFloat>(3, 2, 1);
        foreach (ImageSampler bad in new ImageSampler[] { new((ImageFilter)2, ImageEdge.Wrap), new(0, (ImageEdge)3) })
        {
            Assert.Contains(
                "must be",
                Assert.Throws<ArgumentOutOfRangeException>(() => Sample(device, volume, [default], [bad])).Message);
        }
        DeviceImage2D<GrayFloat> image = volume.Plane(0);
        Assert.Throws<IndexOutOfRangeException>(() => device.For(4, 1, (x, y) => image[x, y] = Vector4.One));
        Assert.Throws<InvalidOperationException>(() => image[0, 0]);
    }

    [Theory, EachDevice]
    public void VerifyAcceptsImages(Device device)
    {
        Device verified = device.With(new KernelOptions { Verify = true });
        using DeviceImage2D<Gray8> small = verified.UploadImage<Gray8>([0, 200], 2, 1);
        using DeviceImage2D<Gray8> large = verified.AllocateImage<Gray8>(4, 1);
        verified.For(4, 1, (x, y) => large[x, y] = small.Sample(new((x + 0.5f) / large.Width, 0.5f)));
        Assert.Equal([new(0), new(50), new(150), new(200)], large.ToArray());
    }

    /// <summary>What the first plane gives, and what the volume gives.</summary>
    private static Vector2[] Sample(
        Device device, DeviceImage3D<GrayFloat> volume, Vector3[] points, ImageSampler[] samplers)
    {
        DeviceImage2D<GrayFloat> plane = volume.Plane(0);
        var samples = new Vector2[points.Length];
        device.For(points.Length, i => samples[i] = new(
            plane.Sample(new(points[i].X, points[i].Y), samplers[i]).X, volume.Sample(points[i], samplers[i]).X));
        return samples;
    }

    private static double Filtered(double position, ImageFilter filter, Func<int, double> pixel)
    {
        int low = (int)Math.Floor(position - 0.5);
        return filter == ImageFilter.Nearest
            ? pixel((int)Math.Floor(position))
            : double.Lerp(pixel(low), pixel(low + 1), position - 0.5 - low);
    }

    private static int Resolve(long index, int size, ImageEdge edge)
    {
        long tile = (long)Math.Floor((double)index / size), within = index - tile * size;
        return (int)(edge == ImageEdge.Clamp ? Math.Clamp(index, 0, size - 1)
            : edge == ImageEdge.Mirror && tile % 2 != 0 ? size - 1 - within
            : within);
    }
}
