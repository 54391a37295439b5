namespace Kiln.Queries;

internal readonly struct ScanRule<T, TReducer>(TReducer reducer, Maybe<T> seed, bool isExclusive)
    where T : unmanaged where TReducer : struct, IReducer<T, T>
{
    public readonly TReducer Reducer = reducer;

    /// <summary>An exclusive scan always has one.</summary>
    public readonly Maybe<T> Seed = seed;

    public readonly bool IsExclusive = isExclusive;
}

internal sealed class Scanning<T, TReducer>(Device device, ScanRule<T, TReducer> rule, Destination<T> destination)
    : Consumer<T> where T : unmanaged where TReducer : struct, IReducer<T, T>
{
    public long Count { get; private set; }

    public override void Consume<TStage>(TStage stage, long length)
    {
        Count = length;
        if (destination.Open(length) is T[] array)
            Scan(stage, new ArrayCells<T>(array), Math.Min(length, destination.Room));
        else
            Scan(stage, new DeviceCells<T>((Elements<T>)destination.Storage!), Math.Min(length, destination.Room));
    }

    private void Scan<TStage, TSink>(TStage stage, TSink sink, long length)
        where TStage : struct, IStage<T> where TSink : struct, ISink<T>
    {
        if (length == 0)
            return;
        var folder = new Folder<T, T, TStage, TReducer>(stage, rule.Reducer);
        var writer = new ScanWriter<T, TStage, TReducer, TSink>(stage, rule, sink);
        var tiling = Tiling.For<T>(device);
        if (tiling.LooksBack)
        {
            Prefixes.InOnePass<T, Folder<T, T, TStage, TReducer>, ScanWriter<T, TStage, TReducer, TSink>>(
                device, folder, writer, length);
            return;
        }

        EvenTiles tiles = tiling.Cut(length, TStage.IsLight);
        using var scratch = Scratch.Rent(device);
        Elements<T> prefixes = scratch.Totals<T>(tiles.Count);
        if (tiles.Count > 1)
            Prefixes.Find(device.ForHalf(0), folder, tiles, prefixes);
        Prefixes.Write(tiles.Count > 1 ? device.ForHalf(1) : device, writer, tiles, prefixes);
    }
}

internal readonly struct ScanWriter<T, TStage, TReducer, TSink>(TStage stage, ScanRule<T, TReducer> rule, TSink sink)
    : ITileWriter<T>
    where T : unmanaged where TStage : struct, IStage<T> where TReducer : struct, IReducer<T, T>
    where TSink : struct, ISink<T>
{
    public void Write<TShape>(Tile tile, Maybe<T> before) where TShape : IShape
    {
        int lanes = Lanes<TShape>.Count, run = Lanes<TShape>.RunOf<T>();
        Maybe<T> carry = before.HasValue ? new(rule.Seed.Then(rule.Reducer, before.Value)) : rule.Seed;
        long row = tile.Begin;
        for (; row <= tile.End - lanes * run; row += lanes * run)
            carry = new(WriteRow<TShape>(row, run, active: lanes, carry));
        for (int k = 0; TShape.IsSubgroup && k < run && row < tile.End; k++, row += lanes)
            carry = new(WriteRow<TShape>(row, run: 1, (int)Math.Min(tile.End - row, lanes), carry));
    }

    /// <summary>Each active lane takes <paramref name="run"/> elements. Returns the next row's carry.</summary>
    private T WriteRow<TShape>(long row, int run, int active, Maybe<T> carry) where TShape : IShape
    {
        int lane = Lanes<TShape>.Index;
        long first = row + lane * run;
        Four<T> sums = default;
        if (lane < active)
        {
            for (int k = 0; k < run; k++)
                stage.TryGet(first + k, out sums[k]);
            for (int k = 1; k < run; k++)
                sums[k] = rule.Reducer.Combine(sums[k - 1], sums[k]);
        }
        T upTo = Lanes<TShape>.Scan(sums[run - 1], rule.Reducer, active);
        // Taken before the carry is added, so that the next row waits for no shuffle.
        T ofRow = Lanes<TShape>.Shuffle(upTo, Lanes<TShape>.Count - 1);
        if (lane < active)
            upTo = carry.Then(rule.Reducer, upTo);

        T ofNeighbour = run > 1 || rule.IsExclusive ? Lanes<TShape>.Shuffle(upTo, Math.Max(lane - 1, 0)) : default;
        Maybe<T> before = lane > 0 ? new(ofNeighbour) : carry;
        if (lane < active)
        {
            T previous = before.Value;
            for (int k = 0; k < run; k++)
            {
                T next = k == run - 1 ? upTo : before.Then(rule.Reducer, sums[k]);
                sums[k] = rule.IsExclusive ? previous : next;
                previous = next;
            }
            for (int k = 0; k < run; k++)
                sink.Set(first + k, sums[k]);
        }
        return active == Lanes<TShape>.Count ? carry.Then(rule.Reducer, ofRow) : default;
    }
}
