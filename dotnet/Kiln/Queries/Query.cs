using Kiln.Queries;

namespace Kiln;

/// <summary>What the operators of <see cref="QueryOperators"/> apply to: a query or a device array.</summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public interface IQuery<T>
{
    /// <summary>The elements as a query.</summary>
    Query<T> AsQuery();
}

/// <summary>A sequence that a device computes, in parallel, each time that a result is asked of it.</summary>
/// <remarks>
/// A query never changes, and any number of threads may use it. Its arrays and captured variables are read when it
/// runs. Its lambdas run in any order, and possibly more than once for an element.
/// </remarks>
/// <typeparam name="T">The type of the elements.</typeparam>
public abstract class Query<T> : IQuery<T>
{
    private protected Query(Device device, Count count) => (Device, Count) = (device, count);

    /// <summary>The device that runs the query.</summary>
    public Device Device { get; }

    internal Count Count { get; }

    /// <inheritdoc/>
    public Query<T> AsQuery() => this;

    /// <summary>Gives the consumer the whole chain as one stage.</summary>
    internal abstract void Feed(Consumer<T> consumer);

    /// <summary>Whether writing results to <paramref name="place"/> could change elements not yet read.</summary>
    /// <param name="place">The destination.</param>
    /// <param name="inStep">Whether each result goes to the position of the element that it comes from.</param>
    internal abstract bool CollidesWith(Place place, bool inStep);

    /// <summary>Writes as many elements as the destination takes, and returns how many the query has.</summary>
    internal virtual long WriteTo(Destination<T> destination)
    {
        var writer = new Writing<T>(Device, destination);
        Feed(writer);
        return writer.Count;
    }

    /// <summary>The same elements, or at least the first <paramref name="needed"/>, at consecutive positions.</summary>
    internal Query<T> WithoutGaps(long needed = long.MaxValue) =>
        Count.HasGaps ? new PackedQuery<T>(this, needed) : this;
}
