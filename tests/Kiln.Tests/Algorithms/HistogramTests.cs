using Kiln.Tests.Memory;

namespace Kiln.Tests.Algorithms;

public class HistogramTests
{
    [Theory, EachDevice, DebugDevice]
    public void ElementsOutsideTheBinsAreLeftOut(Device device)
    {
        foreach (int size in Sizes.Of(device, [0, 1, 255, 1025], 32_768, 200_001))
        {
            foreach (int bins in (int[])[0, 1, 257, 4096, 4097])
            {
                float[] samples = Floats(size, size, -0.1, 1.1);
                Func<float, int> binOf = sample => (int)MathF.Floor(sample * bins);
                ILookup<int, float> expected = samples.ToLookup(binOf);
                Assert.Equal(Make(bins, bin => expected[bin].Count()), device.Histogram(samples, bins, binOf));
            }
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void CountsAreReplacedUnlessTheCallFails(Device device)
    {
        using DeviceArray<int> numbers = device.Upload([0, 6, 3, 6]), counts = device.Upload([9, 9, 9]);
        Func<int, int> binOf = number => 6 / number;
        Assert.Throws<DivideByZeroException>(() => numbers.Histogram(counts, binOf));
        Assert.Contains("overlaps", Assert.Throws<ArgumentException>(() => counts.Histogram(counts, binOf)).Message);
        Assert.Throws<ArgumentOutOfRangeException>("bins", () => numbers.Histogram(-1, binOf));
        Assert.Equal([9, 9, 9], counts.ToArray());
        numbers.Slice(1).Histogram(counts, binOf);
        Assert.Equal([0, 2, 1], counts.ToArray());
    }
}
