using Kiln.Tests.Memory;
using static Kiln.Tests.Queries.QueryInputs;

namespace Kiln.Tests.Queries;

public class BinTests
{
    private static readonly Affine Identity = new(1, 0);

    [Theory, EachDevice, DebugDevice]
    public void EachBinKeepsItsElementsInOrder(Device device)
    {
        foreach ((int length, int bins) in new[] { (0, 3), (1, 1), (33, 0), (33, 70), (129, 5), (1100, 5), (7001, 3) })
        {
            Affine[] x = Affines(length);
            // Two of the bins are out of range.
            int BinOf(Affine element) => (int)((uint)element.Shift % (uint)(bins + 2)) - 1;
            Assert.Equal(
                Enumerable.Range(0, bins).Select(
                    bin => x.Where(e => e.Scale % 3 != 0 && BinOf(e) == bin).Aggregate(Identity, Affine.Compose)),
                device.Query(x).Where(e => e.Scale % 3 != 0)
                    .AggregateBy(bins, BinOf, Identity, Affine.Compose, Affine.Compose).ToArray());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void TotalsMayReplaceTheirSourceAndAFailingElementIsNamed(Device device)
    {
        using DeviceArray<int> x = device.Upload<int>([.. Enumerable.Range(1, 300)]);
        Query<int> sums = x.AggregateBy(2, v => 600 / v % 2, 0, (sum, v) => sum + v, (a, b) => a + b);
        sums.CopyTo(x);
        int odd = Enumerable.Range(1, 300).Where(v => 600 / v % 2 == 1).Sum();
        Assert.Equal([150 * 301 - odd, odd, 3], x.ToArray()[..3]);

        x.Slice(170, 1).CopyFrom([0]);
        Assert.Equal(170, Assert.Throws<DivideByZeroException>(() => sums.CopyTo(x)).Data[DeviceAssertions.IndexKey]);
        Assert.Throws<ArgumentOutOfRangeException>(() => x.AggregateBy(-1, v => v, 0, (a, b) => a, (a, b) => a));
    }
}
