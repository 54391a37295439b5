namespace Kiln.Algorithms;

/// <summary>The one question that a stable sort asks.</summary>
internal interface IOrder<T>
{
    /// <summary>Whether <paramref name="later"/> belongs strictly before a key that is now in front of it.</summary>
    bool Precedes(T later, T earlier);
}

internal readonly struct RadixOrder<T> : IOrder<T> where T : unmanaged
{
    public bool Precedes(T later, T earlier) => RadixKey<T>.Of(later) < RadixKey<T>.Of(earlier);
}

internal readonly struct DefaultOrder<T> : IOrder<T>
{
    public bool Precedes(T later, T earlier) => Comparer<T>.Default.Compare(later, earlier) < 0;
}

internal readonly struct ComparerOrder<T>(IComparer<T> comparer) : IOrder<T>
{
    public bool Precedes(T later, T earlier) => comparer.Compare(later, earlier) < 0;
}

internal readonly struct ComparisonOrder<T>(Comparison<T> comparison) : IOrder<T>
{
    public bool Precedes(T later, T earlier) => comparison(later, earlier) < 0;
}
