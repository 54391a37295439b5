using System.Numerics;

namespace Kiln.Algorithms;

/// <summary>Numbered terms that a kernel adds up.</summary>
internal interface ITerms<T>
{
    T AddTo(T sum, int index);
}

/// <summary>
/// Sums rows of any lengths with an even load: long rows are cut into pieces, whose sums are rows in their turn.
/// </summary>
internal sealed class RowSums : IDisposable
{
    private const int LongestCpuPiece = 16 * 1024, MostTermsPerLane = 32, GroupSize = 128;

    private readonly DeviceArray<int> pieceStarts;

    /// <summary>How many items share a piece.</summary>
    private readonly int lanes = 1;

    /// <summary>Null if each row is one piece.</summary>
    private readonly RowSums? ofPieces;

    public RowSums(Device device, ReadOnlySpan<int> rowStarts)
    {
        int rows = rowStarts.Length - 1, longest = LongestCpuPiece;
        if (!device.HasFewThreads())
        {
            int meanLength = rowStarts[^1] / Math.Max(rows, 1);
            lanes = Math.Min(1 << BitOperations.Log2((uint)meanLength / 2), device.Capabilities.SubgroupSize);
            longest = lanes * MostTermsPerLane;
        }

        List<int> pieces = new(rowStarts.Length);
        int[] firstPieces = new int[rowStarts.Length];
        for (int row = 0; row < rows; row++)
        {
            pieces.Add(rowStarts[row]);
            while (rowStarts[row + 1] - pieces[^1] > longest)
                pieces.Add(pieces[^1] + longest);
            firstPieces[row + 1] = pieces.Count;
        }
        pieceStarts = device.Upload<int>([.. pieces, rowStarts[^1]]);
        ofPieces = pieces.Count > rows ? new RowSums(device, firstPieces) : null;
    }

    public void Add<T, TTerms>(TTerms terms, DeviceArray<T> sums)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
        where TTerms : struct, ITerms<T>
    {
        if (ofPieces == null)
        {
            AddPieces(terms, pieceStarts, lanes, sums);
            return;
        }
        using DeviceArray<T> partials = pieceStarts.Device.Allocate<T>(pieceStarts.Length - 1);
        AddPieces(terms, pieceStarts, lanes, partials);
        ofPieces.Add(new Elements<T>(partials), sums);
    }

    public void Dispose()
    {
        pieceStarts.Dispose();
        ofPieces?.Dispose();
    }

    private static void AddPieces<T, TTerms>(TTerms terms, DeviceArray<int> starts, int lanes, DeviceArray<T> sums)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
        where TTerms : struct, ITerms<T>
    {
        Device device = Arithmetic<T>.For(starts.Device, vectorWidth: 1);
        int count = sums.Length, laneBits = BitOperations.Log2((uint)lanes);
        if (lanes == 1)
        {
            device.For(count, piece => sums[piece] = Sum<T, TTerms>(terms, starts[piece], starts[piece + 1], 0, 1));
            return;
        }
        device.Launch(Tuning.DivideUp(count, GroupSize / lanes), GroupSize, g =>
        {
            int piece = g.Index * (GroupSize >> laneBits) + (g.LocalIndex >> laneBits);
            int lane = g.LocalIndex & (lanes - 1);
            T sum = piece < count
                ? Sum<T, TTerms>(terms, starts[piece], starts[piece + 1], lane, lanes)
                : T.AdditiveIdentity;
            for (int distance = 1; distance < lanes; distance *= 2)
                sum += g.Subgroup.ShuffleXor(sum, distance);
            if (piece < count && lane == 0)
                sums[piece] = sum;
        });
    }

    private static T Sum<T, TTerms>(TTerms terms, int start, int end, int lane, int lanes)
        where T : IAdditiveIdentity<T, T>
        where TTerms : struct, ITerms<T>
    {
        T sum = T.AdditiveIdentity;
        for (int index = start + lane; index < end; index += lanes)
            sum = terms.AddTo(sum, index);
        return sum;
    }

    private readonly struct Elements<T>(DeviceArray<T> elements) : ITerms<T>
        where T : unmanaged, IAdditionOperators<T, T, T>
    {
        public T AddTo(T sum, int index) => sum + elements[index];
    }
}
