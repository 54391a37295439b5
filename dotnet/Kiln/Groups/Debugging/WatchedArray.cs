namespace Kiln.Groups;

/// <summary>A shared array of the Debug device, with who has used each element.</summary>
/// <remarks>The indexer gives out a reference, so a write shows only as a difference from an earlier copy.</remarks>
internal sealed class WatchedArray
{
    /// <summary>
    /// What a new array holds, so that reading it unwritten shows, and so that writing zero is a change.
    /// </summary>
    private const byte Garbage = 0x7b;

    private readonly int elementBytes;
    private readonly byte[] bytes, earlier;

    public WatchedArray(Type element, int elementBytes, int length)
    {
        (Element, this.elementBytes) = (element, elementBytes);
        Histories = new History[length];
        // A kernel may take pointers to shared memory.
        bytes = GC.AllocateArray<byte>(Math.Max(elementBytes * length, 1), pinned: true);
        Array.Fill(bytes, Garbage);
        earlier = [.. bytes];
    }

    /// <summary>An item's use of an element. It has no trace if it was through a span, or was one of many.</summary>
    public readonly record struct Use(DebugItem? Item, (int Group, int Subgroup) Passed, Trace? Trace, bool IsPlain)
    {
        /// <summary>Whether no barrier lies between this use and what the other item does now.</summary>
        public bool IsConcurrentWith(DebugItem other) =>
            Item != null && Item != other && Passed.Group == other.Passed.Group &&
            (Item.Subgroup != other.Subgroup || Passed.Subgroup == other.Passed.Subgroup);
    }

    /// <summary>
    /// The last change, plain uses by two items, and the running item's use, which may yet prove a write.
    /// </summary>
    public struct History
    {
        public Use Write, First, Second, Open;
    }

    public Type Element { get; }

    public int Length => Histories.Length;

    public History[] Histories { get; }

    /// <summary>Whether there is a span, through which any element may change.</summary>
    public bool IsExposed { get; private set; }

    public ref byte this[int index] => ref bytes[index * elementBytes];

    public ref byte Expose()
    {
        IsExposed = true;
        return ref bytes[0];
    }

    /// <summary>Whether the element has changed since the last call.</summary>
    public bool TakeChange(int index)
    {
        Span<byte> now = bytes.AsSpan(index * elementBytes, elementBytes);
        Span<byte> before = earlier.AsSpan(index * elementBytes, elementBytes);
        bool hasChanged = !now.SequenceEqual(before);
        now.CopyTo(before);
        return hasChanged;
    }

    /// <summary>The first element from <paramref name="index"/> on that has changed, or <see cref="Length"/>.</summary>
    public int FindChange(int index) =>
        Math.Min(Length, index + bytes.AsSpan(index * elementBytes)
            .CommonPrefixLength(earlier.AsSpan(index * elementBytes)) / elementBytes);
}
