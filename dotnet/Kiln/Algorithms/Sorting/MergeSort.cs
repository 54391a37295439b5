namespace Kiln.Algorithms;

/// <summary>
/// A stable sort by comparisons. Each pass merges pairs of runs, and is cut into pieces of equal length whose bounds
/// in both runs are found by bisection.
/// </summary>
/// <remarks>
/// The passes work on copies, and the table changes only once the result has proved to be in order. Neighbouring
/// pieces share their bound, so no comparer can make a pass drop or repeat a row.
/// </remarks>
internal static class MergeSort<TKey, TValue, TOrder>
    where TKey : unmanaged
    where TValue : unmanaged
    where TOrder : struct, IOrder<TKey>
{
    private const int FirstRun = 4, CpuPiece = 4096, GpuPiece = 8;

    public static void Sort(Table<TKey, TValue> table, TOrder order)
    {
        // The user's options stay, since the user's code runs.
        Device device = table.Device.With(table.Device.Options with { VectorWidth = 1 });
        int length = table.Length, longestPiece = device.HasFewThreads() ? CpuPiece : GpuPiece;
        using Table<TKey, TValue> first = table.NewSpare(), second = table.NewSpare();
        using DeviceArray<int> cuts = device.Allocate<int>(Tuning.DivideUp(length, longestPiece));

        SortFirstRuns(device, table, first, order);
        (Table<TKey, TValue> from, Table<TKey, TValue> to) = (first, second);
        for (long run = FirstRun; run < length; run *= 2, (from, to) = (to, from))
        {
            var pass = new Pass(length, (int)run, (int)Math.Min(2 * run, longestPiece));
            if (pass.Piece <= run)
                FindCuts(device, from, cuts, pass, order);
            MergePieces(device, from, to, cuts, pass, order);
        }
        CheckOrder(device, from.Keys, order);
        from.CopyTo(table);
    }

    private static void SortFirstRuns(Device device, Table<TKey, TValue> from, Table<TKey, TValue> to, TOrder order) =>
        device.For(Tuning.DivideUp(from.Length, FirstRun), run =>
        {
            int start = run * FirstRun, end = start + Math.Min(FirstRun, from.Length - start);
            from.Rows(start, end).InsertInto(to.Rows(start, end), order);
        });

    /// <summary>Finds how many rows of its left run come before each piece.</summary>
    private static void FindCuts(
        Device device, Table<TKey, TValue> from, DeviceArray<int> cuts, Pass pass, TOrder order) =>
        device.For(pass.Pieces, piece =>
        {
            (int left, int right, int end) = pass.RunsOf(piece);
            int before = piece * pass.Piece - left;
            int low = Math.Max(before - (end - right), 0), high = Math.Min(before, right - left);
            while (low < high)
            {
                int middle = low + (high - low) / 2;
                if (order.Precedes(from.Keys[right + (before - 1 - middle)], from.Keys[left + middle]))
                    high = middle;
                else
                    low = middle + 1;
            }
            cuts[piece] = low;
        });

    private static void MergePieces(
        Device device, Table<TKey, TValue> from, Table<TKey, TValue> to, DeviceArray<int> cuts, Pass pass,
        TOrder order) =>
        device.For(pass.Pieces, piece =>
        {
            (int left, int right, int end) = pass.RunsOf(piece);
            int start = piece * pass.Piece, stop = start + Math.Min(pass.Piece, end - start);
            int firstCut = start == left ? 0 : cuts[piece], lastCut = stop == end ? right - left : cuts[piece + 1];
            if ((uint)(lastCut - firstCut) > (uint)(stop - start))
                throw Inconsistent();
            Merge(from.Rows(0, from.Length), left + firstCut, left + lastCut,
                right + (start - left - firstCut), right + (stop - left - lastCut), to.Rows(start, stop), order);
        });

    private static void Merge(
        Rows<TKey, TValue> from, int left, int leftEnd, int right, int rightEnd, Rows<TKey, TValue> to, TOrder order)
    {
        int front = 0, back = to.Length;
        // Each step waits for the one before, so a CPU is twice as fast from both ends. These cannot meet.
        for (int steps; !Target.IsGpu && (steps = Math.Min(leftEnd - left, rightEnd - right) / 2) > 0;)
        {
            for (; steps > 0; steps--)
            {
                int first = order.Precedes(from.Keys[right], from.Keys[left]) ? 1 : 0;
                int last = order.Precedes(from.Keys[rightEnd - 1], from.Keys[leftEnd - 1]) ? 1 : 0;
                Move(from, first == 1 ? right : left, to, front++);
                Move(from, (last == 1 ? leftEnd : rightEnd) - 1, to, --back);
                (left, right) = (left + 1 - first, right + first);
                (leftEnd, rightEnd) = (leftEnd - last, rightEnd - 1 + last);
            }
        }
        for (; front < back; front++)
        {
            bool takesRight =
                right < rightEnd && (left == leftEnd || order.Precedes(from.Keys[right], from.Keys[left]));
            Move(from, takesRight ? right++ : left++, to, front);
        }
    }

    private static void Move(Rows<TKey, TValue> from, int source, Rows<TKey, TValue> to, int destination) =>
        to.Set(destination, from.Keys[source], from.ValueAt(source));

    private static void CheckOrder(Device device, DeviceArray<TKey> keys, TOrder order) =>
        device.For(keys.Length - 1, i =>
        {
            if (order.Precedes(keys[i + 1], keys[i]))
                throw Inconsistent();
        });

    private static ArgumentException Inconsistent() => new(
        "The comparer is inconsistent: it must give zero for equal keys, and must not put keys in a cycle. " +
        "The elements are as they were.");

    /// <summary>One doubling of the runs. Both lengths are powers of two, and a piece is at most two runs.</summary>
    private readonly record struct Pass(int Length, int Run, int Piece)
    {
        public int Pieces => Tuning.DivideUp(Length, Piece);

        /// <summary>Where the two runs that a piece draws on start, and where the second ends.</summary>
        public (int Left, int Right, int End) RunsOf(int piece)
        {
            int left = (piece * Piece) & -(2 * Run), right = left + Math.Min(Run, Length - left);
            return (left, right, right + Math.Min(Run, Length - right));
        }
    }
}
