namespace Kiln.Queries;

/// <summary>One total for each bin.</summary>
internal sealed class BinQuery<T, TTotal>(Query<T> source, BinRule<T, TTotal> rule, Func<TTotal, TTotal, TTotal> merge)
    : StoredQuery<TTotal>(source.Device, new(rule.Bins))
    where T : unmanaged where TTotal : unmanaged
{
    internal override long WriteTo(Destination<TTotal> destination)
    {
        source.Feed(new Run(Device, rule, merge, destination));
        return rule.Bins;
    }

    // All elements have been read before the first total is written.
    internal override bool CollidesWith(Place place, bool inStep) => false;

    private sealed class Run(
        Device device, BinRule<T, TTotal> rule, Func<TTotal, TTotal, TTotal> merge, Destination<TTotal> destination)
        : Consumer<T>
    {
        public override void Consume<TStage>(TStage stage, long length)
        {
            var tiling = Tiling.Of(device);
            EvenTiles tiles = tiling.CutForBins(length, rule.Bins);
            using var totals = new Elements<TTotal>(device, tiles.Count * rule.Bins);
            tiling.Run(device, new FillBins<T, TTotal, TStage>(stage, rule, tiles, totals), tiles.Count);

            var byBin = new GeneratedQuery<TTotal, ByBin<TTotal>>(
                device.WithoutProgress(), new(totals, tiles.Count, rule.Bins), totals.Length);
            Reductions.Combine(default, merge, mayBeEmpty: false).OfEach(byBin.Rows(tiles.Count)).WriteTo(destination);
        }
    }
}
