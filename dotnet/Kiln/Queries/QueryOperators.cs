using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using System.Runtime.CompilerServices;
using Kiln.Precompiled;
using Kiln.Queries;

namespace Kiln;

/// <summary>LINQ's operators for queries and device arrays.</summary>
/// <remarks>
/// Those that return a query run nothing. The others compile the chain into a kernel, run it and wait. They throw
/// what <see cref="Device.For(int, Action{int})"/> throws; <c>Data["Kiln.Index"]</c> is the failing element's index
/// in its array or range.
/// </remarks>
[RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
public static partial class QueryOperators
{
    /// <summary>The result of <paramref name="selector"/> for each element.</summary>
    public static Query<TResult> Select<T, TResult>(this IQuery<T> source, Func<T, TResult> selector) =>
        new SelectQuery<T, TResult>(Checked(source), NotNull(selector));

    /// <summary>The result of <paramref name="selector"/> for each element and its index.</summary>
    /// <exception cref="OverflowException">
    /// An index is above <see cref="int.MaxValue"/>. Zip with a range instead.
    /// </exception>
    public static Query<TResult> Select<T, TResult>(this IQuery<T> source, Func<T, int, TResult> selector) =>
        new IndexedQuery<T, TResult>(Checked(source).WithoutGaps(), NotNull(selector));

    /// <summary>The elements that satisfy <paramref name="predicate"/>, in their order.</summary>
    public static Query<T> Where<T>(this IQuery<T> source, Func<T, bool> predicate) =>
        new WhereQuery<T>(Checked(source), NotNull(predicate));

    /// <summary>The elements that, with their indices, satisfy <paramref name="predicate"/>, in their order.</summary>
    /// <inheritdoc cref="Select{T, TResult}(IQuery{T}, Func{T, int, TResult})" path="/exception"/>
    public static Query<T> Where<T>(this IQuery<T> source, Func<T, int, bool> predicate)
    {
        NotNull(predicate);
        return source.Select((element, index) => (Element: element, IsKept: predicate(element, index)))
            .Where(tested => tested.IsKept).Select(tested => tested.Element);
    }

    /// <summary>
    /// The result of <paramref name="selector"/> for each pair of elements, until either sequence ends.
    /// </summary>
    /// <exception cref="ArgumentException">The sequences belong to different hardware.</exception>
    public static Query<TResult> Zip<TFirst, TSecond, TResult>(
        this IQuery<TFirst> first, IQuery<TSecond> second, Func<TFirst, TSecond, TResult> selector)
    {
        Query<TFirst> left = Checked(first);
        Query<TSecond> right = OnSameDevice(left.Device, second);
        return new ZipQuery<TFirst, TSecond, TResult>(
            left.WithoutGaps(right.Count.Most), right.WithoutGaps(left.Count.Most), NotNull(selector));
    }

    /// <inheritdoc cref="Zip{T1, T2, TResult}(IQuery{T1}, IQuery{T2}, Func{T1, T2, TResult})"/>
    public static Query<TResult> Zip<TFirst, TSecond, TResult>(
        this IQuery<TFirst> first, TSecond[] second, Func<TFirst, TSecond, TResult> selector) =>
        first.Zip(Checked(first).Device.Query(NotNull(second)), selector);

    /// <summary>Pairs of elements, until either sequence ends.</summary>
    /// <exception cref="ArgumentException">The sequences belong to different hardware.</exception>
    public static Query<(TFirst First, TSecond Second)> Zip<TFirst, TSecond>(
        this IQuery<TFirst> first, IQuery<TSecond> second) => first.Zip(second, (left, right) => (left, right));

    /// <summary>Pairs of elements, until either sequence ends.</summary>
    public static Query<(TFirst First, TSecond Second)> Zip<TFirst, TSecond>(
        this IQuery<TFirst> first, TSecond[] second) =>
        first.Zip(second, (left, right) => (left, right));

    /// <summary>The elements after the first <paramref name="count"/>. A negative count is taken as zero.</summary>
    public static Query<T> Skip<T>(this IQuery<T> source, long count) =>
        new WindowQuery<T>(Checked(source).WithoutGaps(), Math.Max(count, 0), long.MaxValue);

    /// <summary>The first <paramref name="count"/> elements, or all. A negative count is taken as zero.</summary>
    public static Query<T> Take<T>(this IQuery<T> source, long count) =>
        new WindowQuery<T>(Checked(source).WithoutGaps(Math.Max(count, 0)), 0, Math.Max(count, 0));

    /// <summary>For each element, the sum of those up to and including it. Integers wrap, as with <c>+</c>.</summary>
    public static Query<T> Scan<T>(this IQuery<T> source)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        new ScanQuery<T, PlainSum<T>>(Checked(source), new(default, seed: default, isExclusive: false));

    /// <summary>For each element, the combination of those up to and including it.</summary>
    /// <param name="source">The elements.</param>
    /// <param name="combine">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    public static Query<T> Scan<T>(this IQuery<T> source, Func<T, T, T> combine) where T : unmanaged =>
        new ScanQuery<T, Combining<T>>(Checked(source), new(new(NotNull(combine)), seed: default, isExclusive: false));

    /// <summary>
    /// For each element, the combination of <paramref name="seed"/> and those up to and including it.
    /// </summary>
    /// <param name="source">The elements.</param>
    /// <param name="seed">Comes once, before the first element.</param>
    /// <param name="combine">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    public static Query<T> Scan<T>(this IQuery<T> source, T seed, Func<T, T, T> combine) where T : unmanaged =>
        new ScanQuery<T, Combining<T>>(Checked(source), new(new(NotNull(combine)), new(seed), isExclusive: false));

    /// <summary>For each element, the sum of those before it. Integers wrap, as with <c>+</c>.</summary>
    public static Query<T> ExclusiveScan<T>(this IQuery<T> source)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        new ScanQuery<T, PlainSum<T>>(Checked(source), new(default, new(T.AdditiveIdentity), isExclusive: true));

    /// <summary>For each element, the combination of <paramref name="seed"/> and those before it.</summary>
    /// <inheritdoc cref="Scan{T}(IQuery{T}, T, Func{T, T, T})"/>
    public static Query<T> ExclusiveScan<T>(this IQuery<T> source, T seed, Func<T, T, T> combine) where T : unmanaged =>
        new ScanQuery<T, Combining<T>>(Checked(source), new(new(NotNull(combine)), new(seed), isExclusive: true));

    private static T NotNull<T>(T argument, [CallerArgumentExpression(nameof(argument))] string? name = null)
        where T : class => argument ?? throw new ArgumentNullException(name);

    private static Query<T> Checked<T>(
        IQuery<T> source, [CallerArgumentExpression(nameof(source))] string? name = null) =>
        NotNull(source, name).AsQuery();

    private static Query<T> OnSameDevice<T>(
        Device device, IQuery<T> other, [CallerArgumentExpression(nameof(other))] string? name = null)
    {
        Query<T> query = Checked(other, name);
        return device.SharesMemoryWith(query.Device) ? query : throw new ArgumentException(
            $"A query on {device.Id} cannot use a sequence of {query.Device.Id}. " +
            "Move its elements with ToArray and Upload.", name);
    }
}
