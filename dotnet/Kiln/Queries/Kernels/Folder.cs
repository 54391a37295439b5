namespace Kiln.Queries;

/// <summary>The positions from <paramref name="Begin"/> to below <paramref name="End"/>.</summary>
/// <param name="Begin">The first.</param>
/// <param name="End">One more than the last.</param>
/// <param name="Origin">Where the segment that holds them begins.</param>
internal readonly record struct Tile(long Begin, long End, long Origin = 0);

/// <summary>A stage and its reducer.</summary>
internal interface IFolder<TTotal> : IOperation<TTotal> where TTotal : unmanaged
{
    static abstract bool IsLight { get; }

    /// <summary>The total of a tile's elements, which only lane 0 gets.</summary>
    TTotal Fold<TShape>(Tile tile) where TShape : IShape;

    /// <summary>
    /// Launches the fold of the tiles' totals. Its kernel, like the next one's, is the same for every stage.
    /// </summary>
    void FoldTotals(Device device, Elements<TTotal> totals, Elements<TTotal> result, Maybe<TTotal> seed);

    /// <summary>Launches an inclusive scan of the tiles' totals, in place.</summary>
    void ScanTotals(Device device, Elements<TTotal> totals);
}

internal readonly struct Folder<T, TTotal, TStage, TReducer>(TStage stage, TReducer reducer) : IFolder<TTotal>
    where TTotal : unmanaged where TStage : struct, IStage<T> where TReducer : struct, IReducer<T, TTotal>
{
    public static bool Commutes => TReducer.Commutes;

    public static bool IsLight => TStage.IsLight;

    public TTotal Identity => reducer.Identity;

    public TTotal Combine(TTotal left, TTotal right) => reducer.Combine(left, right);

    public TTotal Fold<TShape>(Tile tile) where TShape : IShape
    {
        int lanes = Lanes<TShape>.Count, lane = Lanes<TShape>.Index, run = Lanes<TShape>.RunOf<T>();
        TTotal total = Identity;
        long row = tile.Begin;
        if (TReducer.Adds && !TShape.IsSubgroup)
        {
            for (; row < tile.End; row++)
                total = With(total, row, tile);
            return total;
        }
        for (; row <= tile.End - lanes * run; row += lanes * run)
        {
            TTotal own = TotalAt(row + lane * run, tile);
            for (int k = 1; k < run; k++)
                own = With(own, row + lane * run + k, tile);
            total = Add<TShape>(total, own, active: lanes, isFirst: row == tile.Begin);
        }
        for (int k = 0; TShape.IsSubgroup && k < run && row < tile.End; k++, row += lanes)
        {
            int active = (int)Math.Min(tile.End - row, lanes);
            total = Add<TShape>(total, lane < active ? TotalAt(row + lane, tile) : Identity, active, row == tile.Begin);
        }
        return Commutes ? Lanes<TShape>.Reduce(total, reducer, lanes) : total;
    }

    public void FoldTotals(Device device, Elements<TTotal> totals, Elements<TTotal> result, Maybe<TTotal> seed) =>
        Reducing.ToTotals(
            device,
            new Folder<TTotal, TTotal, DeviceCells<TTotal>, Resuming<TTotal, TReducer>>(new(totals), new(reducer)),
            Tiling.For<TTotal>(device).Whole(totals.Length), result, seed);

    public void ScanTotals(Device device, Elements<TTotal> totals) => Prefixes.Write(
        device,
        new ScanWriter<TTotal, DeviceCells<TTotal>, Resuming<TTotal, TReducer>, DeviceCells<TTotal>>(
            new(totals), new(new(reducer), seed: default, isExclusive: false), new(totals)),
        Tiling.For<TTotal>(device).Whole(totals.Length), totals);

    private TTotal TotalAt(long position, Tile tile) =>
        stage.TryGet(position, out T element) ? reducer.Lift(element, position - tile.Origin) : Identity;

    private TTotal With(TTotal total, long position, Tile tile) =>
        !TReducer.Adds ? Combine(total, TotalAt(position, tile))
        : stage.TryGet(position, out T element) ? reducer.Add(total, element)
        : total;

    /// <summary>
    /// Adds a row of values to each lane's total if their order does not matter, and else to lane 0's.
    /// </summary>
    private TTotal Add<TShape>(TTotal total, TTotal own, int active, bool isFirst) where TShape : IShape
    {
        if (Commutes)
            return Combine(total, own);
        TTotal ofRow = Lanes<TShape>.Reduce(own, reducer, active);
        return !isFirst && Lanes<TShape>.Index == 0 ? Combine(total, ofRow) : ofRow;
    }
}
