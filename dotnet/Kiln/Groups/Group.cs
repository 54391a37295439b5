using System.Runtime.CompilerServices;
using Kiln.Groups;

namespace Kiln;

/// <summary>One item's view of its group, in a <see cref="Device.Launch(int, int, Action{Group})"/>.</summary>
/// <remarks>
/// The methods are collective: all items of the group must make the same calls in the same order. They may do so in
/// loops and in other methods.
/// </remarks>
public readonly struct Group
{
    /// <summary>The item's index in the launch: <c>Index * Size + LocalIndex</c>.</summary>
    public int GlobalIndex => GroupPrimitives.GlobalIndex(0);

    /// <summary>The item's index in its group.</summary>
    public int LocalIndex => GroupPrimitives.LocalIndex(0);

    /// <summary>The group's index in the launch.</summary>
    public int Index => GroupPrimitives.GroupIndex(0);

    /// <summary>The number of items in each group. The compiler treats it as a constant.</summary>
    public int Size => GroupPrimitives.GroupSize(0);

    /// <summary>The number of groups in the launch.</summary>
    public int Count => GroupPrimitives.GroupCount(0);

    /// <summary>The neighbouring items with which this one can exchange values without shared memory.</summary>
    public Subgroup Subgroup => default;

    /// <summary>Waits for all items of the group, and makes what they have written visible to each other.</summary>
    [MethodImpl(Trace.Landmark)]
    public void Barrier() => GroupPrimitives.Barrier();

    /// <summary>A zeroed array that the items of the group share. This is also a barrier.</summary>
    /// <remarks>Making the same call again, as in a loop, may reuse the memory of the earlier array.</remarks>
    /// <param name="length">A constant, or a number computed from captured values and the launch's sizes.</param>
    /// <exception cref="ArgumentOutOfRangeException"><paramref name="length"/> is negative.</exception>
    public SharedArray<T> Shared<T>(int length) where T : unmanaged => Collectives.Zeroed<T>(length);

    /// <summary>An array that the items of the group share, and that may hold anything. This is no barrier.</summary>
    /// <inheritdoc cref="Shared{T}"/>
    public SharedArray<T> SharedUninitialized<T>(int length) where T : unmanaged => new(length);

    /// <summary>Gives every item the <paramref name="value"/> of one.</summary>
    /// <param name="value">This item's value.</param>
    /// <param name="source">The number of that item in the group, the same for all.</param>
    /// <exception cref="ArgumentOutOfRangeException">The group has no such item.</exception>
    public T Broadcast<T>(T value, int source) where T : unmanaged => Collectives.Broadcast(value, source);

    /// <summary>Combines the values of all items, in their order, and gives every item the result.</summary>
    /// <param name="value">This item's value.</param>
    /// <param name="combine">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    public T Reduce<T>(T value, Func<T, T, T> combine) where T : unmanaged => Collectives.Reduce(value, combine);

    /// <summary>Combines the values of the items up to and including this one.</summary>
    /// <inheritdoc cref="Reduce{T}"/>
    public T InclusiveScan<T>(T value, Func<T, T, T> combine) where T : unmanaged =>
        Collectives.InclusiveScan(value, combine);

    /// <summary>Combines <paramref name="seed"/> and the values of the items before this one.</summary>
    /// <param name="value">This item's value.</param>
    /// <param name="seed">What the first item gets; the same for all items.</param>
    /// <param name="combine">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    public T ExclusiveScan<T>(T value, T seed, Func<T, T, T> combine) where T : unmanaged =>
        Collectives.ExclusiveScan(value, seed, combine, out _);

    /// <summary>Combines <paramref name="seed"/> and the values of the items before this one.</summary>
    /// <param name="value">This item's value.</param>
    /// <param name="seed">What the first item gets; the same for all items.</param>
    /// <param name="combine">Associative, but not necessarily commutative. It is applied in a fixed tree.</param>
    /// <param name="total">The values of all items combined, without the seed.</param>
    public T ExclusiveScan<T>(T value, T seed, Func<T, T, T> combine, out T total) where T : unmanaged =>
        Collectives.ExclusiveScan(value, seed, combine, out total);
}
