namespace Kiln.Tests.Language;

public class AtomicTests
{
    private const int Many = 1009;

    [Theory, EachDevice]
    public void IncrementsOfTheSameBinAreAllCounted(Device device) => device.MatchesClr(run =>
    {
        int[] keys = Ints(Many, 1, 0, 10), up = new int[10];
        long[] down = new long[10];
        run.For(Many, i =>
        {
            Interlocked.Increment(ref up[keys[i]]);
            if (i % 3 == 0)
                Interlocked.Decrement(ref down[keys[i]]);
        });
        return (up, down);
    });

    [Theory, EachDevice]
    public void CapturedVariablesAreUpdatedInPlace(Device device) => device.MatchesClr(run =>
    {
        (long total, uint count, int any, ulong all) = (5, 0, 0, ulong.MaxValue);
        run.For(Many, i =>
        {
            Interlocked.Add(ref total, (long)i << 24);
            Interlocked.Add(ref count, 3);
            Interlocked.Or(ref any, 1 << i % 20);
            Interlocked.And(ref all, ~(1UL << i % 50));
        });
        return (total, count, any, all);
    });

    private static long s_hits;

    private sealed class Tally
    {
        public (int Even, int Odd) Counts;
    }

    [Theory, EachDevice]
    public void StaticsAndFieldsAreUpdatedInPlace(Device device) => device.MatchesClr(run =>
    {
        s_hits = 7;
        var tally = new Tally();
        run.For(Many, i =>
        {
            Interlocked.Increment(ref s_hits);
            Interlocked.Increment(ref i % 2 == 0 ? ref tally.Counts.Even : ref tally.Counts.Odd);
        });
        return (s_hits, tally.Counts);
    });

    [Theory, EachDevice]
    public void EachItemDrawsADifferentTicket(Device device) => device.MatchesClr(run =>
    {
        var kept = new int[Many];
        int count = 0;
        run.For(Many, i =>
        {
            if (i % 3 != 0)
                kept[Interlocked.Increment(ref count) - 1] = i;
        });
        return (count, kept.Order().ToArray());
    });

    [Theory, EachDevice]
    public void ExchangesFormOneChain(Device device) => device.MatchesClr(run =>
    {
        var previous = new long[Many];
        long head = -1;
        run.For(Many, i => previous[i] = Interlocked.Exchange(ref head, i));
        return previous.Append(head).Order().ToArray();
    });

    [Theory, EachDevice]
    public void ExactlyOneItemWinsACompareExchange(Device device) => device.MatchesClr(run =>
    {
        int[] owners = new int[7], wins = new int[Many];
        run.For(Many, i => wins[i] = Interlocked.CompareExchange(ref owners[i % 7], i + 1, 0) == 0 ? 1 : 0);
        return (wins.Sum(), owners.All(owner => wins[owner - 1] == 1));
    });

    [Theory, EachDevice]
    public void RetryLoopsMakeProgressInLockstep(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 2);
        (int highest, double sum) = (int.MinValue, 0);
        run.For(N, i =>
        {
            int seen = Volatile.Read(ref highest);
            while (a[i] > seen)
                seen = Interlocked.CompareExchange(ref highest, a[i], seen);

            double before;
            do
                before = Volatile.Read(ref sum);
            while (Interlocked.CompareExchange(ref sum, before + i, before) != before);
        });
        return (highest, sum);
    });

    [Theory, EachDevice]
    public void OperationsReturnTheOldOrTheNewValue(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 3);
        float[] x = Floats(N, 4, -1, 1);
        long[] wide = Make(N, i => (long)i << 33);
        var o = new (int, int, int, int, float, float, long)[N];
        run.For(N, i => o[i] = (Interlocked.Add(ref a[i], i), Interlocked.Or(ref a[i], 5),
            Interlocked.And(ref a[i], ~i), Interlocked.Decrement(ref a[i]), Interlocked.Exchange(ref x[i], i % 2),
            Interlocked.CompareExchange(ref x[i], 9, 1), Interlocked.Read(ref wide[i])));
        return (a, x, o);
    });

    [Theory, EachDevice]
    public void NarrowExchangesLeaveTheirNeighboursAlone(Device device) => device.MatchesClr(run =>
    {
        byte[] bytes = Bytes(N, 5);
        short[] shorts = Make(N, i => (short)(i % 3 - 1));
        var o = new (byte, short)[N];
        run.For(N, i =>
            o[i] = (Interlocked.Exchange(ref bytes[i], (byte)i), Interlocked.CompareExchange(ref shorts[i], 300, -1)));
        return (bytes, shorts, o);
    });

    [Theory, EachDevice]
    public void ALocalMayBeUpdatedAtomically(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i =>
        {
            Span<int> counts = stackalloc int[3];
            Interlocked.Add(ref counts[i % 3], i);
            o[i] = Interlocked.Exchange(ref counts[1], 4) + counts[1];
        });
        return o;
    });

    private sealed class Signal
    {
        public volatile int Level = 3;
        public volatile bool Raised;
    }

    [Theory, EachDevice]
    public void VolatileAccessesAndBarriersRun(Device device) => device.MatchesClr(run =>
    {
        var signal = new Signal();
        var (o, done) = (new double[N], new bool[N]);
        run.For(N, i =>
        {
            Volatile.Write(ref o[i], signal.Level * i);
            Interlocked.MemoryBarrier();
            Volatile.Write(ref done[i], true);
            if (i == 100)
                signal.Raised = true;
        });
        return (o, done, signal.Raised);
    });
}
