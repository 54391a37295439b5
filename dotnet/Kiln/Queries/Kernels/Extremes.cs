using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Queries;

internal interface IOrder
{
    /// <summary>Whether the challenger is strictly nearer to this end of the order.</summary>
    static abstract bool Beats<T>(T challenger, T holder) where T : unmanaged;
}

internal readonly struct Least : IOrder
{
    public static bool Beats<T>(T challenger, T holder) where T : unmanaged
    {
        // The same answers as CompareTo's, from two comparisons without a branch.
        if (typeof(T) == typeof(float))
            return !((float)(object)challenger >= (float)(object)holder) & !float.IsNaN((float)(object)holder);
        if (typeof(T) == typeof(double))
            return !((double)(object)challenger >= (double)(object)holder) & !double.IsNaN((double)(object)holder);
        return Comparer<T>.Default.Compare(challenger, holder) < 0;
    }
}

internal readonly struct Greatest : IOrder
{
    public static bool Beats<T>(T challenger, T holder) where T : unmanaged => Least.Beats(holder, challenger);
}

internal readonly struct Extreme<T, TOrder> : IOperation<T> where T : unmanaged where TOrder : IOrder
{
    /// <summary>Structs that compare as equal may differ, and the first must win.</summary>
    public static bool Commutes => typeof(T).IsPrimitive;

    public T Identity => default;

    public T Combine(T left, T right) => TOrder.Beats(right, left) ? right : left;
}

/// <summary>
/// Compares floating-point numbers as integers in the same order, which takes one cycle instead of ten.
/// </summary>
internal readonly struct ExtremeByBits<T, TBits, TOrder> : IReducer<T, Maybe<TBits>, T>
    where T : unmanaged, IFloatingPoint<T>
    where TBits : unmanaged, IBinaryInteger<TBits>, IMinMaxValue<TBits>
    where TOrder : IOrder
{
    public static bool Commutes => true;

    public Maybe<TBits> Identity => default;

    private static OrEmpty<TBits, Extreme<TBits, TOrder>> OfBits => default;

    public Maybe<TBits> Lift(T element, long position) =>
        new(T.IsNaN(element) ? TBits.MinValue : FlipNegative(Unsafe.BitCast<T, TBits>(element)));

    public Maybe<TBits> Combine(Maybe<TBits> left, Maybe<TBits> right) => OfBits.Combine(left, right);

    public T Finish(Maybe<TBits> total) => Unsafe.BitCast<TBits, T>(FlipNegative(OfBits.Finish(total)));

    private static TBits FlipNegative(TBits bits) => TBits.IsNegative(bits) ? bits ^ TBits.MaxValue : bits;
}

/// <summary>An element and its position, which is negative if there is none.</summary>
internal readonly record struct Placed<T>(T Element, long Position) where T : unmanaged;

internal readonly struct IndexOfExtreme<T, TOrder, TIndex> : IReducer<T, Placed<T>, TIndex>
    where T : unmanaged where TOrder : IOrder where TIndex : IBinaryInteger<TIndex>
{
    public static bool Commutes => true;

    public Placed<T> Identity => new(default, -1);

    public Placed<T> Lift(T element, long position) => new(element, position);

    public Placed<T> Combine(Placed<T> left, Placed<T> right)
    {
        if (left.Position < 0 || right.Position < 0)
            return left.Position < 0 ? right : left;
        bool rightWins = right.Position < left.Position
            ? !TOrder.Beats(left.Element, right.Element)
            : TOrder.Beats(right.Element, left.Element);
        return rightWins ? right : left;
    }

    public TIndex Finish(Placed<T> total) => TIndex.CreateChecked(total.Position);
}
