using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Queries;

/// <summary>Stores a stage's elements at consecutive positions.</summary>
internal sealed class Writing<T>(Device device, Destination<T> destination) : Consumer<T>
{
    public long Count { get; private set; }

    public override void Consume<TStage>(TStage stage, long length)
    {
        if (TStage.HasGaps && length > 0)
        {
            Count = length <= int.MaxValue ? Pack<TStage, int>(stage, length) : Pack<TStage, long>(stage, length);
            return;
        }
        Count = length;
        if (destination.Open(length) is T[] array)
            Copy(new ArrayCells<T>(array));
        else
            Copy(new DeviceCells<T>((Elements<T>)destination.Storage!));

        void Copy<TSink>(TSink sink) where TSink : struct, ISink<T> =>
            Tiling.RunAlone(
                device, new CopyElements<T, TStage, TSink>(stage, sink), Math.Min(length, destination.Room));
    }

    private long Pack<TStage, TCount>(TStage stage, long length)
        where TStage : struct, IStage<T> where TCount : unmanaged, IBinaryInteger<TCount>
    {
        if (Scratch.Queued != null)
        {
            throw new ArgumentException(
                "This query cannot be queued, as the host would have to wait for the number of elements that its " +
                "Where keeps. Filter within Rows or Segments, select a neutral value instead, or use the query's own " +
                "CopyTo.");
        }
        var tiling = Tiling.Of(device);
        var folder = new Folder<T, TCount, TStage, Counter<T, TCount>>(stage, default);
        if (tiling.LooksBack && destination.Storage is Elements<T> given)
        {
            return long.CreateTruncating(
                Prefixes.InOnePass<TCount, Folder<T, TCount, TStage, Counter<T, TCount>>,
                    Packer<T, TCount, TStage, DeviceCells<T>>>(
                    device, folder, new(stage, new(given), destination.Room), length));
        }

        EvenTiles tiles = tiling.Cut(length, isLight: false);
        using var scratch = Scratch.Rent(device);
        Elements<TCount> prefixes = scratch.Totals<TCount>(tiles.Count);
        Prefixes.Count(device.ForHalf(0), folder, tiles, prefixes);
        long count = long.CreateTruncating(scratch.Read(prefixes, tiles.Count - 1));
        if (destination.Open(count) is T[] array)
            Write(new ArrayCells<T>(array));
        else
            Write(new DeviceCells<T>((Elements<T>)destination.Storage!));
        return count;

        void Write<TSink>(TSink sink) where TSink : struct, ISink<T> => Prefixes.Write(
            device.ForHalf(1), new Packer<T, TCount, TStage, TSink>(stage, sink, Math.Min(count, destination.Room)),
            tiles, prefixes);
    }
}

internal readonly struct CopyElements<T, TStage, TSink>(TStage stage, TSink sink) : IWork
    where TStage : struct, IStage<T> where TSink : struct, ISink<T>
{
    public void Run<TShape>(long position) where TShape : IShape
    {
        stage.TryGet(position, out T element);
        sink.Set(position, element);
    }
}

/// <summary>
/// Stream compaction. It tests for room, as a lambda may not decide as it did when elements were counted.
/// </summary>
internal readonly struct Packer<T, TCount, TStage, TSink>(TStage stage, TSink sink, long room) : ITileWriter<TCount>
    where TCount : unmanaged, IBinaryInteger<TCount> where TStage : struct, IStage<T> where TSink : struct, ISink<T>
{
    public void Write<TShape>(Tile tile, Maybe<TCount> before) where TShape : IShape
    {
        int lanes = Lanes<TShape>.Count, lane = Lanes<TShape>.Index, rows = Lanes<TShape>.RunOf<T>();
        long count = long.CreateTruncating(before.Value), row = tile.Begin;
        for (; row <= tile.End - lanes * rows && count < room; row += lanes * rows)
        {
            Four<T> elements = default;
            Four<bool> isKept = default;
            for (int k = 0; k < rows; k++)
                isKept[k] = stage.TryGet(row + k * lanes + lane, out elements[k]);
            for (int k = 0; k < rows; k++)
                count = Append<TShape>(count, isKept[k], elements[k]);
        }
        for (int k = 0; TShape.IsSubgroup && k < rows && row < tile.End && count < room; k++, row += lanes)
        {
            T element = default!;
            bool isKept = row + lane < tile.End && stage.TryGet(row + lane, out element);
            count = Append<TShape>(count, isKept, element);
        }
    }

    private long Append<TShape>(long count, bool isKept, T element) where TShape : IShape
    {
        uint votes = Lanes<TShape>.Ballot(isKept);
        int rank = BitOperations.PopCount(votes & ((1u << Lanes<TShape>.Index) - 1));
        long next = count + BitOperations.PopCount(votes);
        if (isKept && (next <= room || count + rank < room))
            sink.Set(count + rank, element);
        return next;
    }
}

internal sealed class Visiting<T>(Device device, Action<T> action) : Consumer<T>
{
    public override void Consume<TStage>(TStage stage, long length) =>
        Tiling.RunAlone(device, new Visit<TStage>(stage, action), length);

    private readonly struct Visit<TStage>(TStage stage, Action<T> action) : IWork where TStage : struct, IStage<T>
    {
        public void Run<TShape>(long position) where TShape : IShape
        {
            if (stage.TryGet(position, out T element))
                action(element);
        }
    }
}
