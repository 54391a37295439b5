namespace Kiln.Queries;

/// <summary>A query whose elements depend on each other, so that later operators read them from an array.</summary>
internal abstract class StoredQuery<T>(Device device, Count count) : Query<T>(device, count)
{
    internal abstract override long WriteTo(Destination<T> destination);

    internal sealed override void Feed(Consumer<T> consumer)
    {
        using var stored = Destination<T>.Temporary(Device, Count.Most);
        long length = Math.Min(WriteTo(stored), Count.Most);
        if (stored.Storage is T[] array)
            consumer.Consume(new ArrayCells<T>(array), length);
        else
            consumer.Consume(new DeviceCells<T>((Elements<T>)stored.Storage!), length);
    }
}

/// <summary>The first elements of a filtered query, for an operator that needs their indices.</summary>
internal sealed class PackedQuery<T>(Query<T> source, long needed)
    : StoredQuery<T>(source.Device, new(Math.Min(source.Count.Most, needed), IsExact: false))
{
    internal override long WriteTo(Destination<T> destination) => source.WriteTo(destination);

    internal override bool CollidesWith(Place place, bool inStep) => false;
}

internal sealed class ScanQuery<T, TReducer>(Query<T> source, ScanRule<T, TReducer> rule)
    : StoredQuery<T>(source.Device, source.Count.Packed)
    where T : unmanaged where TReducer : struct, IReducer<T, T>
{
    private readonly Query<T> source = source.WithoutGaps();

    internal override long WriteTo(Destination<T> destination)
    {
        var scanning = new Scanning<T, TReducer>(Device, rule, destination);
        source.Feed(scanning);
        return scanning.Count;
    }

    internal override bool CollidesWith(Place place, bool inStep) => source.CollidesWith(place, inStep);
}
