namespace Kiln.Queries;

/// <summary>Writes a tile's results, which depend on the total of the tiles before it.</summary>
internal interface ITileWriter<TTotal> where TTotal : unmanaged
{
    /// <summary>Every lane has <paramref name="before"/>.</summary>
    void Write<TShape>(Tile tile, Maybe<TTotal> before) where TShape : IShape;
}

/// <summary>
/// Launches scans and compactions. Each tile is folded, learns the total of those before it, and is then written: in
/// one launch where groups may wait for each other, and else in three.
/// </summary>
internal static class Prefixes
{
    /// <summary>Returns the total of all tiles.</summary>
    public static TTotal InOnePass<TTotal, TFolder, TWriter>(Device device, TFolder folder, TWriter writer, long length)
        where TTotal : unmanaged where TFolder : struct, IFolder<TTotal> where TWriter : struct, ITileWriter<TTotal>
    {
        var tiling = Tiling.For<TTotal>(device);
        EvenTiles tiles = tiling.CutSmall(length);
        using var scratch = Scratch.Rent(device);
        LookBack<TTotal> others = scratch.LookBack<TTotal>(tiling.GroupsFor(tiles.Count));
        var work = new OnePass<TTotal, TFolder, TWriter>(folder, writer, tiles, others, scratch.Result<TTotal>());
        tiling.RunWholeGroups(device, work, tiles.Count);
        return scratch.ReadResult<TTotal>();
    }

    /// <summary>For each tile, stores the total of those up to and including it.</summary>
    public static void Find<TTotal, TFolder>(Device device, TFolder folder, EvenTiles tiles, Elements<TTotal> prefixes)
        where TTotal : unmanaged where TFolder : struct, IFolder<TTotal>
    {
        Reducing.ToTotals(device, folder, tiles, prefixes, default);
        if (tiles.Count > 1)
            folder.ScanTotals(device.WithoutProgress(), prefixes);
    }

    /// <summary>The same for counts that the host waits for, and so may as well add up.</summary>
    public static unsafe void Count<TCount, TFolder>(
        Device device, TFolder folder, EvenTiles tiles, Elements<TCount> prefixes)
        where TCount : unmanaged where TFolder : struct, IFolder<TCount>
    {
        if (!Tiling.Of(device).HostCombines(tiles))
        {
            Find(device, folder, tiles, prefixes);
            return;
        }
        Reducing.ToTotals(device, folder, tiles, prefixes, default);
        var counts = new Span<TCount>((void*)prefixes.Pointer, (int)tiles.Count);
        for (int tile = 1; tile < counts.Length; tile++)
            counts[tile] = folder.Combine(counts[tile - 1], counts[tile]);
    }

    /// <summary>The first tile reads no prefix.</summary>
    public static void Write<TTotal, TWriter>(Device device, TWriter writer, EvenTiles tiles, Elements<TTotal> prefixes)
        where TTotal : unmanaged where TWriter : struct, ITileWriter<TTotal> =>
        Tiling.For<TTotal>(device).Run(device, new WriteTiles<TTotal, TWriter>(writer, tiles, prefixes), tiles.Count);
}

internal readonly struct WriteTiles<TTotal, TWriter>(TWriter writer, EvenTiles tiles, Elements<TTotal> prefixes) : IWork
    where TTotal : unmanaged where TWriter : struct, ITileWriter<TTotal>
{
    public void Run<TShape>(long tile) where TShape : IShape =>
        writer.Write<TShape>(tiles.At<TShape>(tile), tile > 0 ? new(prefixes[tile - 1]) : default);
}

/// <summary>The first warp of each group looks back for all its tiles.</summary>
internal readonly struct OnePass<TTotal, TFolder, TWriter>(
    TFolder folder, TWriter writer, EvenTiles tiles, LookBack<TTotal> others, Elements<TTotal> result) : IWork
    where TTotal : unmanaged where TFolder : struct, IFolder<TTotal> where TWriter : struct, ITileWriter<TTotal>
{
    public void Run<TShape>(long index) where TShape : IShape
    {
        Group group = default;
        int warps = group.Subgroup.Count, warp = group.Subgroup.Index, lane = Lanes<TShape>.Index;
        // The tiles' totals, which become the totals before each tile.
        SharedArray<TTotal> totals = group.SharedUninitialized<TTotal>(warps + 1);
        Tile tile = tiles.At<TShape>(index);
        if (index < tiles.Count)
        {
            TTotal total = folder.Fold<TShape>(tile);
            if (lane == 0)
                totals[warp + 1] = total;
        }
        group.Barrier();

        if (warp == 0)
        {
            int active = (int)Math.Min(tiles.Count - index, warps);
            bool isActive = lane < warps && lane < active;
            TTotal upTo = Lanes<TShape>.Scan(isActive ? totals[lane + 1] : default, folder, active);
            TTotal own = Lanes<TShape>.Shuffle(upTo, active - 1);
            TTotal before =
                Lanes<TShape>.Shuffle(others.Exchange(group.Index, own, folder, needsResult: true).Value, 0);
            if (isActive)
                totals[lane + 1] = upTo = group.Index > 0 ? folder.Combine(before, upTo) : upTo;
            if (lane == 0)
                totals[0] = before;
            if (index + lane == tiles.Count - 1 && isActive)
                result[0] = upTo;
        }
        group.Barrier();

        if (index < tiles.Count)
            writer.Write<TShape>(tile, index > 0 ? new(totals[warp]) : default);
    }
}
