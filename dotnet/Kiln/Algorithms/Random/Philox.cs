using System.Runtime.CompilerServices;
using Kiln.Algorithms;

namespace Kiln;

/// <summary>
/// The counter-based generator Philox 4x32-10. It gives the same bits on the host and on every device, and costs
/// nothing to make, so each item makes its own: <c>var random = new Philox(seed, i);</c>
/// </summary>
/// <remarks>
/// Word <c>n</c> of a stream is word <c>n % 4</c> of the <see cref="Block"/> whose counter is <c>n / 4</c> in its low
/// half and the stream's number in its high half. A copy of the struct repeats its numbers. It is not for cryptography.
/// </remarks>
/// <param name="seed">The key.</param>
/// <param name="stream">Chooses one of 2^64 independent streams of that seed.</param>
/// <param name="position">How many 32-bit words to skip, which takes no time.</param>
public struct Philox(long seed, long stream = 0, long position = 0)
{
    private const uint Multiplier0 = 0xD2511F53, Multiplier1 = 0xCD9E8D57, KeyStep0 = 0x9E3779B9, KeyStep1 = 0xBB67AE85;

    private ulong nextBlock = (ulong)position / 4;
    private int skipped = (int)position & 3, unread;
    private (uint X, uint Y, uint Z, uint W) words;
    private bool hasSingleNormal, hasDoubleNormal;
    private float singleNormal;
    private double doubleNormal;

    /// <summary>The function itself: four random words for each counter and key.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static (uint X, uint Y, uint Z, uint W) Block((uint X, uint Y, uint Z, uint W) counter, (uint X, uint Y) key)
    {
        (uint x, uint y, uint z, uint w) = counter;
        for (uint round = 0; round < 10; round++)
        {
            ulong first = (ulong)Multiplier0 * x, second = (ulong)Multiplier1 * z;
            (x, y) = ((uint)(second >> 32) ^ y ^ (key.X + round * KeyStep0), (uint)second);
            (z, w) = ((uint)(first >> 32) ^ w ^ (key.Y + round * KeyStep1), (uint)first);
        }
        return (x, y, z, w);
    }

    /// <summary>The next word.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public uint NextUInt32()
    {
        if (unread == 0)
            Refill();
        return TakeWord();
    }

    /// <summary>The next two words, the low one first.</summary>
    public ulong NextUInt64() => NextUInt32() | (ulong)NextUInt32() << 32;

    /// <summary>An integer from zero to below <paramref name="maxValue"/>, without bias.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The limit is negative.</exception>
    public int Next(int maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(maxValue);
        return (int)Below((uint)maxValue);
    }

    /// <summary>
    /// An integer from <paramref name="minValue"/> to below <paramref name="maxValue"/>, without bias.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The limits are in the wrong order.</exception>
    public int Next(int minValue, int maxValue)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(minValue, maxValue);
        return minValue + (int)Below((uint)(maxValue - minValue));
    }

    /// <summary>A multiple of 2^-24 from zero to below one, from one word.</summary>
    public float NextSingle() => (int)(NextUInt32() >> 8) * (1f / (1 << 24));

    /// <summary>A multiple of 2^-53 from zero to below one, from two words.</summary>
    public double NextDouble() => (long)(NextUInt64() >> 11) * (1.0 / (1L << 53));

    /// <summary>A standard normal number. Two words give two, and the next call returns the second.</summary>
    public float NextNormalSingle()
    {
        float result = singleNormal;
        if (!hasSingleNormal)
            (result, singleNormal) = NormalPair.Of(NextUInt32(), NextUInt32());
        hasSingleNormal = !hasSingleNormal;
        return result;
    }

    /// <summary>A standard normal number. Four words give two, and the next call returns the second.</summary>
    public double NextNormalDouble()
    {
        double result = doubleNormal;
        if (!hasDoubleNormal)
            (result, doubleNormal) = NormalPair.Of(NextUInt64(), NextUInt64());
        hasDoubleNormal = !hasDoubleNormal;
        return result;
    }

    /// <summary>Multiplies and keeps the high half, and rejects the few words that would favour some results.</summary>
    private uint Below(uint limit)
    {
        ulong product;
        do
            product = (ulong)NextUInt32() * limit;
        while ((uint)product < limit && (uint)product < (0 - limit) % limit);
        return (uint)(product >> 32);
    }

    private void Refill()
    {
        words = Block(((uint)nextBlock, (uint)(nextBlock >> 32), (uint)stream, (uint)(stream >> 32)),
            ((uint)seed, (uint)(seed >> 32)));
        nextBlock++;
        for (unread = 4; skipped > 0; skipped--)
            TakeWord();
    }

    // The words move, because indexing them would put the struct in memory.
    private uint TakeWord()
    {
        uint word = words.X;
        words = (words.Y, words.Z, words.W, 0);
        unread--;
        return word;
    }
}
