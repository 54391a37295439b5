namespace Kiln.Tests.Launches;

/// <summary>Every item of a launch runs exactly once, and no other.</summary>
public class ShapeTests
{
    [Theory, EachDevice]
    public void CountsAroundVectorAndGroupSizes(Device device) => device.MatchesClr(run =>
    {
        var o = new int[4200];
        foreach (int count in (int[])[0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1025, 4099])
            run.For(count, i => o[i] += count + i);
        return o;
    });

    [Theory, EachDevice]
    public void LongCounts(Device device) => device.MatchesClr(run =>
    {
        var o = new long[300];
        foreach (long count in (long[])[0, 1, 5, 64, 257])
            run.For(count, i => o[i] += i << 33 | count);
        return o;
    });

    [Theory, EachDevice]
    public void TwoDimensions(Device device) => device.MatchesClr(run =>
    {
        var o = new int[70, 70];
        (int, int)[] shapes = [(1, 1), (1, 67), (67, 1), (3, 50), (33, 9), (64, 2), (0, 5), (5, 0)];
        foreach ((int width, int height) in shapes)
            run.For(width, height, (x, y) => o[y, x] += 1 + x + 100 * y);
        return o;
    });

    [Theory, EachDevice]
    public void ThreeDimensions(Device device) => device.MatchesClr(run =>
    {
        var o = new int[70, 10, 20];
        (int, int, int)[] shapes = [(1, 1, 69), (17, 3, 2), (2, 9, 5), (3, 3, 0), (0, 3, 3)];
        foreach ((int width, int height, int depth) in shapes)
            run.For(width, height, depth, (x, y, z) => o[z, y, x] += 1 + x + 100 * y + 10000 * z);
        return o;
    });

    // CUDA's grids end at 65,535 groups in y and z.
    [Theory, EachDevice]
    public void TallAndDeepShapes(Device device)
    {
        device.RequireHardware();
        const int Count = 3_000_000;
        var visits = new byte[Count];
        device.For(1, Count, (_, y) => visits[y] += 1);
        device.For(1, 1, Count, (_, _, z) => visits[z] += 2);
        Assert.Equal(Count, visits.AsSpan().Count((byte)3));
    }

    [Theory, EachDevice]
    public void TwentyFiveMillionItems(Device device)
    {
        device.RequireHardware();
        var visits = new byte[25_000_003];
        device.For(visits.Length, i => visits[i]++);
        Assert.Equal(visits.Length, visits.AsSpan().Count((byte)1));
    }

    [Theory, EachDevice]
    public void TheGreatestIntCount(Device device)
    {
        device.RequireHardware();
        (int marks, int last, int strays) = (0, 0, 0);
        device.For(int.MaxValue, i =>
        {
            if ((i & 0xFFFFF) == 0xFFFFE) Interlocked.Increment(ref marks);
            if (i == int.MaxValue - 1) last = i;
            if (i is < 0 or int.MaxValue) strays = 1;
        });
        Assert.Equal((2048, int.MaxValue - 1, 0), (marks, last, strays));
    }

    [Theory, EachDevice]
    public void MoreItemsThanAnUnsignedIntCounts(Device device)
    {
        device.RequireHardware();
        const long Count = (1L << 32) + 1000;
        var thrown = Assert.Throws<InvalidOperationException>(() => device.For(Count, i =>
        {
            if (i >= Count - 1)
                throw new InvalidOperationException();
        }));
        Assert.Equal(Count - 1, thrown.Data[DeviceAssertions.IndexKey]);
    }

    [Theory, EachDevice]
    public void ItemsOfVeryUnequalLength(Device device)
    {
        device.RequireHardware();
        device.MatchesClr(run =>
        {
            var o = new uint[20_000];
            run.For(o.Length, i =>
            {
                uint state = 1;
                for (int k = i % 5003 == 0 ? 2_000_000 : 3; k > 0; k--)
                    state = state * 1664525 + (uint)k;
                o[i] += state;
            });
            return o;
        });
    }

    [Theory, EachDevice]
    public void AFaultAnywhereInALargeLaunchIsReported(Device device)
    {
        device.RequireHardware();
        var o = new int[1_000_003];
        foreach (int bad in (int[])[0, 499_999, 1_000_002])
        {
            var thrown = Assert.Throws<DivideByZeroException>(() => device.For(o.Length, i => o[i] = 7 / (i - bad)));
            Assert.Equal(bad, thrown.Data[DeviceAssertions.IndexKey]);
        }
    }
}
