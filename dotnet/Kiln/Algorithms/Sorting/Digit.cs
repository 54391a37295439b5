namespace Kiln.Algorithms;

/// <summary>Some adjacent bits of a key's distance from the least key.</summary>
internal readonly struct Digit<TKey>(ulong least, int shift, int bits) where TKey : unmanaged
{
    /// <summary>How many values the digit has.</summary>
    public int Count => 1 << bits;

    public Digit<TKey> Next => new(least, shift + bits, bits);

    public int Of(TKey key) => RadixKey<TKey>.Digit(key, least, shift, Count - 1);
}

/// <summary>The least and the greatest of some keys, as <see cref="RadixKey{T}"/> maps them.</summary>
internal struct KeyRange<TKey>() where TKey : unmanaged
{
    public ulong Least { get; private set; } = ulong.MaxValue;

    public ulong Most { get; private set; }

    public void Include(TKey key)
    {
        ulong bits = RadixKey<TKey>.Of(key);
        (Least, Most) = (Math.Min(Least, bits), Math.Max(Most, bits));
    }
}
