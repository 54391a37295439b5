namespace Kiln.Queries;

/// <summary>Launches reductions. A subgroup folds each tile, and the tiles' totals are folded in turn.</summary>
internal static class Reducing
{
    private const int MostSubgroups = 1 << 25;

    public static TTotal Whole<TTotal, TFolder>(Device device, TFolder folder, long length, Maybe<TTotal> seed)
        where TTotal : unmanaged where TFolder : struct, IFolder<TTotal>
    {
        if (length == 0)
            return seed.HasValue ? seed.Value : folder.Identity;

        var tiling = Tiling.For<TTotal>(device);
        EvenTiles tiles = tiling.Cut(length, TFolder.IsLight);
        using var scratch = Scratch.Rent(device);
        // Only Kiln's own operations are known to commute, so none of the user's code runs on the host here.
        if (TFolder.Commutes && tiling.HostCombines(tiles))
            return FinishOnHost(device, folder, tiles, scratch.Totals<TTotal>(tiles.Count), seed);

        Elements<TTotal> result = scratch.Result<TTotal>();
        if (tiling.LooksBack)
        {
            var work = new FoldAndLookBack<TTotal, TFolder>(
                folder, tiles, scratch.LookBack<TTotal>(tiles.Count), seed, result);
            tiling.Run(device, work, tiles.Count);
        }
        else if (tiles.Count == 1)
        {
            ToTotals(device, folder, tiles, result, seed);
        }
        else
        {
            Elements<TTotal> totals = scratch.Totals<TTotal>(tiles.Count);
            ToTotals(device, folder, tiles, totals, default);
            folder.FoldTotals(device.WithoutProgress(), totals, result, seed);
        }
        return scratch.ReadResult<TTotal>();
    }

    /// <summary>Stores each tile's total, behind the seed if there is one.</summary>
    public static void ToTotals<TTotal, TFolder>(
        Device device, TFolder folder, EvenTiles tiles, Elements<TTotal> totals, Maybe<TTotal> seed)
        where TTotal : unmanaged where TFolder : struct, IFolder<TTotal> =>
        Tiling.For<TTotal>(device).Run(
            device, new FoldTiles<TTotal, TFolder, EvenTiles, Seeded<TTotal, TFolder>>(
                folder, tiles, new(folder, seed, totals)),
            tiles.Count);

    /// <summary>Gives the sink the totals of the first <paramref name="count"/> segments.</summary>
    public static void Each<TTotal, TFolder, TOffsets, TSink>(
        Device device, TFolder folder, long length, TOffsets offsets, long count, TSink sink)
        where TTotal : unmanaged where TFolder : struct, IFolder<TTotal>
        where TOffsets : struct, IStage<long> where TSink : struct, ISink<TTotal>
    {
        if (count == 0)
            return;
        var tiling = Tiling.For<TTotal>(device);
        long average = length / count;
        int shift = tiling.PiecesOfSegments(count, average, TFolder.IsLight);
        var pieces = new SegmentTiles<TOffsets>(offsets, length, shift);
        if (shift == 0)
        {
            var work = new FoldTiles<TTotal, TFolder, SegmentTiles<TOffsets>, TSink>(folder, pieces, sink);
            if (average < tiling.ShortSegment || count > MostSubgroups)
                Tiling.RunAlone(device, work, count);
            else
                tiling.Run(device, work, count);
            return;
        }

        using var scratch = Scratch.Rent(device);
        Elements<TTotal> totals = scratch.Totals<TTotal>(count << shift);
        tiling.Run(
            device, new FoldTiles<TTotal, TFolder, SegmentTiles<TOffsets>, DeviceCells<TTotal>>(
                folder, pieces, new(totals)),
            totals.Length);
        tiling.Run(
            device.WithoutProgress(),
            new FoldTiles<TTotal, Folder<TTotal, TTotal, DeviceCells<TTotal>, Resuming<TTotal, TFolder>>,
                SegmentTiles<Multiples>, TSink>(
                new(new(totals), new(folder)), new(new(1L << shift), totals.Length, 0), sink),
            count);
    }

