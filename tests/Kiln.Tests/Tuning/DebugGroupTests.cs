using System.Runtime.CompilerServices;

namespace Kiln.Tests.Tuning;

public class DebugGroupTests
{
    private static Device Debug => Device.Debug;

    private static string Line(int distance, [CallerLineNumber] int line = 0) =>
        $"DebugGroupTests.cs:{line + distance}";

    private static string Reported(int size, Action<Group> body) =>
        Assert.Throws<InvalidOperationException>(() => Debug.Launch(2, size, body)).Message;

    [Fact]
    public void ItemsTakeTurnsInOrder()
    {
        List<int> order = [];
        Debug.Launch(2, 3, g =>
        {
            order.Add(g.GlobalIndex);
            g.Barrier();
            order.Add(10 + g.GlobalIndex);
        });
        Assert.Equal([0, 1, 2, 10, 11, 12, 3, 4, 5, 13, 14, 15], order);
    }

    [Fact]
    public void ABarrierThatAnItemSkipsIsReported()
    {
        string message = Reported(4, g =>
        {
            if (g.GlobalIndex != 6)
                g.Barrier();
        });
        Assert.StartsWith(
            $"In group 1, items diverge: item 0 waits for a barrier at {Line(-3)}, but item 2 has ended.", message);
    }

    [Fact]
    public void TwoDifferentBarriersAreReported()
    {
        var data = new int[8];
        string message = Reported(4, g =>
        {
            if (g.LocalIndex < 2)
            {
                g.Barrier();
                data[0]++;
            }
            else
            {
                g.Barrier();
                data[1]--;
            }
        });
        Assert.Contains(
            $"item 0 waits for a barrier at {Line(-10)}, but item 2 waits for a barrier at {Line(-5)}", message);
    }

    [Fact]
    public void AShuffleThatMeetsABarrierIsReported() =>
        Assert.Contains("item 33 waits for a shuffle", Reported(40, g =>
        {
            if (g.LocalIndex == 33)
                g.Subgroup.Shuffle(1, 0);
            g.Barrier();
        }));

    [Theory]
    [InlineData(1, "element 1 of a shared array of Int32: item 1 writes it at {0}, and item 0 uses it at {1}")]
    [InlineData(7, "element 0 of a shared array of Int32: item 0 writes it at {0}, and item 1 uses it at {1}")]
    public void AMissingBarrierIsARace(int distance, string expected)
    {
        var results = new int[16];
        string message = Reported(8, g =>
        {
            SharedArray<int> tile = g.Shared<int>(8);
            tile[g.LocalIndex] = g.LocalIndex + 1;
            results[g.GlobalIndex] = tile[(g.LocalIndex + distance) % 8];
        });
        Assert.Contains(expected.Replace("{0}", Line(-3)).Replace("{1}", Line(-2)), message);
    }

    [Fact]
    public void ReadingACounterThatOthersStillUpdateIsARace()
    {
        var results = new int[16];
        Assert.Contains("items race on element 0", Reported(8, g =>
        {
            SharedArray<int> count = g.Shared<int>(1);
            Interlocked.Increment(ref count[0]);
            results[g.GlobalIndex] = count[0];
        }));
    }

    [Fact]
    public void AWriteThroughASpanIsSeen() => Assert.Contains("item 0 writes it, and item 1 uses it", Reported(2, g =>
    {
        SharedArray<int> cell = g.Shared<int>(1);
        if (g.LocalIndex == 0)
            cell.Span.Fill(3);
        else if (cell[0] == 4)
            throw new ArithmeticException();
    }));

    private static void Bump(SharedArray<int> counts, int index) => Atomic.Max(ref counts[index], 7);

    [Fact]
    public void AtomicsFieldsLocksAndSubgroupBarriersAreNoRace()
    {
        var results = new int[3];
        Debug.Launch(1, 40, g =>
        {
            SharedArray<int> counts = g.Shared<int>(5), ring = g.Shared<int>(40);
            SharedArray<(int X, int Y)> pair = g.Shared<(int, int)>(1);
            Interlocked.Add(ref g.LocalIndex % 2 == 0 ? ref counts[0] : ref counts[1], 1);
            Bump(counts, 2);
            if (g.LocalIndex == 0)
                pair[0].X = 1;
            if (g.LocalIndex == 1)
                pair[0].Y = 2;

            ring[g.LocalIndex] = 1;
            g.Subgroup.Barrier();
            int neighbour = ring[g.LocalIndex ^ 1];

            // Items go in reverse order, so each must step aside while it waits.
            while (g.LocalIndex < 3 && Volatile.Read(ref counts[3]) != 2 - g.LocalIndex)
            {
            }
            if (g.LocalIndex < 3)
            {
                counts[4] += neighbour;
                Interlocked.Increment(ref counts[3]);
            }
            g.Barrier();
            (results[0], results[1], results[2]) = (counts[0], pair[0].X + pair[0].Y, counts[4]);
        });
        Assert.Equal([20, 3, 3], results);
    }

    [Fact]
    public void AnExceptionUnwindsTheItemsThatWait()
    {
        int unwound = 0, passed = 0;
        var thrown = Assert.Throws<FormatException>(() => Debug.Launch((1, 2), (2, 2), g =>
        {
            try
            {
                if (g.LocalIndex == (1, 1))
                    throw new FormatException();
                g.Barrier();
                passed++;
            }
            finally
            {
                unwound++;
            }
        }));
        Assert.Equal(((1, 1), 4, 0), (thrown.Data[DeviceAssertions.IndexKey], unwound, passed));
    }
}
