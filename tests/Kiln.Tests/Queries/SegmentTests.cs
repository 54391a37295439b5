using Kiln.Tests.Memory;
using static Kiln.Tests.Queries.QueryInputs;

namespace Kiln.Tests.Queries;

public class SegmentTests
{
    /// <summary>Rows that one item, one subgroup and several subgroups reduce.</summary>
    private static readonly (int Width, int Height)[] Shapes =
        [(1, 70), (5, 67), (16, 9), (33, 40), (300, 3), (4099, 3), (9, 0)];

    [Theory, EachDevice, DebugDevice]
    public void EachRowIsReduced(Device device)
    {
        foreach ((int width, int height) in Shapes)
        {
            int[] x = Ints(width * height, seed: width, -50, 50);
            using DeviceArray2D<int> matrix = device.Upload<int>(x, width, height);
            Assert.Equal(x.Chunk(width).Select(row => row.Sum()), matrix.Rows().Sum().ToArray());
            Assert.Equal(
                x.Chunk(width).Select(row => Array.IndexOf(row, row.Max())), matrix.Rows().IndexOfMax().ToArray());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void ARowHasTheSameTotalAmongAnyOtherRows(Device device)
    {
        const int Width = 4099;
        // Elsewhere many rows would take long, and only the CPU has so few tiles.
        int many = device == Device.Cpu || device == Device.Debug ? 200 : 3;
        float[] Totals(int rows) => device.Range(rows * Width).Select(i => 1f / (i + 1)).Rows(Width)
            .Aggregate((a, b) => a + b).ToArray();
        Assert.Equal(Totals(2), Totals(many)[..2]);
    }

    [Theory, EachDevice, DebugDevice]
    public void SegmentsKeepTheOrderAndMayBeEmpty(Device device)
    {
        var seed = new Affine(3, 5);
        int[][] divisions = [[0, 0, 1, 4, 4, 40, 41], [2, 2, 35, 300, 301, 600], [0, 1, 1, 13_000], [0], []];
        foreach (int[] offsets in divisions)
        {
            Affine[] x = Affines(offsets.LastOrDefault() + 1);
            Assert.Equal(
                offsets.Zip(offsets.Skip(1), (from, to) => x[from..to].Aggregate(seed, Affine.Compose)),
                device.Query(x).Segments(offsets).Aggregate(seed, Affine.Compose).ToArray());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void ElementsAndResultsChain(Device device)
    {
        int[] x = Ints(40 * 25, seed: 1, 0, 100);
        Assert.Equal(
            x.Chunk(40).Max(row => row.Select(v => v * 3).Count(v => v % 2 == 0)),
            device.Query(x).Rows(40).Select(v => v * 3).Where(v => v % 2 == 0).Count().Max());
    }

    [Theory, EachDevice, DebugDevice]
    public void RowsWithoutColumnsAreEmpty(Device device)
    {
        using DeviceArray2D<int> matrix = device.Allocate<int>(0, 3);
        Assert.Equal([0, 0, 0], matrix.Rows().Sum().ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void AFailingSegmentIsNamed(Device device)
    {
        Query<int> x = device.Query([1, 2, int.MaxValue, 1]);
        Assert.Equal(1, Assert.Throws<OverflowException>(
            () => x.Segments([0, 2, 4]).Sum().ToArray()).Data[DeviceAssertions.IndexKey]);
        Assert.Equal(2, Assert.Throws<InvalidOperationException>(
            () => x.Segments([0, 1, 3, 3]).Min().ToArray()).Data[DeviceAssertions.IndexKey]);
        foreach (int[] offsets in (int[][])[[0, 2, 1], [-1, 2], [0, 5]])
            Assert.Contains("Offsets must not fall",
                Assert.Throws<ArgumentException>(() => x.Segments(offsets).Sum().ToArray()).Message);
        Assert.Contains("whole rows of 3", Assert.Throws<ArgumentException>(() => x.Rows(3)).Message);
        Assert.Throws<ArgumentOutOfRangeException>(() => x.Rows(0));
    }
}
