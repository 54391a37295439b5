namespace Kiln.Algorithms;

/// <summary>
/// Places a tile's rows behind those of the tiles before it, without waiting for those to finish. Each tile shows its
/// own count for a digit, and later where its rows end. A tile adds up counts, going back, until it meets such an end.
/// </summary>
/// <remarks>A word is its own whole message, so PTX leaves out the fences of Volatile and Interlocked.</remarks>
/// <param name="board">A row of words for each tile, which are zero until it shows something.</param>
/// <param name="row">Where this tile's row starts.</param>
/// <param name="width">The length of a row.</param>
/// <param name="isFirst">Whether there is no tile before this one.</param>
/// <param name="origin">For the first tile, where this item's digit starts.</param>
internal readonly struct SweepPlaces(DeviceArray<int> board, int row, int width, bool isFirst, int origin) : ITilePlaces
{
    public const int CountLimit = 1 << 30;
    private const int IsCount = CountLimit, IsEnd = int.MinValue;

    public static int TakeTicket(ref int next)
    {
        Ptx.Run("atom.relaxed.gpu.global.add.u32 %0, [%1], 1;", out int ticket, Ptx.Writes(ref next));
        return ticket;
    }

    public void Announce(int digit, int count) => Show(digit, isFirst ? IsEnd | (origin + count) : IsCount | count);

    public int Claim(int digit, int count, int start)
    {
        if (isFirst)
            return origin;
        int before = 0, word;
        int earlier = row - width + digit;
        do
        {
            Ptx.Run("ld.relaxed.gpu.global.u32 %0, [%1];", out word, Ptx.Writes(ref board[earlier]));
            before += word & (CountLimit - 1);
            earlier -= word == 0 ? 0 : width;
        }
        while (word >= 0);
        Show(digit, IsEnd | (before + count));
        return before;
    }

    private void Show(int digit, int word) =>
        Ptx.Run("st.relaxed.gpu.global.u32 [%0], %1;", (Ptx.Writes(ref board[row + digit]), word));
}
