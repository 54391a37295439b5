using System.Runtime.CompilerServices;

namespace Kiln.Heap;

/// <summary>Objects in the order of their adding, each with a number that is not zero, found by identity.</summary>
/// <remarks>
/// Hashing the address is several times quicker than an identity hash code, and keeps neighbours in the same cache
/// lines. A collection then makes the table miss objects, but never mistake them.
/// </remarks>
internal sealed class ObjectTable
{
    public const ulong Scatter = 0x9E3779B97F4A7C15;

    private const int FewestBuckets = 64;

    private Entry[] entries = new Entry[FewestBuckets / 2];
    private int[] buckets = new int[FewestBuckets];
    private int mask = FewestBuckets - 1;

    /// <summary>Whether look-ups are right only until the next collection. Set it while the table is empty.</summary>
    public bool HashesAddresses { get; set; }

    public int Count { get; private set; }

    public object this[int index] => entries[index].Instance;

    public int NumberAt(int index) => entries[index].Number;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int HashOf(object instance)
    {
        if (!HashesAddresses)
            return RuntimeHelpers.GetHashCode(instance);
        ulong address = Unsafe.As<object, ulong>(ref instance);
        return (int)((address >> 4) + (((address >> 13) * Scatter) >> 32));
    }

    /// <summary>The object's number, or zero.</summary>
    public int Find(object instance) => Count == 0 ? 0 : Find(instance, HashOf(instance));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Find(object instance, int hash)
    {
        for (int link = buckets[hash & mask]; link != 0;)
        {
            ref Entry entry = ref entries[link - 1];
            if (entry.Instance == instance)
                return entry.Number;
            link = entry.Next;
        }
        return 0;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Add(object instance, int hash, int number)
    {
        ref int first = ref buckets[hash & mask];
        entries[Count] = new Entry { Instance = instance, Number = number, Next = first };
        first = ++Count;
        if (Count > mask / 2)
            Grow();
    }

    /// <summary>The last index whose number is at most <paramref name="number"/>, if numbers rise from <paramref name="from"/> on.</summary>
    public int IndexCovering(int number, int from)
    {
        int step = 1;
        for (; from + step < Count && entries[from + step].Number <= number; step *= 2)
            from += step;
        for (step /= 2; step > 0; step /= 2)
        {
            if (from + step < Count && entries[from + step].Number <= number)
                from += step;
        }
        return from;
    }

    /// <summary>Lets go of the objects, and expects about as many again.</summary>
    public void Clear()
    {
        if (Count == 0)
            return;
        entries.AsSpan(0, Count).Clear();
        buckets.AsSpan(0, mask + 1).Clear();
        mask = Math.Min(mask, Math.Max(FewestBuckets, 4 << int.Log2(Count)) - 1);
        Count = 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private void Grow()
    {
        int size = 4 * (mask + 1);
        if (size > buckets.Length)
        {
            Array.Resize(ref entries, size / 2);
            buckets = new int[size];
        }
        else
        {
            buckets.AsSpan(0, mask + 1).Clear();
        }
        mask = size - 1;
        for (int i = 0; i < Count; i++)
        {
            ref int first = ref buckets[HashOf(entries[i].Instance) & mask];
            entries[i].Next = first;
            first = i + 1;
        }
    }

    private struct Entry
    {
        public object Instance;
        public int Number;

        /// <summary>One more than the index of the bucket's next entry.</summary>
        public int Next;
    }
}
