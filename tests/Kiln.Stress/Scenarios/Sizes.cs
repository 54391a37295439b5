namespace Kiln.Stress.Scenarios;

/// <summary>Counts, indices and offsets that no 32-bit integer holds.</summary>
public static class Sizes
{
    private const long Count = (1L << 31) + 1003;

    /// <summary>Touches only both ends, so that it needs next to no memory.</summary>
    [Scenario]
    public static void TheEndsOfAnArrayAboveFourGibibytes(Run run)
    {
        const long Length = (1L << 30) + 1003;
        if (run.Device.Capabilities.MaxAllocationBytes < Length * sizeof(int))
        {
            Assert.Throws<DeviceException>(() => run.Device.Allocate<int>(Length));
            Child.Skip("The device has no array that large, and says so.");
        }
        using DeviceArray<int> array = run.Device.Allocate<int>(Length);
        run.Device.For(N, i => (array[i], array[array.Length - N + i]) = (-i, i));
        Assert.Equal(Make(N, i => -i), array.Slice(0, N).ToArray());
        Assert.Equal(Make(N, i => i), array.Slice(Length - N).ToArray());
        Assert.Throws<IndexOutOfRangeException>(() => run.Device.For(N, i => array[Length - N + i + 1] = 0));
    }

    [Scenario(FullOnly = true)]
    public static void EveryItemOfMoreThanTwoToThe31WritesItsElement(Run run)
    {
        RequireSpeed(run);
        using DeviceArray<byte> visits = run.Device.Allocate<byte>(Math.Min(
            Count, run.Device.Capabilities.MaxAllocationBytes / 2 * 2));
        long folded = Count - visits.LongLength;
        using DeviceArray<byte> rest = run.Device.Allocate<byte>(folded);
        run.Device.For(Count, i =>
        {
            if (i < visits.LongLength)
                visits[i] += (byte)(1 + i % 251);
            else
                rest[i - visits.LongLength] += (byte)(1 + i % 251);
        });
        AssertCounts(visits, 0);
        AssertCounts(rest, visits.LongLength);
        if (run.IsCpu)
            Assert.Equal(Count / 251, visits.Where(visit => visit == 251).LongCount());
    }

    [Scenario(FullOnly = true)]
    public static void AGridOfMoreThanTwoToThe32Cells(Run run)
    {
        RequireSpeed(run);
        const int Width = 70_001, Height = 65_537;
        int[] lastColumn = new int[Height], lastRow = new int[Width];
        run.Device.For(Width, Height, (x, y) =>
        {
            if (x == Width - 1)
                lastColumn[y] += y + 1;
            if (y == Height - 1)
                lastRow[x] += x + 1;
        });
        Assert.Equal(Make(Height, y => y + 1), lastColumn);
        Assert.Equal(Make(Width, x => x + 1), lastRow);
    }

    [Scenario(FullOnly = true)]
    public static void AManagedArrayAboveTwoGibibytes(Run run)
    {
        const int Length = (1 << 28) + 1003;
        if (run.Device.Capabilities.MaxAllocationBytes < (long)Length * sizeof(long))
            Child.Skip("The device has no array that large.");
        var array = new long[Length];
        long[][] holder = [array];
        array[1] = 5;
        run.Device.For(N, i => array[Length - 1 - i] = i + array[1]);
        run.Device.For(N, i => holder[i / N][Length - 1 - i] *= 2);
        Assert.Equal(Make(N, i => 2L * (N - 1 - i + 5)), array[^N..]);
        Assert.Equal(Length - N - 1, array.AsSpan().Count(0));
    }

    private static void RequireSpeed(Run run)
    {
        if (run.Device.Name.Contains("simulat", StringComparison.OrdinalIgnoreCase))
            Child.Skip("Too many items for the simulator.");
    }

    private static void AssertCounts(DeviceArray<byte> visits, long firstItem)
    {
        const int Piece = 251 << 16;
        byte[] expected = Make(Piece, i => (byte)(1 + (firstItem + i) % 251)), actual = new byte[Piece];
        for (long start = 0; start < visits.LongLength; start += Piece)
        {
            int length = (int)Math.Min(Piece, visits.LongLength - start);
            visits.Slice(start, length).CopyTo(actual.AsSpan(0, length));
            Assert.True(actual.AsSpan(0, length).SequenceEqual(expected.AsSpan(0, length)), $"Wrong from {start} on.");
        }
    }
}
