using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Groups;

namespace Kiln;

/// <summary>An array that the items of one group share, from <see cref="Group.Shared{T}"/>.</summary>
/// <remarks>
/// This is a handle: copies refer to the same elements, and lambdas can capture it. It means nothing outside its
/// launch. One item sees what another wrote only after a barrier, or through atomic operations.
/// </remarks>
/// <typeparam name="T">The type of the elements.</typeparam>
public readonly struct SharedArray<T> where T : unmanaged
{
    private readonly int number;

    internal SharedArray(int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        number = GroupPrimitives.NewShared<T>(length);
    }

    /// <summary>The number of elements.</summary>
    public int Length => GroupPrimitives.SharedLength<T>(number);

    /// <summary>All elements.</summary>
    public Span<T> Span => MemoryMarshal.CreateSpan(ref GroupPrimitives.SharedStart<T>(number), Length);

    /// <summary>An element.</summary>
    /// <exception cref="IndexOutOfRangeException">The index is outside the array.</exception>
    public ref T this[int index]
    {
        [MethodImpl(Trace.Landmark)]
        get => ref GroupPrimitives.SharedElement<T>(number, index);
    }
}