    private static unsafe TTotal FinishOnHost<TTotal, TFolder>(
        Device device, TFolder folder, EvenTiles tiles, Elements<TTotal> totals, Maybe<TTotal> seed)
        where TTotal : unmanaged where TFolder : struct, IFolder<TTotal>
    {
        ToTotals(device, folder, tiles, totals, default);
        foreach (TTotal total in new Span<TTotal>((void*)totals.Pointer, (int)tiles.Count))
            seed = new(seed.Then(folder, total));
        return seed.Value;
    }
}

internal readonly struct FoldTiles<TTotal, TFolder, TTiles, TSink>(TFolder folder, TTiles tiles, TSink sink) : IWork
    where TTotal : unmanaged where TFolder : struct, IFolder<TTotal>
    where TTiles : struct, ITiles where TSink : struct, ISink<TTotal>
{
    public void Run<TShape>(long tile) where TShape : IShape
    {
        TTotal total = folder.Fold<TShape>(tiles.At<TShape>(tile));
        if (Lanes<TShape>.Index == 0)
            sink.Set(tile, total);
    }
}

/// <summary>A whole reduction in one launch, whose last tile stores the result.</summary>
internal readonly struct FoldAndLookBack<TTotal, TFolder>(
    TFolder folder, EvenTiles tiles, LookBack<TTotal> others, Maybe<TTotal> seed, Elements<TTotal> result) : IWork
    where TTotal : unmanaged where TFolder : struct, IFolder<TTotal>
{
    public void Run<TShape>(long tile) where TShape : IShape
    {
        TTotal own = folder.Fold<TShape>(tiles.At<TShape>(tile));
        bool isLast = tile == tiles.Count - 1;
        Maybe<TTotal> before = others.Exchange((int)tile, own, folder, needsResult: isLast);
        if (isLast && Lanes<TShape>.Index == 0)
            result[0] = seed.Then(folder, before.Then(folder, own));
    }
}

/// <summary>Each segment, cut into two to the power of <paramref name="shift"/> pieces.</summary>
internal readonly struct SegmentTiles<TOffsets>(TOffsets offsets, long length, int shift) : ITiles
    where TOffsets : struct, IStage<long>
{
    public Tile At<TShape>(long index) where TShape : IShape
    {
        long segment = index >> shift, piece = index - (segment << shift), all = length;
        offsets.TryGet(segment + 1, out long end);
        offsets.TryGet(segment, out long begin);
        if (begin < 0 || begin > end || end > all)
        {
            throw new ArgumentException(
                $"Segment {segment} reaches from {begin} to {end}. Offsets must not fall or leave 0 to {all}.",
                nameof(offsets));
        }
        long each = ((end - begin - 1) >> shift) + 1;
        return new(Math.Min(begin + piece * each, end), Math.Min(begin + (piece + 1) * each, end), begin);
    }
}

internal readonly struct Seeded<TTotal, TOperation>(TOperation operation, Maybe<TTotal> seed, Elements<TTotal> totals)
    : ISink<TTotal> where TTotal : unmanaged where TOperation : struct, IOperation<TTotal>
{
    public void Set(long position, TTotal element) => totals[position] = seed.Then(operation, element);
}

internal readonly struct Finished<T, TTotal, TResult, TReducer, TSink>(TReducer reducer, Maybe<TTotal> seed, TSink sink)
    : ISink<TTotal>
    where TTotal : unmanaged where TReducer : struct, IReducer<T, TTotal, TResult> where TSink : struct, ISink<TResult>
{
    public void Set(long position, TTotal element)
    {
        ElementIndex.Mark(position);
        sink.Set(position, reducer.Finish(seed.Then(reducer, element)));
    }
}
