using Kiln.Tests.Memory;

namespace Kiln.Tests.Groups;

public class SharedMemoryTests
{
    [Theory, EachDevice, DebugDevice]
    public void LengthsMayDependOnTheLaunch(Device device)
    {
        foreach (int bins in (int[])[1, 13, 50])
        {
            int[] keys = [.. Enumerable.Range(0, 2 * 40).Select(i => i * i % bins)];
            var counts = new int[bins];
            var lengths = new int[3];
            device.Launch(2, 40, g =>
            {
                var bytes = g.Shared<byte>(Math.Max(bins / 3, 2) + g.Count);
                var own = g.Shared<int>(counts.Length);
                var wide = g.Shared<double>(3 * own.Length);
                if (g.LocalIndex == 0)
                {
                    bytes.Span.Fill(255);
                    wide.Span.Fill(double.NaN);
                }
                Interlocked.Increment(ref own[keys[g.GlobalIndex]]);
                g.Barrier();
                for (int bin = g.LocalIndex; bin < own.Length; bin += g.Size)
                    Interlocked.Add(ref counts[bin], own[bin]);
                if (g.GlobalIndex == 0)
                    (lengths[0], lengths[1], lengths[2]) = (bytes.Length, own.Span.Length, wide.Length);
            });
            Assert.Equal(Enumerable.Range(0, bins).Select(bin => keys.Count(key => key == bin)), counts);
            Assert.Equal([Math.Max(bins / 3, 2) + 2, bins, 3 * bins], lengths);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AnArrayStartsZeroedEachTime(Device device)
    {
        var sums = new long[6 * 10];
        int rounds = 2;
        device.Launch(6, 10, g =>
        {
            for (int round = 0; round < rounds; round++)
            {
                var pairs = g.Shared<(long Wide, byte Narrow)>(25);
                for (int i = g.LocalIndex; i < pairs.Length; i += g.Size)
                {
                    sums[g.GlobalIndex] += pairs[i].Wide + pairs[i].Narrow;
                    pairs[i] = (-1, 7);
                }
            }
        });
        Assert.Equal(new long[60], sums);
    }

    [Theory, EachDevice, DebugDevice]
    public void ArraysMaySwapRoles(Device device)
    {
        var sums = new int[2 * 50];
        int size = 50;
        device.Launch(2, size, g =>
        {
            SharedArray<int> from = g.Shared<int>(g.Size), to = g.Shared<int>(size + 1);
            from[g.LocalIndex] = g.GlobalIndex;
            for (int step = 1; step < size; step *= 2)
            {
                g.Barrier();
                to[g.LocalIndex] = from[g.LocalIndex] + (g.LocalIndex >= step ? from[g.LocalIndex - step] : 0);
                (from, to) = (to, from);
            }
            sums[g.GlobalIndex] = from[g.LocalIndex];
        });
        Assert.Equal(Enumerable.Range(0, 100).Select(i => Enumerable.Range(i / 50 * 50, i % 50 + 1).Sum()), sums);
    }

    [Theory, EachDevice, DebugDevice]
    public void AnArrayMayBeStoredInObjectsAndPassedToRecursion(Device device)
    {
        static int Sum(SharedArray<int> values, int from, int to) =>
            to - from == 1 ? values[from] : Sum(values, from, (from + to) / 2) + Sum(values, (from + to) / 2, to);

        var sums = new int[9];
        device.Launch(1, 9, g =>
        {
            List<SharedArray<int>> arrays = [g.Shared<int>(9), g.Shared<int>(sums.Length + 2)];
            arrays[g.LocalIndex % 2][g.LocalIndex] = g.LocalIndex;
            g.Barrier();
            SharedArray<int> other = arrays[1 - g.LocalIndex % 2];
            sums[g.LocalIndex] = Sum(other, 0, other.Length) * 100 + other.Length;
        });
        Assert.Equal(Enumerable.Range(0, 9).Select(i => i % 2 == 0 ? 1611 : 2009), sums);
    }

    [Theory, EachDevice, DebugDevice]
    public void AllThatTheDeviceHasCanBeUsed(Device device)
    {
        int length = device.Capabilities.MaxSharedBytes / sizeof(long);
        var ends = new long[2];
        device.Launch(1, 2, g =>
        {
            var all = g.SharedUninitialized<long>(length);
            all[g.LocalIndex * (length - 1)] = 5 + g.LocalIndex;
            g.Barrier();
            ends[g.LocalIndex] = all[(1 - g.LocalIndex) * (length - 1)];
        });
        Assert.Equal([6, 5], ends);
    }
}
