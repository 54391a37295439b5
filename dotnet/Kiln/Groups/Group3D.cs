using System.Runtime.CompilerServices;
using Kiln.Groups;

namespace Kiln;

/// <summary>One item's view of its group, in a launch of three dimensions.</summary>
/// <remarks>Methods are as in <see cref="Group"/>, and order items by <see cref="FlatLocalIndex"/>.</remarks>
public readonly struct Group3D
{
    /// <inheritdoc cref="Group.GlobalIndex"/>
    public (int X, int Y, int Z) GlobalIndex =>
        (GroupPrimitives.GlobalIndex(0), GroupPrimitives.GlobalIndex(1), GroupPrimitives.GlobalIndex(2));

    /// <inheritdoc cref="Group.LocalIndex"/>
    public (int X, int Y, int Z) LocalIndex =>
        (GroupPrimitives.LocalIndex(0), GroupPrimitives.LocalIndex(1), GroupPrimitives.LocalIndex(2));

    /// <summary>The item's number in its group, with X the fast axis.</summary>
    public int FlatLocalIndex => GroupPrimitives.FlatLocalIndex();

    /// <inheritdoc cref="Group.Index"/>
    public (int X, int Y, int Z) Index =>
        (GroupPrimitives.GroupIndex(0), GroupPrimitives.GroupIndex(1), GroupPrimitives.GroupIndex(2));

    /// <inheritdoc cref="Group.Size"/>
    public (int X, int Y, int Z) Size =>
        (GroupPrimitives.GroupSize(0), GroupPrimitives.GroupSize(1), GroupPrimitives.GroupSize(2));

    /// <inheritdoc cref="Group.Count"/>
    public (int X, int Y, int Z) Count =>
        (GroupPrimitives.GroupCount(0), GroupPrimitives.GroupCount(1), GroupPrimitives.GroupCount(2));

    /// <inheritdoc cref="Group.Subgroup"/>
    public Subgroup Subgroup => default;

    /// <inheritdoc cref="Group.Barrier"/>
    [MethodImpl(Trace.Landmark)]
    public void Barrier() => GroupPrimitives.Barrier();

    /// <inheritdoc cref="Group.Shared{T}"/>
    public SharedArray<T> Shared<T>(int length) where T : unmanaged => Collectives.Zeroed<T>(length);

    /// <inheritdoc cref="Group.SharedUninitialized{T}"/>
    public SharedArray<T> SharedUninitialized<T>(int length) where T : unmanaged => new(length);

    /// <inheritdoc cref="Group.Broadcast{T}"/>
    public T Broadcast<T>(T value, int source) where T : unmanaged => Collectives.Broadcast(value, source);

    /// <inheritdoc cref="Group.Reduce{T}"/>
    public T Reduce<T>(T value, Func<T, T, T> combine) where T : unmanaged => Collectives.Reduce(value, combine);

    /// <inheritdoc cref="Group.InclusiveScan{T}"/>
    public T InclusiveScan<T>(T value, Func<T, T, T> combine) where T : unmanaged =>
        Collectives.InclusiveScan(value, combine);

    /// <inheritdoc cref="Group.ExclusiveScan{T}(T, T, Func{T, T, T})"/>
    public T ExclusiveScan<T>(T value, T seed, Func<T, T, T> combine) where T : unmanaged =>
        Collectives.ExclusiveScan(value, seed, combine, out _);

    /// <inheritdoc cref="Group.ExclusiveScan{T}(T, T, Func{T, T, T}, out T)"/>
    public T ExclusiveScan<T>(T value, T seed, Func<T, T, T> combine, out T total) where T : unmanaged =>
        Collectives.ExclusiveScan(value, seed, combine, out total);
}
