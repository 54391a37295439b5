using System.Diagnostics;
using System.Numerics;

namespace Kiln.Queries;

/// <summary>An associative operation.</summary>
internal interface IOperation<T> where T : unmanaged
{
    /// <summary>
    /// Whether the order of the operands does not matter. Then each lane can keep a total of its own.
    /// </summary>
    static abstract bool Commutes { get; }

    /// <summary>
    /// The total of no elements. One that does not commute and is never given a gap or nothing may lack it.
    /// </summary>
    T Identity { get; }

    T Combine(T left, T right);
}

internal interface IReducer<T, TTotal> : IOperation<TTotal> where TTotal : unmanaged
{
    /// <summary>The total of one element, which is at <paramref name="position"/> in its segment.</summary>
    TTotal Lift(T element, long position);

    /// <summary>Whether it has an <see cref="Add"/>, which costs less than to lift an element and combine it.</summary>
    static virtual bool Adds => false;

    TTotal Add(TTotal total, T element) => throw new UnreachableException();
}

internal interface IReducer<T, TTotal, TResult> : IReducer<T, TTotal> where TTotal : unmanaged
{
    /// <summary>Runs on the host for a whole query, and in the kernel for a segment.</summary>
    TResult Finish(TTotal total);
}

internal readonly struct Maybe<T>(T value) where T : unmanaged
{
    public readonly T Value = value;
    public readonly bool HasValue = true;

    /// <summary>The value, if any, combined with a later one.</summary>
    public T Then<TOperation>(TOperation operation, T later) where TOperation : struct, IOperation<T> =>
        HasValue ? operation.Combine(Value, later) : later;
}

internal readonly struct Combining<T>(Func<T, T, T> combine) : IReducer<T, T, T> where T : unmanaged
{
    public static bool Commutes => false;

    public T Identity => default;

    public T Lift(T element, long position) => element;

    public T Combine(T left, T right) => combine(left, right);

    public T Finish(T total) => total;
}

internal readonly struct Accumulating<T, TTotal>(
    TTotal identity, Func<TTotal, T, TTotal> add, Func<TTotal, TTotal, TTotal> merge) : IReducer<T, TTotal, TTotal>
    where TTotal : unmanaged
{
    public static bool Commutes => false;

    public static bool Adds => true;

    public TTotal Identity => identity;

    public TTotal Add(TTotal total, T element) => add(total, element);

    public TTotal Lift(T element, long position) => add(identity, element);

    public TTotal Combine(TTotal left, TTotal right) => merge(left, right);

    public TTotal Finish(TTotal total) => total;
}

/// <summary>Gives an identity to an operation that has none.</summary>
internal readonly struct OrEmpty<T, TOperation>(TOperation operation) : IReducer<T, Maybe<T>, T>
    where T : unmanaged where TOperation : struct, IOperation<T>
{
    public static bool Commutes => TOperation.Commutes;

    public Maybe<T> Identity => default;

    public Maybe<T> Lift(T element, long position) => new(element);

    public Maybe<T> Combine(Maybe<T> left, Maybe<T> right) =>
        right.HasValue ? new(left.Then(operation, right.Value)) : left;

    public T Finish(Maybe<T> total) => total.HasValue ? total.Value : throw Reductions.NoElements();
}

/// <summary>Goes on with totals that another pass has made.</summary>
internal readonly struct Resuming<TTotal, TOperation>(TOperation operation) : IReducer<TTotal, TTotal>
    where TTotal : unmanaged where TOperation : struct, IOperation<TTotal>
{
    public static bool Commutes => TOperation.Commutes;

    public TTotal Identity => operation.Identity;

    public TTotal Lift(TTotal element, long position) => element;

    public TTotal Combine(TTotal left, TTotal right) => operation.Combine(left, right);
}

internal readonly struct Counter<T, TCount>
    : IReducer<T, TCount, TCount> where TCount : unmanaged, IBinaryInteger<TCount>
{
    public static bool Commutes => true;

    public TCount Identity => TCount.Zero;

    public TCount Lift(T element, long position) => TCount.One;

    public TCount Combine(TCount left, TCount right) => left + right;

    public TCount Finish(TCount total) => total;
}

/// <summary>The first position that has an element, or <see cref="long.MaxValue"/>.</summary>
internal readonly struct Earliest<T> : IReducer<T, long>
{
    public static bool Commutes => true;

    public long Identity => long.MaxValue;

    public long Lift(T element, long position) => position;

    public long Combine(long left, long right) => Math.Min(left, right);
}
