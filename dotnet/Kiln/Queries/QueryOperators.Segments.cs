using System.Numerics;
using Kiln.Queries;

namespace Kiln;

public static partial class QueryOperators
{
    /// <summary>The elements as rows of <paramref name="width"/>, to be reduced one by one.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The width is not positive.</exception>
    /// <exception cref="ArgumentException">The last row would be incomplete.</exception>
    public static Segments<T> Rows<T>(this IQuery<T> source, long width)
    {
        Query<T> query = Checked(source).WithoutGaps();
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(width);
        return new(query, new RowDivision(query.Count, width));
    }

    /// <summary>The array's rows, to be reduced one by one.</summary>
    public static Segments<T> Rows<T>(this DeviceArray2D<T> source) where T : unmanaged => NotNull(source).Width > 0
        ? source.Rows(source.Width)
        : source.Segments(source.Device.Range(source.Height + 1L).Select(_ => 0L));

    /// <summary>The elements as segments, to be reduced one by one.</summary>
    /// <param name="source">The elements.</param>
    /// <param name="offsets">
    /// Segment <c>k</c> reaches from <c>offsets[k]</c> to below <c>offsets[k + 1]</c>. Offsets that fall or lie outside
    /// the elements are an <see cref="ArgumentException"/> when the query runs.
    /// </param>
    public static Segments<T> Segments<T>(this IQuery<T> source, IQuery<long> offsets)
    {
        Query<T> query = Checked(source).WithoutGaps();
        return new(query, new OffsetDivision(OnSameDevice(query.Device, offsets).WithoutGaps()));
    }

    /// <inheritdoc cref="Segments{T}(IQuery{T}, IQuery{long})"/>
    public static Segments<T> Segments<T>(this IQuery<T> source, IQuery<int> offsets) =>
        source.Segments(Checked(offsets).Select(offset => (long)offset));

    /// <inheritdoc cref="Segments{T}(IQuery{T}, IQuery{long})"/>
    public static Segments<T> Segments<T>(this IQuery<T> source, int[] offsets) =>
        source.Segments(Checked(source).Device.Query(NotNull(offsets)));

    /// <summary>Each segment's <see cref="Sum{T}(IQuery{T})"/>.</summary>
    public static Query<T> Sum<T>(this Segments<T> segments)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        Sums.Total<T>(NotNull(segments).Elements).OfEach(segments);

    /// <summary>Each segment's <see cref="Average{T}(IQuery{T})"/>.</summary>
    public static Query<double> Average<T>(this Segments<T> segments) where T : unmanaged, INumber<T> =>
        Sums.Mean<T, double>(NotNull(segments).Elements).OfEach(segments);

    /// <inheritdoc cref="Average{T}(Segments{T})"/>
    public static Query<float> Average(this Segments<float> segments) =>
        Sums.Mean<float, float>(NotNull(segments).Elements).OfEach(segments);

    /// <inheritdoc cref="Average{T}(Segments{T})"/>
    public static Query<decimal> Average(this Segments<decimal> segments) =>
        Sums.Mean<decimal, decimal>(NotNull(segments).Elements).OfEach(segments);

    /// <summary>Each segment's <see cref="Min{T}(IQuery{T})"/>.</summary>
    public static Query<T> Min<T>(this Segments<T> segments) where T : unmanaged =>
        Reductions.Extreme<T, Least>().OfEach(NotNull(segments));

    /// <summary>Each segment's <see cref="Max{T}(IQuery{T})"/>.</summary>
    public static Query<T> Max<T>(this Segments<T> segments) where T : unmanaged =>
        Reductions.Extreme<T, Greatest>().OfEach(NotNull(segments));

    /// <summary>The index, in each segment, of its first least element; or -1 if it has none.</summary>
    public static Query<int> IndexOfMin<T>(this Segments<T> segments) where T : unmanaged =>
        Reductions.IndexOf<T, Least, int>().OfEach(NotNull(segments));

    /// <summary>The index, in each segment, of its first greatest element; or -1 if it has none.</summary>
    public static Query<int> IndexOfMax<T>(this Segments<T> segments) where T : unmanaged =>
        Reductions.IndexOf<T, Greatest, int>().OfEach(NotNull(segments));

    /// <summary>Each segment's number of elements.</summary>
    public static Query<int> Count<T>(this Segments<T> segments) =>
        NotNull(segments).Elements.Count.Most <= int.MaxValue
            ? Reductions.Count<T, int>().OfEach(segments)
            : Reductions.Count<T, long>().OfEach(segments).Select(count => checked((int)count));

    /// <summary>Each segment's <see cref="Aggregate{T}(IQuery{T}, Func{T, T, T})"/>.</summary>
    public static Query<T> Aggregate<T>(this Segments<T> segments, Func<T, T, T> combine) where T : unmanaged =>
        Reductions.Combine(default, NotNull(combine), mayBeEmpty: true).OfEach(NotNull(segments));

    /// <summary>Each segment's <see cref="Aggregate{T}(IQuery{T}, T, Func{T, T, T})"/>.</summary>
    public static Query<T> Aggregate<T>(this Segments<T> segments, T seed, Func<T, T, T> combine) where T : unmanaged =>
        Reductions.Combine(new(seed), NotNull(combine), mayBeEmpty: true).OfEach(NotNull(segments));

    /// <summary>Adds each segment's elements to totals of another type, and merges those in their order.</summary>
    /// <param name="segments">The segments.</param>
    /// <param name="identity">The total of no elements. Merging it with another must give that other.</param>
    /// <param name="add">A total with one more element.</param>
    /// <param name="merge">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    public static Query<TTotal> Aggregate<T, TTotal>(
        this Segments<T> segments, TTotal identity, Func<TTotal, T, TTotal> add, Func<TTotal, TTotal, TTotal> merge)
        where TTotal : unmanaged =>
        Reductions.Accumulate(identity, NotNull(add), NotNull(merge)).OfEach(NotNull(segments));
}
