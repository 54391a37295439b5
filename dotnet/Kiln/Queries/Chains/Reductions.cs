using System.Numerics;

namespace Kiln.Queries;

/// <summary>A way to reduce elements, with its reducer's types hidden.</summary>
internal abstract class Reduction<T, TResult>
{
    public abstract TResult Of(Query<T> query);

    public abstract Query<TResult> OfEach(Segments<T> segments);
}

internal sealed class Reduction<T, TTotal, TResult, TReducer>(TReducer reducer, Maybe<TTotal> seed = default)
    : Reduction<T, TResult>
    where TTotal : unmanaged where TReducer : struct, IReducer<T, TTotal, TResult>
{
    /// <summary>The reduction by a reducer that has no fields.</summary>
    public static Reduction<T, TResult> Plain { get; } = new Reduction<T, TTotal, TResult, TReducer>(default);

    public override TResult Of(Query<T> query)
    {
        var whole = new Whole(query.Device, reducer, seed);
        query.Feed(whole);
        return reducer.Finish(whole.Total);
    }

    public override Query<TResult> OfEach(Segments<T> segments) =>
        new SegmentQuery<T, TTotal, TResult, TReducer>(segments, reducer, seed);

    private sealed class Whole(Device device, TReducer reducer, Maybe<TTotal> seed) : Consumer<T>
    {
        public TTotal Total { get; private set; }

        public override void Consume<TStage>(TStage stage, long length) =>
            Total = Reducing.Whole(device, new Folder<T, TTotal, TStage, TReducer>(stage, reducer), length, seed);
    }
}

internal static class Reductions
{
    public static InvalidOperationException NoElements() => new("Sequence contains no elements");

    public static Reduction<T, TCount> Count<T, TCount>() where TCount : unmanaged, IBinaryInteger<TCount> =>
        Reduction<T, TCount, TCount, Counter<T, TCount>>.Plain;

    public static Reduction<T, T> Extreme<T, TOrder>() where T : unmanaged where TOrder : IOrder =>
        (Reduction<T, T>)(default(T) switch
        {
            float => Reduction<float, Maybe<int>, float, ExtremeByBits<float, int, TOrder>>.Plain,
            double => Reduction<double, Maybe<long>, double, ExtremeByBits<double, long, TOrder>>.Plain,
            _ => (object)Reduction<T, Maybe<T>, T, OrEmpty<T, Extreme<T, TOrder>>>.Plain,
        });

    public static Reduction<T, TIndex> IndexOf<T, TOrder, TIndex>()
        where T : unmanaged where TOrder : IOrder where TIndex : IBinaryInteger<TIndex> =>
        Reduction<T, Placed<T>, TIndex, IndexOfExtreme<T, TOrder, TIndex>>.Plain;

    public static Reduction<T, T> Combine<T>(Maybe<T> seed, Func<T, T, T> combine, bool mayBeEmpty)
        where T : unmanaged =>
        mayBeEmpty
            ? new Reduction<T, Maybe<T>, T, OrEmpty<T, Combining<T>>>(
                new(new(combine)), seed.HasValue ? new(seed) : default)
            : new Reduction<T, T, T, Combining<T>>(new(combine), seed);

    public static Reduction<T, TTotal> Accumulate<T, TTotal>(
        TTotal identity, Func<TTotal, T, TTotal> add, Func<TTotal, TTotal, TTotal> merge) where TTotal : unmanaged =>
        new Reduction<T, TTotal, TTotal, Accumulating<T, TTotal>>(new(identity, add, merge));
}
