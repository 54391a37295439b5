using System.Numerics;
using Kiln.Queries;

namespace Kiln;

public static partial class QueryOperators
{
    /// <summary>The sum of the elements, or zero. Floats are added as doubles where the device has those.</summary>
    /// <exception cref="OverflowException">The exact total of integers does not fit their type.</exception>
    public static T Sum<T>(this IQuery<T> source)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        Query<T> query = Checked(source);
        return Sums.Total<T>(query).Of(query);
    }

    /// <summary>The sum of what <paramref name="selector"/> gives for each element.</summary>
    /// <inheritdoc cref="Sum{T}(IQuery{T})" path="/exception"/>
    public static TResult Sum<T, TResult>(this IQuery<T> source, Func<T, TResult> selector)
        where TResult : unmanaged, IAdditionOperators<TResult, TResult, TResult>, IAdditiveIdentity<TResult, TResult> =>
        source.Select(selector).Sum();

    /// <summary>The mean of the elements.</summary>
    /// <exception cref="InvalidOperationException">There are none.</exception>
    public static double Average<T>(this IQuery<T> source) where T : unmanaged, INumber<T> => Mean<T, double>(source);

    /// <inheritdoc cref="Average{T}(IQuery{T})"/>
    public static float Average(this IQuery<float> source) => Mean<float, float>(source);

    /// <inheritdoc cref="Average{T}(IQuery{T})"/>
    public static decimal Average(this IQuery<decimal> source) => Mean<decimal, decimal>(source);

    /// <summary>The mean of what <paramref name="selector"/> gives for each element.</summary>
    /// <inheritdoc cref="Average{T}(IQuery{T})" path="/exception"/>
    public static double Average<T, TResult>(this IQuery<T> source, Func<T, TResult> selector)
        where TResult : unmanaged, INumber<TResult> => source.Select(selector).Average();

    /// <inheritdoc cref="Average{T, TResult}(IQuery{T}, Func{T, TResult})"/>
    public static float Average<T>(this IQuery<T> source, Func<T, float> selector) => source.Select(selector).Average();

    /// <inheritdoc cref="Average{T, TResult}(IQuery{T}, Func{T, TResult})"/>
    public static decimal Average<T>(this IQuery<T> source, Func<T, decimal> selector) =>
        source.Select(selector).Average();

    /// <summary>The least element by <see cref="Comparer{T}.Default"/>, to which NaN is less than any number.</summary>
    /// <exception cref="InvalidOperationException">There are no elements.</exception>
    public static T Min<T>(this IQuery<T> source) where T : unmanaged =>
        Reductions.Extreme<T, Least>().Of(Checked(source));

    /// <summary>The least of what <paramref name="selector"/> gives for each element.</summary>
    /// <inheritdoc cref="Min{T}(IQuery{T})" path="/exception"/>
    public static TResult Min<T, TResult>(this IQuery<T> source, Func<T, TResult> selector) where TResult : unmanaged =>
        source.Select(selector).Min();

    /// <summary>
    /// The greatest element by <see cref="Comparer{T}.Default"/>, to which NaN is less than any number.
    /// </summary>
    /// <inheritdoc cref="Min{T}(IQuery{T})" path="/exception"/>
    public static T Max<T>(this IQuery<T> source) where T : unmanaged =>
        Reductions.Extreme<T, Greatest>().Of(Checked(source));

    /// <summary>The greatest of what <paramref name="selector"/> gives for each element.</summary>
    /// <inheritdoc cref="Min{T}(IQuery{T})" path="/exception"/>
    public static TResult Max<T, TResult>(this IQuery<T> source, Func<T, TResult> selector) where TResult : unmanaged =>
        source.Select(selector).Max();

    /// <summary>The first element with the least key.</summary>
    /// <inheritdoc cref="Min{T}(IQuery{T})" path="/exception"/>
    public static T MinBy<T, TKey>(this IQuery<T> source, Func<T, TKey> keySelector) where TKey : unmanaged =>
        Searches.Extreme<T, TKey, Least>(Checked(source), NotNull(keySelector));

    /// <summary>The first element with the greatest key.</summary>
    /// <inheritdoc cref="Min{T}(IQuery{T})" path="/exception"/>
    public static T MaxBy<T, TKey>(this IQuery<T> source, Func<T, TKey> keySelector) where TKey : unmanaged =>
        Searches.Extreme<T, TKey, Greatest>(Checked(source), NotNull(keySelector));

    /// <summary>The number of elements.</summary>
    /// <exception cref="OverflowException">There are more than <see cref="int.MaxValue"/>.</exception>
    public static int Count<T>(this IQuery<T> source) => checked((int)source.LongCount());

    /// <summary>The number of elements that satisfy <paramref name="predicate"/>.</summary>
    /// <inheritdoc cref="Count{T}(IQuery{T})" path="/exception"/>
    public static int Count<T>(this IQuery<T> source, Func<T, bool> predicate) => source.Where(predicate).Count();

    /// <summary>The number of elements.</summary>
    public static long LongCount<T>(this IQuery<T> source)
    {
        Query<T> query = Checked(source);
        return query.Count.IsExact ? query.Count.Most
            : query.Count.Most <= int.MaxValue ? Reductions.Count<T, int>().Of(query)
            : Reductions.Count<T, long>().Of(query);
    }

    /// <summary>The number of elements that satisfy <paramref name="predicate"/>.</summary>
    public static long LongCount<T>(this IQuery<T> source, Func<T, bool> predicate) =>
        source.Where(predicate).LongCount();

    /// <summary>Whether there are any elements.</summary>
    public static bool Any<T>(this IQuery<T> source) => Searches.HasAny(Checked(source));

    /// <summary>Whether some element satisfies <paramref name="predicate"/>, which may also see later ones.</summary>
    public static bool Any<T>(this IQuery<T> source, Func<T, bool> predicate) => source.Where(predicate).Any();

    /// <summary>
    /// Whether all elements satisfy <paramref name="predicate"/>, which may see some after one fails.
    /// </summary>
    public static bool All<T>(this IQuery<T> source, Func<T, bool> predicate) =>
        !source.Select(NotNull(predicate)).Any(holds => !holds);

    /// <summary>The first element.</summary>
    /// <exception cref="InvalidOperationException">There is none.</exception>
    public static T First<T>(this IQuery<T> source) =>
        Searches.First(Checked(source)) is [var first] ? first : throw Reductions.NoElements();

    /// <summary>The first element that satisfies <paramref name="predicate"/>, which may also see later ones.</summary>
    /// <inheritdoc cref="First{T}(IQuery{T})" path="/exception"/>
    public static T First<T>(this IQuery<T> source, Func<T, bool> predicate) =>
        Searches.First(source.Where(predicate)) is [var first]
            ? first
            : throw new InvalidOperationException("Sequence contains no matching element");

    /// <summary>The first element, or the default of its type.</summary>
    public static T? FirstOrDefault<T>(this IQuery<T> source) => source.FirstOrDefault(default(T)!);

    /// <summary>The first element, or <paramref name="defaultValue"/>.</summary>
    public static T FirstOrDefault<T>(this IQuery<T> source, T defaultValue) =>
        Searches.First(Checked(source)) is [var first] ? first : defaultValue;

    /// <summary>The first element that satisfies <paramref name="predicate"/>, or the default of its type.</summary>
    public static T? FirstOrDefault<T>(this IQuery<T> source, Func<T, bool> predicate) =>
        source.Where(predicate).FirstOrDefault();

    /// <summary>
    /// The first element that satisfies <paramref name="predicate"/>, or <paramref name="defaultValue"/>.
    /// </summary>
    public static T FirstOrDefault<T>(this IQuery<T> source, Func<T, bool> predicate, T defaultValue) =>
        source.Where(predicate).FirstOrDefault(defaultValue);

    /// <summary>The combination of all elements, in their order.</summary>
    /// <param name="source">The elements.</param>
    /// <param name="combine">
    /// Associative, but not necessarily commutative. It is applied in a fixed tree, so either argument may be the
    /// combination of many elements.
    /// </param>
    /// <exception cref="InvalidOperationException">There are no elements.</exception>
    public static T Aggregate<T>(this IQuery<T> source, Func<T, T, T> combine) where T : unmanaged =>
        Aggregate(Checked(source), default(Maybe<T>), NotNull(combine));

    /// <summary>The combination of <paramref name="seed"/> and all elements, in their order.</summary>
    /// <param name="source">The elements.</param>
    /// <param name="seed">Comes once, before the first element.</param>
    /// <param name="combine">
    /// Associative, but not necessarily commutative. It is applied in a fixed tree, so either argument may be the
    /// combination of many elements: <c>(sum, x) => sum + x * x</c> needs a <c>Select</c> instead.
    /// </param>
    public static T Aggregate<T>(this IQuery<T> source, T seed, Func<T, T, T> combine) where T : unmanaged =>
        Aggregate(Checked(source), new Maybe<T>(seed), NotNull(combine));

    /// <summary>Adds the elements to many totals of another type, and merges those in their order.</summary>
    /// <param name="source">The elements.</param>
    /// <param name="identity">The total of no elements. Merging it with another must give that other.</param>
    /// <param name="add">A total with one more element.</param>
    /// <param name="merge">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    public static TTotal Aggregate<T, TTotal>(
        this IQuery<T> source, TTotal identity, Func<TTotal, T, TTotal> add, Func<TTotal, TTotal, TTotal> merge)
        where TTotal : unmanaged => Reductions.Accumulate(identity, NotNull(add), NotNull(merge)).Of(Checked(source));

    /// <summary>A total for each bin, of the elements that fall into it, in their order.</summary>
    /// <param name="source">The elements.</param>
    /// <param name="bins">The number of totals. With more than a few thousand, sorting and segments are faster.</param>
    /// <param name="binOf">An element's bin. If that is negative or too large, the element is left out.</param>
    /// <param name="identity">The total of no elements. Merging it with another must give that other.</param>
    /// <param name="add">A total with one more element.</param>
    /// <param name="merge">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    /// <exception cref="ArgumentOutOfRangeException"><paramref name="bins"/> is negative.</exception>
    public static Query<TTotal> AggregateBy<T, TTotal>(
        this IQuery<T> source, int bins, Func<T, int> binOf,
        TTotal identity, Func<TTotal, T, TTotal> add, Func<TTotal, TTotal, TTotal> merge)
        where T : unmanaged where TTotal : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegative(bins);
        return new BinQuery<T, TTotal>(
            Checked(source), new(bins, NotNull(binOf), identity, NotNull(add)), NotNull(merge));
    }

    private static T Aggregate<T>(Query<T> query, Maybe<T> seed, Func<T, T, T> combine) where T : unmanaged =>
        Reductions.Combine(seed, combine, mayBeEmpty: query.Count is not { IsExact: true, Most: > 0 }).Of(query);

    private static TResult Mean<T, TResult>(IQuery<T> source)
        where T : unmanaged, INumber<T> where TResult : unmanaged, INumber<TResult>
    {
        Query<T> query = Checked(source);
        return Sums.Mean<T, TResult>(query).Of(query);
    }
}
