using Kiln.Tests.Memory;

namespace Kiln.Tests.Algorithms;

public class RandomTests
{
    private delegate T Draw<T>(ref Philox random);

    /// <summary>The known answers that Philox's authors publish with Random123.</summary>
    [Theory, EachDevice, DebugDevice]
    public void BlocksAreThePublishedOnes(Device device)
    {
        (uint, uint, uint, uint)[] blocks =
            [(0, 0, 0, 0), (~0u, ~0u, ~0u, ~0u), (0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344)];
        (uint, uint)[] keys = [(0, 0), (~0u, ~0u), (0xa4093822, 0x299f31d0)];
        device.For(blocks.Length, i => blocks[i] = Philox.Block(blocks[i], keys[i]));
        Assert.Equal(
            [
                (0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8), (0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd),
                (0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1),
            ],
            blocks);
    }

    [Fact]
    public void AStreamIsItsBlocksFromAnyPosition()
    {
        const long Far = 4L << 32;
        uint[] words =
        [
            .. ((uint[])[0, 1, 2]).Select(block => Philox.Block((block, 1, 4, 3), (2, 1)))
                .SelectMany(block => (uint[])[block.X, block.Y, block.Z, block.W]),
        ];
        for (int skipped = 0; skipped < 6; skipped++)
        {
            var random = new Philox(1L << 32 | 2, 3L << 32 | 4, Far + skipped);
            Assert.Equal(words[skipped..], Make(words.Length - skipped, _ => random.NextUInt32()));
        }
    }

    [Theory, EachDevice]
    public void KernelsDrawTheHostsBits(Device device) => device.MapsLikeClr(i =>
    {
        var random = new Philox(-7, i, i % 5);
        double sum = 0;
        for (int draw = 0; draw < i % 4; draw++)
            sum += random.NextNormalDouble();
        return (sum, random.NextNormalSingle(), random.Next(int.MinValue, 1 << 30));
    });

    [Theory, EachDevice, DebugDevice]
    public void FillsAreTheHostsStream(Device device)
    {
        foreach (int size in Sizes.Of(device, [0, 1, 4, N], 50_002))
        {
            Check(size, array => array.FillUniform(9, 2), (ref Philox random) => random.NextSingle());
            Check(size, array => array.FillUniform(9, 2), (ref Philox random) => random.NextUInt64());
            Check(size, array => array.FillNormal(9, 2), (ref Philox random) => random.NextNormalSingle());
            Check(size, array => array.FillNormal(9, 2), (ref Philox random) => random.NextNormalDouble());
        }

        void Check<T>(int size, Action<DeviceArray<T>> fill, Draw<T> draw) where T : unmanaged
        {
            using DeviceArray<T> array = device.Allocate<T>(size + 2);
            fill(array.Slice(1, size));
            var random = new Philox(9, 2);
            Difference.AssertNone((T[])[default, .. Make(size, _ => draw(ref random)), default], array.ToArray());
        }
    }

    [Fact]
    public void NormalsAreBoxAndMullers()
    {
        Philox words = new(5), longs = words, singles = words, doubles = words;
        for (int pair = 0; pair < 20_000; pair++)
        {
            (uint radial, uint angular) = (words.NextUInt32(), words.NextUInt32());
            (double x, double y) =
                Point(((radial >> 1) + 0.5f) / (1L << 31), (((int)angular >> 9) + 0.5) / (1 << 23), angular);
            Assert.Equal(x, singles.NextNormalSingle(), 1e-6);
            Assert.Equal(y, singles.NextNormalSingle(), 1e-6);

            (ulong first, long second) = (longs.NextUInt64(), (long)longs.NextUInt64());
            (x, y) = Point(((first >> 1) + 0.5) / Math.Pow(2, 63), ((second >> 12) + 0.5) / (1L << 52), (uint)second);
            Assert.Equal(x, doubles.NextNormalDouble(), 3e-15);
            Assert.Equal(y, doubles.NextNormalDouble(), 3e-15);
        }

        static (double, double) Point(double uniform, double quarters, uint mirrors)
        {
            double radius = Math.Sqrt(-2 * Math.Log(uniform)) * (mirrors % 2 == 0 ? 1 : -1);
            (double sin, double cos) = double.SinCosPi(quarters / 2);
            return (mirrors & 2) == 0 ? (radius * cos, radius * sin) : (radius * sin, radius * cos);
        }
    }

    [Fact]
    public void DrawsFollowTheirDistributions()
    {
        var random = new Philox(1);
        Func<double, double> normal = x => MathNet.Numerics.Distributions.Normal.CDF(0, 1, x);
        AssertUniform(() => random.NextSingle());
        AssertUniform(() => random.NextDouble());
        AssertUniform(() => normal(random.NextNormalSingle()));
        AssertUniform(() => normal((random.NextNormalDouble() + random.NextNormalDouble()) / Math.Sqrt(2)));
        // Without rejection, half of these would be multiples of three.
        AssertUniform(() => ((uint)(random.Next(int.MinValue, 1 << 30) - int.MinValue) % 3 + random.NextDouble()) / 3);
        Assert.Equal([0, 0, 5], [random.Next(0), random.Next(1), random.Next(5, 5)]);
        Assert.Throws<ArgumentOutOfRangeException>(() => random.Next(-1));

        // Kolmogorov and Smirnov's test, at a level of 0.1%.
        static void AssertUniform(Func<double> draw)
        {
            const int Count = 50_000;
            double distance = Make(Count, _ => draw()).Order().Select((x, i) => Math.Abs(x - (i + 0.5) / Count)).Max();
            Assert.InRange(distance * Math.Sqrt(Count), 0, 1.95);
        }
    }
}
