using System.Numerics;

namespace Kiln.Queries;

/// <summary>Adds with the type's own operator.</summary>
internal readonly struct PlainSum<T>
    : IReducer<T, T, T> where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T>
{
    public static bool Commutes => typeof(T).IsPrimitive;

    public T Identity => T.AdditiveIdentity;

    public T Lift(T element, long position) => element;

    public T Combine(T left, T right) => left + right;

    public T Finish(T total) => total;
}

internal readonly struct WideSum<T, TWide> : IReducer<T, TWide, T>
    where T : unmanaged, INumber<T> where TWide : unmanaged, INumber<TWide>
{
    public static bool Commutes => true;

    public TWide Identity => TWide.Zero;

    public TWide Lift(T element, long position) => TWide.CreateTruncating(element);

    public TWide Combine(TWide left, TWide right) => left + right;

    public T Finish(TWide total) => T.CreateChecked(total);
}

internal readonly record struct Counted<T>(T Sum, long Count) where T : unmanaged;

internal readonly struct WideMean<T, TWide, TResult> : IReducer<T, Counted<TWide>, TResult>
    where T : unmanaged, INumber<T> where TWide : unmanaged, INumber<TWide> where TResult : INumber<TResult>
{
    public static bool Commutes => true;

    public Counted<TWide> Identity => new(TWide.Zero, 0);

    public Counted<TWide> Lift(T element, long position) => new(TWide.CreateTruncating(element), 1);

    public Counted<TWide> Combine(Counted<TWide> left, Counted<TWide> right) =>
        new(left.Sum + right.Sum, left.Count + right.Count);

    public TResult Finish(Counted<TWide> total)
    {
        if (total.Count == 0)
            throw Reductions.NoElements();
        // A sum of floats may be too large for one, although their mean is not.
        return typeof(TWide) == typeof(double)
            ? TResult.CreateTruncating(total.Sum / TWide.CreateTruncating(total.Count))
            : TResult.CreateTruncating(total.Sum) / TResult.CreateTruncating(total.Count);
    }
}

/// <summary>A wrapped sum, and how often it has wrapped upwards less how often downwards.</summary>
internal readonly record struct Carried<T>(T Sum, long Carries) where T : unmanaged;

/// <summary>The exact sum of integers for which there is no wider type.</summary>
internal readonly struct CarryingSum<T> : IReducer<T, Carried<T>, T> where T : unmanaged, IBinaryInteger<T>
{
    public static bool Commutes => true;

    public Carried<T> Identity => default;

    public Carried<T> Lift(T element, long position) => new(element, 0);

    public Carried<T> Combine(Carried<T> left, Carried<T> right)
    {
        T sum = left.Sum + right.Sum;
        int carry = T.IsNegative(right.Sum) ? (sum > left.Sum ? -1 : 0) : (sum < left.Sum ? 1 : 0);
        return new(sum, left.Carries + right.Carries + carry);
    }

    public T Finish(Carried<T> total) => total.Carries == 0 ? total.Sum : throw new OverflowException();
}
