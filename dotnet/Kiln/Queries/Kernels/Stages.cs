using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln.Queries;

/// <summary>
/// A chain of operators as a kernel sees it. Stages nest as structs, so each chain is a kernel of its own.
/// </summary>
internal interface IStage<T>
{
    /// <summary>Whether <see cref="TryGet"/> may fail.</summary>
    static virtual bool HasGaps => false;

    /// <summary>Whether it runs none of the user's code, which could take any time.</summary>
    static virtual bool IsLight => false;

    /// <summary>Computes the element at a position that the caller knows to be in range.</summary>
    bool TryGet(long position, out T element);
}

internal interface ISink<T>
{
    /// <summary>Stores the element at a position that the caller knows to be in range.</summary>
    void Set(long position, T element);
}

internal readonly struct IntRange(int start) : IStage<int>
{
    public static bool IsLight => true;

    public bool TryGet(long position, out int element)
    {
        ElementIndex.Mark(position);
        element = start + (int)position;
        return true;
    }
}

internal readonly struct LongRange(long start) : IStage<long>
{
    public static bool IsLight => true;

    public bool TryGet(long position, out long element)
    {
        ElementIndex.Mark(position | ElementIndex.Limit);
        element = start + position;
        return true;
    }
}

internal readonly struct Multiples(long step) : IStage<long>
{
    public bool TryGet(long position, out long element)
    {
        element = position * step;
        return true;
    }
}

internal readonly struct ArrayCells<T>(T[] array) : IStage<T>, ISink<T>
{
    public static bool IsLight => true;

    public bool TryGet(long position, out T element)
    {
        ElementIndex.Mark(position);
        element = RuntimeHelpers.IsReferenceOrContainsReferences<T>() ? array[(int)position] : Unchecked(position);
        return true;
    }

    public void Set(long position, T element)
    {
        if (RuntimeHelpers.IsReferenceOrContainsReferences<T>())
            array[(int)position] = element;
        else
            Unchecked(position) = element;
    }

    private ref T Unchecked(long position) =>
        ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)position);
}

internal readonly struct DeviceCells<T>(Elements<T> elements) : IStage<T>, ISink<T>
{
    public static bool IsLight => true;

    public bool TryGet(long position, out T element)
    {
        ElementIndex.Mark(position);
        element = elements[position];
        return true;
    }

    public void Set(long position, T element) => elements[position] = element;
}

internal readonly struct Selected<T, TResult, TSource>(TSource source, Func<T, TResult> selector) : IStage<TResult>
    where TSource : struct, IStage<T>
{
    public static bool HasGaps => TSource.HasGaps;

    public bool TryGet(long position, out TResult element)
    {
        bool isThere = source.TryGet(position, out T input);
        element = isThere ? selector(input) : default!;
        return isThere;
    }
}

internal readonly struct Indexed<T, TResult, TSource>(TSource source, Func<T, int, TResult> selector) : IStage<TResult>
    where TSource : struct, IStage<T>
{
    public bool TryGet(long position, out TResult element)
    {
        source.TryGet(position, out T input);
        element = selector(input, (int)position);
        return true;
    }
}

internal readonly struct Filtered<T, TSource>(TSource source, Func<T, bool> predicate) : IStage<T>
    where TSource : struct, IStage<T>
{
    public static bool HasGaps => true;

    public bool TryGet(long position, out T element) => source.TryGet(position, out element) && predicate(element);
}

internal readonly struct Shifted<T, TSource>(TSource source, long start) : IStage<T> where TSource : struct, IStage<T>
{
    public static bool HasGaps => TSource.HasGaps;

    public static bool IsLight => TSource.IsLight;

    public bool TryGet(long position, out T element) => source.TryGet(start + position, out element);
}

/// <summary>The element at a position that is known to have one.</summary>
internal readonly struct Chosen<T, TSource>(TSource source, long chosen) : IStage<T> where TSource : struct, IStage<T>
{
    public bool TryGet(long position, out T element)
    {
        source.TryGet(chosen, out element);
        return true;
    }
}

internal readonly struct Zipped<TFirst, TSecond, TResult, TLeft, TRight>(
    TLeft left, TRight right, Func<TFirst, TSecond, TResult> selector) : IStage<TResult>
    where TLeft : struct, IStage<TFirst> where TRight : struct, IStage<TSecond>
{
    public bool TryGet(long position, out TResult element)
    {
        // The left goes last, so that the selector's exceptions name its element.
        right.TryGet(position, out TSecond second);
        left.TryGet(position, out TFirst first);
        element = selector(first, second);
        return true;
    }
}
