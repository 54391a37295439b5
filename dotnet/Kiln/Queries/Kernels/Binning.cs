namespace Kiln.Queries;

/// <summary>How elements are sorted into bins and added there.</summary>
internal readonly record struct BinRule<T, TTotal>(
    int Bins, Func<T, int> BinOf, TTotal Identity, Func<TTotal, T, TTotal> Add);

/// <summary>
/// Gives each tile a total for each bin. All lanes compute an element and its bin, which is usually the costly part.
/// One lane then adds them, so that they keep their order and need no atomics.
/// </summary>
internal readonly struct FillBins<T, TTotal, TStage>(
    TStage stage, BinRule<T, TTotal> rule, EvenTiles tiles, Elements<TTotal> totals) : IWork
    where T : unmanaged where TTotal : unmanaged where TStage : struct, IStage<T>
{
    public void Run<TShape>(long index) where TShape : IShape
    {
        int lanes = Lanes<TShape>.Count, lane = Lanes<TShape>.Index;
        long first = index * rule.Bins;
        for (int bin = 0; lane == 0 && bin < rule.Bins; bin++)
            totals[first + bin] = rule.Identity;

        Tile tile = tiles.At<TShape>(index);
        for (long row = tile.Begin; row < tile.End; row += lanes)
        {
            T own = default;
            int ownBin = row + lane < tile.End && stage.TryGet(row + lane, out own) ? rule.BinOf(own) : -1;
            for (int from = 0; from < lanes; from++)
            {
                int bin = Lanes<TShape>.Shuffle(ownBin, from);
                T element = Lanes<TShape>.Shuffle(own, from);
                if (lane == 0 && (uint)bin < (uint)rule.Bins)
                    totals[first + bin] = rule.Add(totals[first + bin], element);
            }
        }
    }
}

/// <summary>The tiles' totals bin by bin, so that those of one bin make a row.</summary>
internal readonly struct ByBin<TTotal>(Elements<TTotal> totals, long tiles, int bins) : IStage<TTotal>
{
    public bool TryGet(long position, out TTotal element)
    {
        (long bin, long tile) = Math.DivRem(position, tiles);
        element = totals[tile * bins + bin];
        return true;
    }
}
