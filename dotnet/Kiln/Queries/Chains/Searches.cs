namespace Kiln.Queries;

/// <summary>Results that are one element. A reduction finds its position, and it is then computed once more.</summary>
internal static class Searches
{
    public static bool HasAny<T>(Query<T> query)
    {
        if (query.Count.IsExact)
            return query.Count.Most > 0;
        var search = new ForFirst<T>(query.Device, fetches: false);
        query.Feed(search);
        return search.Position >= 0;
    }

    /// <summary>The first element, or none.</summary>
    public static T[] First<T>(Query<T> query)
    {
        var search = new ForFirst<T>(query.Device, fetches: true);
        query.Feed(search);
        return search.Found;
    }

    public static T Extreme<T, TKey, TOrder>(Query<T> query, Func<T, TKey> keySelector)
        where TKey : unmanaged where TOrder : IOrder
    {
        var search = new ForExtreme<T, TKey, TOrder>(query.Device, keySelector);
        query.Feed(search);
        return search.Found is [var element] ? element : throw Reductions.NoElements();
    }

    private static T[] Fetch<T, TStage>(Device device, TStage stage, long position) where TStage : struct, IStage<T> =>
        position < 0 ? [] : new GeneratedQuery<T, Chosen<T, TStage>>(device, new(stage, position), 1).ToArray();

    private sealed class ForFirst<T>(Device device, bool fetches) : Consumer<T>
    {
        public long Position { get; private set; } = -1;

        public T[] Found { get; private set; } = [];

        /// <summary>Searches stretches that double, so that the time depends on where the element is.</summary>
        public override void Consume<TStage>(TStage stage, long length)
        {
            if (!TStage.HasGaps && length > 0)
                Position = 0;
            for (long start = 0; Position < 0 && start < length;)
            {
                long stretch = Math.Min(Math.Max(start, Tiling.Of(device).FirstSearch), length - start);
                var folder = new Folder<T, long, Shifted<T, TStage>, Earliest<T>>(new(stage, start), default);
                long found = Reducing.Whole(device, folder, stretch, default(Maybe<long>));
                Position = found < stretch ? start + found : -1;
                start += stretch;
            }
            if (fetches)
                Found = Fetch<T, TStage>(device, stage, Position);
        }
    }

    private sealed class ForExtreme<T, TKey, TOrder>(Device device, Func<T, TKey> keySelector) : Consumer<T>
        where TKey : unmanaged where TOrder : IOrder
    {
        public T[] Found { get; private set; } = [];

        public override void Consume<TStage>(TStage stage, long length)
        {
            var keys = new GeneratedQuery<TKey, Selected<T, TKey, TStage>>(device, new(stage, keySelector), length);
            Found = Fetch<T, TStage>(device, stage, Reductions.IndexOf<TKey, TOrder, long>().Of(keys));
        }
    }
}
