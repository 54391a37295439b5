using System.Numerics;
using System.Reflection;

namespace Kiln.Overrides;

/// <summary>The runtime's other ways of making and recognising objects.</summary>
internal static class RuntimeOverrides
{
    /// <summary>RuntimeHelpers: an array with a range as its index.</summary>
    public static T[] GetSubArray<T>(T[] array, Range range)
    {
        ArgumentNullException.ThrowIfNull(array);
        (int offset, int length) = range.GetOffsetAndLength(array.Length);
        T[] part = ArrayOverrides.NewLike(array, length);
        for (int i = 0; i < length; i++)
            part[i] = array[offset + i];
        return part;
    }

    /// <summary>RuntimeHelpers: how a <see cref="Memory{T}"/> tells what it wraps.</summary>
    public static bool ObjectHasComponentSize(object value) => value is Array or string;

    /// <summary>Activator: what <c>new T()</c> compiles to.</summary>
    public static T CreateInstance<T>()
    {
        try
        {
            return Construct<T>();
        }
        catch (Exception thrown)
        {
            throw new TargetInvocationException(thrown);
        }
    }

    /// <summary>A delegate's constructor, for an instance method. The importer does the rest of its work.</summary>
    public static void CheckDelegateTarget(object? target)
    {
        if (target == null)
            throw new ArgumentException("Delegate to an instance method cannot have null 'this'.");
    }

    /// <summary>GC.</summary>
    public static T[] AllocateUninitializedArray<T>(int length, bool _) => new T[length];

    /// <summary>GC.</summary>
    public static T[] AllocateArray<T>(int length, bool _) => new T[length];

    /// <summary>The shared ArrayPool, which an item's arena makes needless.</summary>
    public static T[] Rent<T>(object _, int minimumLength)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(minimumLength);
        return new T[minimumLength is 0 or > 1 << 30
            ? minimumLength
            : (int)BitOperations.RoundUpToPowerOf2((uint)Math.Max(minimumLength, 16))];
    }

    /// <summary>The shared ArrayPool.</summary>
    public static void Return<T>(object _, T[] array, bool clearArray)
    {
        ArgumentNullException.ThrowIfNull(array);
        if (clearArray)
            ArrayOverrides.Clear(array);
    }

    /// <summary>The importer replaces this by a call of the constructor, if there is one.</summary>
    private static T Construct<T>() => (T)Activator.CreateInstance(typeof(T))!;
}
