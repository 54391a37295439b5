namespace Kiln.Queries;

internal sealed class SelectQuery<T, TResult>(Query<T> source, Func<T, TResult> selector)
    : Query<TResult>(source.Device, source.Count)
{
    internal override void Feed(Consumer<TResult> consumer) => source.Feed(new Link(selector, consumer));

    internal override bool CollidesWith(Place place, bool inStep) => source.CollidesWith(place, inStep);

    private sealed class Link(Func<T, TResult> selector, Consumer<TResult> next) : Consumer<T>
    {
        public override void Consume<TStage>(TStage stage, long length) =>
            next.Consume(new Selected<T, TResult, TStage>(stage, selector), length);
    }
}

internal sealed class IndexedQuery<T, TResult>(Query<T> source, Func<T, int, TResult> selector)
    : Query<TResult>(source.Device, source.Count)
{
    internal override void Feed(Consumer<TResult> consumer) => source.Feed(new Link(selector, consumer));

    internal override bool CollidesWith(Place place, bool inStep) => source.CollidesWith(place, inStep);

    private sealed class Link(Func<T, int, TResult> selector, Consumer<TResult> next) : Consumer<T>
    {
        public override void Consume<TStage>(TStage stage, long length)
        {
            if (length - 1 > int.MaxValue)
                throw new OverflowException(
                    $"An int cannot index {length:N0} elements. Zip them with a range of longs.");
            next.Consume(new Indexed<T, TResult, TStage>(stage, selector), length);
        }
    }
}

internal sealed class WhereQuery<T>(Query<T> source, Func<T, bool> predicate)
    : Query<T>(source.Device, new(source.Count.Most, IsExact: false, HasGaps: true))
{
    internal override void Feed(Consumer<T> consumer) => source.Feed(new Link(predicate, consumer));

    internal override bool CollidesWith(Place place, bool inStep) => source.CollidesWith(place, inStep: false);

    private sealed class Link(Func<T, bool> predicate, Consumer<T> next) : Consumer<T>
    {
        public override void Consume<TStage>(TStage stage, long length) =>
            next.Consume(new Filtered<T, TStage>(stage, predicate), length);
    }
}

internal sealed class WindowQuery<T>(Query<T> source, long skipped, long taken)
    : Query<T>(source.Device, source.Count with { Most = Math.Clamp(source.Count.Most - skipped, 0, taken) })
{
    internal override void Feed(Consumer<T> consumer) => source.Feed(new Link(skipped, taken, consumer));

    internal override bool CollidesWith(Place place, bool inStep) => source.CollidesWith(place, inStep && skipped == 0);

    private sealed class Link(long skipped, long taken, Consumer<T> next) : Consumer<T>
    {
        public override void Consume<TStage>(TStage stage, long length)
        {
            length = Math.Clamp(length - skipped, 0, taken);
            // Without a shift, the compiler still knows how the elements are aligned.
            if (skipped == 0)
                next.Consume(stage, length);
            else
                next.Consume(new Shifted<T, TStage>(stage, skipped), length);
        }
    }
}

internal sealed class ZipQuery<TFirst, TSecond, TResult>(
    Query<TFirst> first, Query<TSecond> second, Func<TFirst, TSecond, TResult> selector)
    : Query<TResult>(
        first.Device, new(Math.Min(first.Count.Most, second.Count.Most), first.Count.IsExact && second.Count.IsExact))
{
    internal override void Feed(Consumer<TResult> consumer) => first.Feed(new FirstLink(second, selector, consumer));

    internal override bool CollidesWith(Place place, bool inStep) =>
        first.CollidesWith(place, inStep) || second.CollidesWith(place, inStep);

    private sealed class FirstLink(
        Query<TSecond> second, Func<TFirst, TSecond, TResult> selector, Consumer<TResult> next)
        : Consumer<TFirst>
    {
        public override void Consume<TStage>(TStage stage, long length) =>
            second.Feed(new SecondLink<TStage>(stage, length, selector, next));
    }

    private sealed class SecondLink<TLeft>(
        TLeft left, long leftLength, Func<TFirst, TSecond, TResult> selector, Consumer<TResult> next)
        : Consumer<TSecond> where TLeft : struct, IStage<TFirst>
    {
        public override void Consume<TStage>(TStage stage, long length) => next.Consume(
            new Zipped<TFirst, TSecond, TResult, TLeft, TStage>(left, stage, selector), Math.Min(leftLength, length));
    }
}
