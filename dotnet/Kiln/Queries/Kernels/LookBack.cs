using System.Runtime.CompilerServices;

namespace Kiln.Queries;

/// <summary>Lets a tile learn the total of all tiles before it, within one launch.</summary>
/// <remarks>
/// Totals are published in a tree with 32 branches to a node: one for each tile, one for each 32 tiles, and so on. The
/// last tile under a node publishes it. A tile reads at most 31 totals on each level, so no tile waits for a chain of
/// others, and floats are added in the same order in every run. Each word holds 32 bits of a total and the number of
/// the launch, which shows that it has been written.
/// </remarks>
internal readonly struct LookBack<T>(Elements<ulong> words, int tiles, uint launch) where T : unmanaged
{
    private const int Bits = 5, Last = (1 << Bits) - 1;

    private static int Words => (Unsafe.SizeOf<T>() + sizeof(uint) - 1) / sizeof(uint);

    public static long WordsFor(long tiles) => (tiles + tiles / Last) * Words;

    /// <summary>
    /// A warp publishes its tile's total, and gets that of the earlier ones; both are lane 0's. Unless it
    /// <paramref name="needsResult"/>, it waits only for what others need of it.
    /// </summary>
    public Maybe<T> Exchange<TOperation>(int tile, T own, TOperation operation, bool needsResult)
        where TOperation : struct, IOperation<T>
    {
        int lane = Lanes<Warp>.Index;
        if (lane == 0)
            Publish(tile, own);

        Maybe<T> before = default;
        bool isLastOfNode = true;
        for (int node = tile, start = 0, width = tiles; node > 0; node >>= Bits, width >>= Bits)
        {
            int earlier = node & Last;
            isLastOfNode &= earlier == Last;
            if (!needsResult && !isLastOfNode)
                break;
            if (earlier > 0)
            {
                T theirs = Lanes<Warp>.Reduce(
                    lane < earlier ? Await(start + node - earlier + lane) : default, operation, earlier);
                before = new(lane == 0 && before.HasValue ? operation.Combine(theirs, before.Value) : theirs);
            }
            start += width;
            if (isLastOfNode && lane == 0)
                Publish(start + (node >> Bits), operation.Combine(before.Value, own));
        }
        return before;
    }

    private static ref uint WordOf(ref Four<T> padded, int word) =>
        ref Unsafe.Add(ref Unsafe.As<Four<T>, uint>(ref padded), word);

    private void Publish(long node, T total)
    {
        Four<T> padded = default;
        padded[0] = total;
        for (int word = 0; word < Words; word++)
            Relaxed.Write(ref words[node * Words + word], (ulong)launch << 32 | WordOf(ref padded, word));
    }

    private T Await(long node)
    {
        Four<T> padded = default;
        for (bool isWritten = false; !isWritten;)
        {
            isWritten = true;
            for (int word = 0; word < Words; word++)
            {
                ulong seen = Relaxed.Read(ref words[node * Words + word]);
                isWritten &= (uint)(seen >> 32) == launch;
                WordOf(ref padded, word) = (uint)seen;
            }
        }
        return padded[0];
    }
}

/// <summary>Atomic accesses that order no others, and so need no fence. The importer replaces them.</summary>
internal static class Relaxed
{
    public static ulong Read(ref ulong location) => Volatile.Read(ref location);

    public static void Write(ref ulong location, ulong value) => Volatile.Write(ref location, value);
}
