using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Heap;

namespace Kiln.Diagnostics;

/// <summary>The first place in which two snapshots differ.</summary>
/// <param name="Variable">The variable.</param>
/// <param name="Index">Its element, or 0.</param>
/// <param name="Leaf">The part of that.</param>
/// <param name="Further">The path from there into objects that the runs made.</param>
/// <param name="Expected">The first snapshot's value.</param>
/// <param name="Actual">The second one's.</param>
internal sealed record Difference(
    Variable Variable, long Index, Leaf Leaf, string Further, object? Expected, object? Actual)
{
    public ref byte In(Snapshot snapshot) =>
        ref Unsafe.Add(ref snapshot[Variable], (nint)(Index * ValueShape.Of(Variable.Type).Bytes));
}

/// <summary>Compares bits, except that all NaNs are alike, and objects that the runs made by what they hold.</summary>
internal sealed class Comparison(Footprint footprint, Snapshot expected, Snapshot actual)
{
    private const int MostBytesAtOnce = 1 << 30, LongestPath = 200;

    /// <summary>
    /// The objects that the first run made, each with the second one's that it has been matched with.
    /// </summary>
    private readonly Dictionary<object, object> matched = new(ReferenceEqualityComparer.Instance);
    private readonly Queue<(object Expected, object Actual, string Path)> pending = [];
    private bool mayBeFloatBits;

    /// <summary>
    /// Passes over the variables that have any of the <paramref name="excused"/> latitude, and over the differences
    /// that <paramref name="counts"/> rejects.
    /// </summary>
    public Difference? First(Latitude excused, Predicate<Difference>? counts = null)
    {
        foreach (Variable variable in footprint.Variables)
        {
            if ((variable.Latitude & excused) != 0)
                continue;
            mayBeFloatBits = variable.Latitude.HasFlag(Latitude.FloatBits);
            ValueShape shape = ValueShape.Of(variable.Type);
            Leaf[] leaves = Leaf.In(variable.Type);
            ref byte first = ref expected[variable], second = ref actual[variable];
            for (long index = 0;
                (index = SkipEqual(ref first, ref second, shape, index, variable.Count)) < variable.Count; index++)
            {
                var start = (nint)(index * shape.Bytes);
                foreach (Leaf leaf in leaves)
                {
                    if (Compare(leaf, ref Unsafe.Add(ref first, start), ref Unsafe.Add(ref second, start))
                        is var (path, one, other) &&
                        new Difference(variable, index, leaf, path, one, other) is var found &&
                        (counts?.Invoke(found) ?? true))
                        return found;
                }
            }
        }
        return null;
    }

    /// <summary>Whether the two agree where another pair differs.</summary>
    public bool AgreeAt(Difference place) => Compare(place.Leaf, ref place.In(expected), ref place.In(actual)) == null;

    /// <summary>The first element from <paramref name="index"/> on that may differ.</summary>
    private static long SkipEqual(ref byte first, ref byte second, ValueShape shape, long index, long count)
    {
        if (shape.References.Length > 0)
            return index;
        long at = index * shape.Bytes, end = count * shape.Bytes;
        for (int length = 0, equal = 0; equal == length && at < end; at += equal)
        {
            length = (int)Math.Min(end - at, MostBytesAtOnce);
            equal = MemoryMarshal.CreateReadOnlySpan(ref Unsafe.Add(ref first, (nint)at), length)
                .CommonPrefixLength(MemoryMarshal.CreateReadOnlySpan(ref Unsafe.Add(ref second, (nint)at), length));
        }
        return at / shape.Bytes;
    }

    private (string, object?, object?)? Compare(Leaf leaf, ref byte first, ref byte second)
    {
        (string, object?, object?)? found = CompareShallow(leaf, ref first, ref second, "");
        while (found == null && pending.TryDequeue(out (object Expected, object Actual, string Path) made))
            found = CompareMade(made.Expected, made.Actual, made.Path.Length > LongestPath ? "…" : made.Path);
        pending.Clear();
        return found;
    }

    private (string, object?, object?)? CompareShallow(Leaf leaf, ref byte first, ref byte second, string path)
    {
        bool isSame = leaf.IsReference
            ? MayBeSame(leaf.Read(ref first), leaf.Read(ref second), path)
            : leaf.Bytes(ref first).SequenceEqual(leaf.Bytes(ref second)) ||
                (leaf.IsNaN(ref first, mayBeFloatBits) && leaf.IsNaN(ref second, mayBeFloatBits));
        return isSame ? null : (path, leaf.Read(ref first), leaf.Read(ref second));
    }

    /// <summary>Leaves the insides of two new objects for later.</summary>
    private bool MayBeSame(object? first, object? second, string path)
    {
        if (first == second)
            return true;
        if (first == null || first.GetType() != second?.GetType())
            return false;
        if (first is string)
            return first.Equals(second);
        if ((expected.OriginalOf(first), actual.OriginalOf(second)) is var (one, other) && (one ?? other) != null)
            return ReferenceEquals(one, other);
        if (first is Array array && array.LongLength != ((Array)second).LongLength)
            return false;
        // The CLR makes a delegate once where a kernel makes it each time, and the host builds exceptions anew.
        if (first is Delegate or Exception)
            return (first as Delegate)?.Method == (second as Delegate)?.Method;
        if (!matched.TryGetValue(first, out object? partner) || partner != second)
        {
            matched[first] = second;
            pending.Enqueue((first, second, path));
        }
        return true;
    }

    private (string, object?, object?)? CompareMade(object first, object second, string path)
    {
        ref byte one = ref Snapshot.DataOf(first), other = ref Snapshot.DataOf(second);
        if (first is Array array && array.GetType().GetElementType() is { } element &&
            ValueShape.Of(element) is var shape)
        {
            for (long index = 0;
                (index = SkipEqual(ref one, ref other, shape, index, array.LongLength)) < array.LongLength; index++)
            {
                if (CompareValues(element, ref one, ref other, (nint)(index * shape.Bytes),
                    path + Names.Index(array, index)) is { } found)
                    return found;
            }
        }
        foreach ((FieldInfo field, int offset) in footprint.FieldsOf(first.GetType()))
        {
            if (CompareValues(field.FieldType, ref one, ref other, offset,
                path + Names.Member("_", field)[1..]) is { } found)
                return found;
        }
        return null;
    }

    private (string, object?, object?)? CompareValues(
        Type type, ref byte first, ref byte second, nint offset, string path)
    {
        foreach (Leaf leaf in Leaf.In(type))
        {
            if (CompareShallow(leaf, ref Unsafe.Add(ref first, offset), ref Unsafe.Add(ref second, offset),
                path + leaf.Path) is { } found)
                return found;
        }
        return null;
    }
}
