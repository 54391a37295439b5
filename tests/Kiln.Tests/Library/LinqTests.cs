namespace Kiln.Tests.Library;

public class LinqTests
{
    private static readonly double[] Returns = Doubles(Few + 8, 1, -1, 1);
    private static readonly int[] Digits = Ints(10, 2, 0, 10);

    private sealed record Trade(int Desk, double Size);

    private static readonly List<Trade> Trades = [.. Digits.Select((digit, k) => new Trade(digit % 3, Returns[k]))];

    [Theory, EachDevice]
    public void AWindowIsFilteredMappedAndSummed(Device device) =>
        device.MapsLikeClr(i => Returns.Skip(i).Take(8).Where(r => r < 0.02 * i).Select(r => r * r).Sum());

    [Theory, EachDevice]
    public void ArraysAreReduced(Device device) => device.MapsLikeClr(i =>
        (Digits.Sum() + i, Digits.Max(), Digits.Average(), Digits.Min(d => d ^ i),
            Digits.Aggregate(i, (a, d) => a * 3 + d)));

    [Theory, EachDevice]
    public void PredicatesStopEarly(Device device) => device.MapsLikeClr(i => (Digits.Any(d => d == i),
        Digits.All(d => d < i), Digits.Count(d => d > i % 9), Digits.FirstOrDefault(d => d > i, -1), Digits.Last()));

    [Theory, EachDevice]
    public void RangesAreGeneratedAndCollected(Device device) => device.MapsLikeClr(i =>
        (Enumerable.Range(1, i % 7).Select(k => k * i).ToArray(),
            Enumerable.Range(i, 9).Where(k => k % 3 == 0).ToList()[1]));

    [Theory, EachDevice]
    public void SequencesAreZippedAndJoinedEndToEnd(Device device) => device.MapsLikeClr(i =>
        Digits.Zip(Returns.Skip(i), (digit, r) => digit * r).Concat(Enumerable.Repeat(0.5, i % 3)).Append(i).Sum());

    [Theory, EachDevice]
    public void ListsOfObjectsAreQueried(Device device) => device.MapsLikeClr(i =>
        (Trades.Where(trade => trade.Desk == i % 3).Sum(trade => trade.Size),
            Trades.MaxBy(t => t.Size * (i - 9))!.Desk));

    [Theory, EachDevice]
    public void SequencesAreOrdered(Device device) => device.MapsLikeClr(i =>
        Digits.OrderBy(d => (d + i) % 4).ThenByDescending(d => d).Take(3).Aggregate((a, d) => a * 10 + d));

    [Theory, EachDevice]
    public void SequencesAreGroupedAndMadeDistinct(Device device) => device.MapsLikeClr(i =>
        (Digits.GroupBy(d => (d + i) % 3).Max(group => group.Count() * 10 + group.Key),
            Digits.Take(i).Distinct().Count()));

    [Theory, EachDevice]
    public void QuerySyntaxNests(Device device) => device.MapsLikeClr(i =>
        (from a in Enumerable.Range(1, 4)
         from b in Enumerable.Range(a, 3)
         let product = a * b
         where product <= i
         select product).Sum());

    [Theory, EachDevice]
    public void ACapturedQueryIsEnumeratedByEveryItem(Device device)
    {
        IEnumerable<int> query = Digits.Where(d => d % 2 == 0).Select(d => d * d), iterator = Collatz(6);
        device.MapsLikeClr(i => (query.Aggregate(i, (a, d) => a * 3 + d), iterator.Count(x => x > i)));
    }

    private static IEnumerable<int> Collatz(int x)
    {
        for (; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1)
            yield return x;
    }

    [Theory, EachDevice]
    public void IteratorsAreResumedAndChained(Device device) =>
        device.MapsLikeClr(i => Collatz(i).TakeWhile(x => x < 60).Select((x, step) => x * step).Sum());

    [Theory, EachDevice]
    public void AnAbandonedIteratorRunsItsFinally(Device device) => device.MapsLikeClr(i =>
    {
        int log = 0;
        IEnumerable<int> Guarded()
        {
            try
            {
                yield return 1;
                yield return 2;
                log += 100;
            }
            finally { log += 1000; }
        }

        foreach (int step in Guarded())
        {
            log += step;
            if (step == i % 3) break;
        }
        return log;
    });

    private static IEnumerable<int> InOrder(int node, int size)
    {
        if (node > size) yield break;
        foreach (int left in InOrder(2 * node, size)) yield return left;
        yield return node;
        foreach (int right in InOrder(2 * node + 1, size)) yield return right;
    }

    [Theory, EachDevice]
    public void AnIteratorMayBeRecursive(Device device)
    {
        void Run() => device.MapsLikeClr(i => InOrder(1, i % 8).Aggregate(0, (digits, node) => digits * 10 + node));
        if (device.Id.Split(':')[0] is "vulkan" or "opencl")
            Assert.Matches(@"LinqTests\.cs:\d+: .*may merge", Assert.Throws<KernelCompileException>(Run).Message);
        else
            Run();
    }

    [Theory, EachDevice]
    public void AnEmptySequenceHasNoMaximum(Device device) =>
        device.ThrowsLikeClr<InvalidOperationException>(run => run.For(Few, i => Digits.Where(d => d > i).Max()));

    [Theory, EachDevice]
    public void ARefusalNamesTheUsersLineInsideAQuery(Device device) => device.Refuses(Source.Here(below: 1), i =>
        _ = Digits.Select(d => Console.Read() + d)
            .Sum());
}
