namespace Kiln.Launching;

/// <summary>What the CLR runs of a launch, and in which order.</summary>
/// <param name="Units">Items, or in a launch with groups, groups. They are numbered with x the fast axis.</param>
internal sealed record Schedule(IEnumerable<long> Units)
{
    /// <summary>Whether the items of a group take their turns from last to first.</summary>
    public bool IsBackward { get; init; }

    /// <summary>
    /// How many groups, from the first that runs, are searched for races in shared memory, which is slow.
    /// </summary>
    public long WatchedGroups { get; init; } = long.MaxValue;

    /// <summary>Finds the copies that stand in for device arrays.</summary>
    public Func<DeviceMemory, nint>? AddressOf { get; init; }

    public static Schedule Forward(in Extent extent) => new(Count(0, UnitsOf(extent), 1));

    public static Schedule Backward(in Extent extent) => new(Count(UnitsOf(extent) - 1, -1, -1)) { IsBackward = true };

    /// <summary>
    /// The units with one bit set in a scrambled number of <paramref name="bits"/> bits. Scrambling is one to one, so
    /// any two units are parted by some bit.
    /// </summary>
    public static Schedule Half(in Extent extent, int bits, int bit) =>
        new(Forward(extent).Units
            .Where(unit => ((unchecked((ulong)unit * 0x9E3779B97F4A7C15) >> (bits - 1 - bit)) & 1) != 0));

    public static long UnitsOf(in Extent extent) => Grid(extent) is var (x, y, z) ? x * y * z : 0;

    public static (long X, long Y, long Z) PositionOf(in Extent extent, long unit)
    {
        if (extent.Rank == 1)
            return (unit, 0, 0);
        (long width, long height, _) = Grid(extent);
        (long row, long x) = Math.DivRem(unit, width);
        (long z, long y) = Math.DivRem(row, height);
        return (x, y, z);
    }

    public static object IndexOf(in Extent extent, long unit) =>
        PositionOf(extent, unit) is var (x, y, z) ? extent.Index(x, y, z) : unit;

    public static (long X, long Y, long Z) FirstItemOf(in Extent extent, long unit)
    {
        ((long x, long y, long z), (int width, int height, int depth)) = (PositionOf(extent, unit), UnitSize(extent));
        return (x * width, y * height, z * depth);
    }

    public static long UnitOf(in Extent extent, long x, long y, long z)
    {
        if ((ulong)x >= (ulong)extent.Width || (ulong)y >= (ulong)extent.Height || (ulong)z >= (ulong)extent.Depth)
            throw new ArgumentOutOfRangeException(nameof(x), $"The launch has no item ({x}, {y}, {z}).");
        ((long width, long height, _), (int X, int Y, int Z) size) = (Grid(extent), UnitSize(extent));
        return x / size.X + width * (y / size.Y + height * (z / size.Z));
    }

    public Schedule StoppedBy(CancellationToken token) => !token.CanBeCanceled ? this : this with
    {
        Units = Units.Select(unit =>
        {
            token.ThrowIfCancellationRequested();
            return unit;
        }),
    };

    public Schedule ReportingTo(IProgress<double>? progress, in Extent extent) =>
        progress == null ? this : this with { Units = Reported(Units, UnitsOf(extent), progress) };

    private static IEnumerable<long> Reported(IEnumerable<long> units, double total, IProgress<double> progress)
    {
        const int MillisecondsBetweenReports = 20;
        long done = 0, next = 0;
        foreach (long unit in units)
        {
            yield return unit;
            if (++done < total && Environment.TickCount64 < next)
                continue;
            next = Environment.TickCount64 + MillisecondsBetweenReports;
            progress.Report(done / total);
        }
    }

    private static (int X, int Y, int Z) UnitSize(in Extent extent) => extent.HasGroups ? extent.GroupSize : (1, 1, 1);

    private static (long X, long Y, long Z) Grid(in Extent extent) =>
        UnitSize(extent) is var size ? (extent.Width / size.X, extent.Height / size.Y, extent.Depth / size.Z) : default;

    private static IEnumerable<long> Count(long first, long end, long step)
    {
        for (long unit = first; unit != end; unit += step)
            yield return unit;
    }
}
