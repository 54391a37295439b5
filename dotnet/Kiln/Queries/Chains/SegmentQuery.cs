namespace Kiln.Queries;

/// <summary>Says at which positions segments begin.</summary>
internal abstract class Division(Count count)
{
    /// <summary>Of the segments.</summary>
    public Count Count => count;

    /// <summary>Gives the consumer each segment's offset, and the end of the last.</summary>
    public abstract void Feed(long elementCount, Consumer<long> consumer);

    public abstract bool CollidesWith(Place place);
}

internal sealed class RowDivision(Count elements, long width)
    : Division(elements with { Most = elements.IsExact ? RowsIn(elements.Most, width) : elements.Most / width })
{
    public override void Feed(long elementCount, Consumer<long> consumer) =>
        consumer.Consume(new Multiples(width), RowsIn(elementCount, width) + 1);

    public override bool CollidesWith(Place place) => false;

    private static long RowsIn(long count, long width) => count % width == 0
        ? count / width
        : throw new ArgumentException($"{count} elements do not make whole rows of {width}.", nameof(width));
}

internal sealed class OffsetDivision(Query<long> offsets)
    : Division(offsets.Count with { Most = Math.Max(offsets.Count.Most - 1, 0) })
{
    public override void Feed(long elementCount, Consumer<long> consumer) => offsets.Feed(consumer);

    public override bool CollidesWith(Place place) => offsets.CollidesWith(place, inStep: false);
}

/// <summary>One result for each segment.</summary>
internal sealed class SegmentQuery<T, TTotal, TResult, TReducer>(
    Segments<T> segments, TReducer reducer, Maybe<TTotal> seed)
    : StoredQuery<TResult>(segments.Elements.Device, segments.Division.Count)
    where TTotal : unmanaged where TReducer : struct, IReducer<T, TTotal, TResult>
{
    internal override long WriteTo(Destination<TResult> destination)
    {
        var run = new Run(Device, segments.Division, reducer, seed, destination);
        segments.Elements.Feed(run);
        return run.Count;
    }

    internal override bool CollidesWith(Place place, bool inStep) =>
        segments.Elements.CollidesWith(place, inStep: false) || segments.Division.CollidesWith(place);

    private sealed class Run(
        Device device, Division division, TReducer reducer, Maybe<TTotal> seed, Destination<TResult> destination)
        : Consumer<T>
    {
        public long Count { get; private set; }

        public override void Consume<TStage>(TStage stage, long length) =>
            division.Feed(length, new Link<TStage>(this, stage, length));

        private void Reduce<TStage, TOffsets>(TStage stage, long length, TOffsets offsets, long offsetCount)
            where TStage : struct, IStage<T> where TOffsets : struct, IStage<long>
        {
            Count = Math.Max(offsetCount - 1, 0);
            if (destination.Open(Count) is TResult[] array)
                Into(new ArrayCells<TResult>(array));
            else
                Into(new DeviceCells<TResult>((Elements<TResult>)destination.Storage!));

            void Into<TSink>(TSink sink) where TSink : struct, ISink<TResult> =>
                Reducing.Each<TTotal, Folder<T, TTotal, TStage, TReducer>, TOffsets,
                    Finished<T, TTotal, TResult, TReducer, TSink>>(
                    device, new(stage, reducer), length, offsets, Math.Min(Count, destination.Room),
                    new(reducer, seed, sink));
        }

        private sealed class Link<TElements>(Run run, TElements elements, long elementCount) : Consumer<long>
            where TElements : struct, IStage<T>
        {
            public override void Consume<TStage>(TStage stage, long length) =>
                run.Reduce(elements, elementCount, stage, length);
        }
    }
}
