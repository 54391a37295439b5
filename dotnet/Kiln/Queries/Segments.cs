using Kiln.Queries;

namespace Kiln;

/// <summary>
/// Consecutive runs of a query's elements, such as a matrix's rows. A reduction gives one result for each.
/// </summary>
/// <typeparam name="T">The type of the elements.</typeparam>
public sealed class Segments<T>
{
    internal Segments(Query<T> elements, Division division) => (Elements, Division) = (elements, division);

    /// <summary>The division refers to their positions, so filtering them moves none to another segment.</summary>
    internal Query<T> Elements { get; }

    internal Division Division { get; }

    /// <summary>The same segments, of what <paramref name="selector"/> gives for each element.</summary>
    public Segments<TResult> Select<TResult>(Func<T, TResult> selector) => new(Elements.Select(selector), Division);

    /// <summary>The same segments, with only the elements that satisfy <paramref name="predicate"/>.</summary>
    public Segments<T> Where(Func<T, bool> predicate) => new(Elements.Where(predicate), Division);
}
