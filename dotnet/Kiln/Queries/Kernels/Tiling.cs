using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Queries;

/// <summary>The code for one tile.</summary>
internal interface IWork
{
    void Run<TShape>(long tile) where TShape : IShape;
}

internal interface ITiles
{
    Tile At<TShape>(long index) where TShape : IShape;
}

/// <summary>Tiles of <paramref name="Rows"/> elements for each lane, but for the last.</summary>
internal readonly record struct EvenTiles(long Length, long Rows, long Count) : ITiles
{
    public Tile At<TShape>(long index) where TShape : IShape
    {
        // This product shows the compiler how a tile is aligned.
        long begin = index * Rows * Lanes<TShape>.Count;
        return new(begin, Math.Min(begin + Rows * Lanes<TShape>.Count, Length));
    }
}

/// <summary>
/// Cuts queries into tiles for one device. The cuts fix a reduction's tree, so they depend on no count of threads.
/// </summary>
internal sealed class Tiling
{
    private const int GpuGroupSize = 256, RowsPerLoad = 4;

    private static Tiling[] known = [];

    private readonly nint handle;
    private readonly int subgroupsPerGroup;
    private readonly bool isAlone;
    private Tiling? withoutLanes;

    private Tiling(Device device, bool isAlone)
    {
        (handle, this.isAlone) = (device.Handle, isAlone);
        DeviceCapabilities capabilities = device.Capabilities;
        IsGpu = !device.IsDebug && !device.SharesMemoryWith(Device.Cpu);
        LooksBack = device.Kind == DeviceKind.Cuda;
        HasDoubles = capabilities.HasDoubles;
        Lanes = isAlone ? 1 : capabilities.SubgroupSize;
        subgroupsPerGroup = IsGpu ? Math.Min(GpuGroupSize, capabilities.MaxGroupSize) / Lanes : 1;
    }

    public bool IsGpu { get; }

    /// <summary>Whether a group may wait for earlier ones, as those have started and will go on.</summary>
    public bool LooksBack { get; }

    public bool HasDoubles { get; }

    public int Lanes { get; }

    /// <summary>How many tiles keep the device busy.</summary>
    public int EnoughTiles => LooksBack ? 1 << 15 : IsGpu ? 1 << 12 : 1 << 8;

    /// <summary>Segments that are shorter than this on average are folded by one item each.</summary>
    public int ShortSegment => IsGpu ? 16 : 48;

    /// <summary>The elements that take about as long to search as a few launches take to start.</summary>
    public long FirstSearch => IsGpu ? 1 << 24 : 1 << 14;

    public static Tiling Of(Device device)
    {
        foreach (Tiling tiling in known)
        {
            if (tiling.handle == device.Handle)
                return tiling;
        }
        // Another thread's entry may be lost, and is then made again.
        var made = new Tiling(device, isAlone: device.IsDebug);
        known = [.. known, made];
        return made;
    }

    /// <summary>The tiling for totals of this type. The CPU combines bulky ones faster one at a time.</summary>
    public static Tiling For<TTotal>(Device device)
    {
        Tiling usual = Of(device);
        return !Total<TTotal>.IsBulky || usual.IsGpu ? usual : usual.withoutLanes ??= new(device, isAlone: true);
    }

    public static void RunAlone<TWork>(Device device, in TWork work, long tiles) where TWork : struct, IWork =>
        QueryKernel<TWork, Alone>.Run(device, work, tiles, groups: 0, groupSize: 0);

    /// <summary>For passes that leave one total for each tile.</summary>
    public EvenTiles Cut(long length, bool isLight)
    {
        const int LightRows = 512;
        long rows = CeilingOf(length, Lanes);
        if (IsGpu)
        {
            long each = CeilingOf(rows, EnoughTiles);
            return WithRows(length, each == 1 && !isLight ? 1 : RoundUp(each, RowsPerLoad));
        }
        // A short query of costly lambdas is still shared among threads, and a long one has few totals.
        return WithRows(length, Math.Max((long)Math.Sqrt(rows), isLight ? LightRows : 1));
    }

    /// <summary>For a single pass that looks back. It reads each tile twice, so that must stay in the cache.</summary>
    public EvenTiles CutSmall(long length)
    {
        const long MostTiles = 1 << 25;
        EvenTiles tiles = Cut(length, isLight: false);
        return WithRows(length, Math.Min(tiles.Rows, RoundUp(CeilingOf(length, MostTiles * Lanes), 4 * RowsPerLoad)));
    }

    /// <summary>At least one tile, with several elements for each of the totals that it starts and leaves.</summary>
    public EvenTiles CutForBins(long length, int bins)
    {
        const long ElementsPerBin = 8;
        long rows = Math.Max(CeilingOf(length, (long)EnoughTiles * Lanes), CeilingOf(ElementsPerBin * bins, Lanes));
        EvenTiles tiles = WithRows(length, Math.Max(rows, RowsPerLoad));
        return tiles with { Count = Math.Max(tiles.Count, 1) };
    }

    public EvenTiles Whole(long length) => WithRows(length, CeilingOf(length, Lanes));

    /// <summary>Whether the host goes through the tiles' totals in less time than another launch would take.</summary>
    public bool HostCombines(EvenTiles tiles) => !IsGpu && tiles.Count <= 128;

    /// <summary>
    /// The power of two of the pieces into which segments are cut, so that a few long ones give the whole device work.
    /// It depends on their number only if that is huge: so a row has the same total among any other rows.
    /// </summary>
    public int PiecesOfSegments(long count, long averageLength, bool isLight)
    {
        const long MostPieces = 1 << 22;
        long leastPiece = isLight && !IsGpu ? 16_384 : 2048;
        return BitOperations.Log2(
            (ulong)Math.Min(Math.Min(EnoughTiles, MostPieces / count), averageLength / leastPiece));
    }

    public long GroupsFor(long tiles) => CeilingOf(tiles, subgroupsPerGroup);

    /// <summary>Runs each tile in a subgroup.</summary>
    public void Run<TWork>(Device device, in TWork work, long tiles) where TWork : struct, IWork
    {
        if (isAlone)
            RunAlone(device, work, tiles);
        else if (IsGpu)
            QueryKernel<TWork, Warp>.Run(device, work, tiles, GroupsFor(tiles), subgroupsPerGroup * Lanes);
        else
            QueryKernel<TWork, SimdLanes>.Run(device, work, tiles, tiles, Lanes);
    }

    /// <summary>The same for work with barriers: the last group also runs the empty tiles that fill it.</summary>
    public void RunWholeGroups<TWork>(Device device, in TWork work, long tiles) where TWork : struct, IWork =>
        QueryKernel<TWork, Warp>.Run(device, work, tiles: -1, GroupsFor(tiles), subgroupsPerGroup * Lanes);

    private static long CeilingOf(long count, long step) => (count + step - 1) / step;

    private static long RoundUp(long count, long step) => CeilingOf(count, step) * step;

    private EvenTiles WithRows(long length, long rows) => new(length, rows, CeilingOf(length, rows * Lanes));

    private static class Total<T>
    {
        /// <summary>A decimal is small, but adding it takes hundreds of instructions with many branches.</summary>
        public static readonly bool IsBulky =
            Unsafe.SizeOf<T>() > 32 || typeof(T).GenericTypeArguments.Append(typeof(T)).Contains(typeof(decimal));
    }
}
