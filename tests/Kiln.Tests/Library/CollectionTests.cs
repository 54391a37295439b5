using System.Collections;
using System.Collections.Immutable;
using System.Runtime.InteropServices;

namespace Kiln.Tests.Library;

public class CollectionTests
{
    private static readonly int[] Keys = Ints(Few + 12, 1, 0, 15);

    private static ReadOnlySpan<int> Window(int i) => Keys.AsSpan(i, i % 12);

    [Theory, EachDevice]
    public void CapturedListsAreReadAndSearched(Device device)
    {
        List<(int Year, double Amount)> flows = [.. Make(6, year => (year, year * 1.5))];
        List<int> keys = [.. Keys];
        device.MapsLikeClr(i =>
        {
            double value = flows[i % flows.Count].Amount;
            foreach ((int year, double amount) in flows)
                value += amount / (1 + 0.01 * i * year);
            return (value, keys.IndexOf(i), keys.Contains(i), keys.FindIndex(key => key > i),
                CollectionsMarshal.AsSpan(keys)[i]);
        });
    }

    // Every item also increments the list's version, which is harmless.
    [Theory, EachDevice]
    public void ItemsSetTheirOwnElementsOfAList(Device device) => device.MatchesClr(run =>
    {
        List<double> values = [.. Doubles(Few, 2, 0, 1)];
        run.For(Few, i => values[i] *= i);
        return values.ToArray();
    });

    [Theory, EachDevice]
    public void AddingToASharedListIsRefusedAsARace(Device device)
    {
        List<int> shared = new(1000);
        device.Refuses(i => shared.Add(i));
        Assert.Empty(shared);
    }

    [Theory, EachDevice]
    public void AListChecksItsCountAndItsVersion(Device device)
    {
        List<int> roomy = new(100) { 1, 2, 3 };
        device.ThrowsLikeClr<ArgumentOutOfRangeException>(run => run.For(4, i => _ = roomy[i]));
        device.ThrowsLikeClr<InvalidOperationException>(run => run.For(4, i =>
        {
            List<int> own = [1, 2];
            foreach (int item in own)
                own.Remove(item == i ? item : -1);
        }));
    }

    [Theory, EachDevice]
    public void AListIsBuiltEditedAndSorted(Device device) => device.MapsLikeClr(i =>
    {
        List<int> list = [.. Window(i)];
        list.Insert(list.Count / 2, 99);
        list.RemoveAll(key => key % 5 == 0);
        list.AddRange(Keys[..2]);
        list.Sort();
        list.Reverse();
        list.RemoveAt(0);
        return list.ToArray();
    });

    private readonly record struct Cell(int Row, short Column);

    private sealed record Pair(string Base, int Tenor);

    [Theory, EachDevice]
    public void CapturedDictionariesTakeKeysOfValueTypes(Device device)
    {
        var byInt = Enumerable.Range(0, 20).ToDictionary(k => k * 3 - 9, k => k * 0.25);
        byInt.Remove(12);
        var byEnum = Enum.GetValues<DayOfWeek>().ToDictionary(day => day, day => $"{day}");
        var byTuple = Keys.Distinct().ToDictionary(k => (k, k * 0.5), k => -k);
        var byStruct = Keys.Distinct().ToDictionary(k => new Cell(k, 1), k => k);
        device.MapsLikeClr(i => (byInt.TryGetValue(i, out double value) ? value : -byInt.Count,
            byEnum[(DayOfWeek)(i % 7)].Length, byTuple.GetValueOrDefault((i, i * 0.5)),
            byStruct.ContainsKey(new(i, 1))));
    }

    [Theory, EachDevice]
    public void CapturedDictionariesTakeStringsAndRecordsAsKeys(Device device)
    {
        string[] codes = Make(Few, i => "USDEURJPYusdGBP".Substring(i % 5 * 3, 3));
        Dictionary<string, double> exact = new() { ["USD"] = 1, ["EUR"] = 1.08, ["JPY"] = 0.0067 };
        Dictionary<Pair, int> byRecord = new() { [new("EUR", 1)] = 5, [new("GBP", 0)] = 6 };
        device.MapsLikeClr(i => (exact.GetValueOrDefault(codes[i]), exact["EUR"]));
        device.MapsLikeClr(i => byRecord.GetValueOrDefault(new Pair(codes[i], i % 2)));
    }

    [Theory, EachDevice]
    public void ADictionaryMayIgnoreCase(Device device)
    {
        string[] codes = ["usd", "Eur", "GBP"];
        Dictionary<string, int> rates = new(StringComparer.OrdinalIgnoreCase) { ["USD"] = 1, ["EUR"] = 2 };
        device.MapsLikeClr(i => rates.GetValueOrDefault(codes[i % 3]));
    }

    private sealed class Token;

    // Their hash codes are those that the host gave them.
    [Theory, EachDevice]
    public void ObjectsAreKeysByIdentity(Device device)
    {
        Token[] tokens = Make(Few, _ => new Token());
        Dictionary<Token, int> ranks =
            tokens.Index().Where(entry => entry.Index % 3 > 0).ToDictionary(e => e.Item, e => e.Index);
        device.MapsLikeClr(i => ranks.GetValueOrDefault(tokens[i], -1));
    }

    [Theory, EachDevice]
    public void AMissingKeyIsNamed(Device device)
    {
        Dictionary<int, int> few = new() { [0] = 1, [1] = 2 };
        device.ThrowsLikeClr<KeyNotFoundException>(run => run.For(3, i => _ = few[i]));
    }

    [Theory, EachDevice]
    public void ADictionaryAndASetAreBuilt(Device device) => device.MapsLikeClr(i =>
    {
        Dictionary<int, int> counts = [];
        HashSet<long> seen = [];
        foreach (int key in Window(i))
            counts[key % 6] = counts.GetValueOrDefault(key % 6) + (seen.Add(key) ? 10 : 1);
        counts.Remove(3);
        int digest = seen.Count;
        foreach ((int key, int count) in counts)
            digest = digest * 31 + key * count;
        return digest;
    });

    [Theory, EachDevice]
    public void StacksQueuesAndHeapsOrderTheirItems(Device device) => device.MapsLikeClr(i =>
    {
        (Stack<int> stack, Queue<int> queue, PriorityQueue<int, float> heap) = (new(), new(), new());
        foreach (int key in Window(i))
        {
            stack.Push(key);
            queue.Enqueue(key);
            heap.Enqueue(key, key * 7 % 15);
        }
        int digest = 0;
        while (stack.Count > 0)
            digest = digest * 7 + stack.Pop() - 2 * queue.Dequeue() + 3 * heap.Dequeue();
        return digest;
    });

    [Theory, EachDevice]
    public void SortedAndLinkedCollectionsAreRead(Device device)
    {
        SortedDictionary<int, int> tree = new(Keys.Distinct().ToDictionary(k => 2 * k, k => k));
        SortedList<int, int> pillars = new(tree);
        LinkedList<int> chain = new(Keys);
        device.MapsLikeClr(i => (tree.GetValueOrDefault(i, -1), pillars.IndexOfKey(i), chain.Find(i)?.Next?.Value));
    }

    [Theory, EachDevice]
    public void ViewsAndImmutableCollectionsAreRead(Device device)
    {
        ImmutableArray<int> frozen = [.. Keys];
        ReadOnlyMemory<int> memory = Keys.AsMemory(3);
        IList<int> wrapped = Array.AsReadOnly(Keys);
        var bits = new BitArray(Keys);
        HashSet<int> set = [.. Keys];
        device.MapsLikeClr(i => (frozen[i], memory.Span[i], wrapped[i], bits[i * 8], set.Contains(i)));
    }

    private sealed class ByLastDigit : IComparer<int>
    {
        public int Compare(int x, int y) => (x % 10, x).CompareTo((y % 10, y));
    }

    [Theory, EachDevice]
    public void ArraysAndSpansAreSorted(Device device) => device.MapsLikeClr(i =>
    {
        Span<float> plain = stackalloc float[i];
        for (int k = 0; k < i; k++)
            plain[k] = Keys[k] == 3 ? float.NaN : Keys[k] / 3f;
        plain.Sort();
        int[] compared = [.. Window(i)], keyed = [.. Window(i)], companions = [.. Window(i)];
        Array.Sort(compared, new ByLastDigit());
        Array.Sort(companions, (a, b) => b - a);
        Array.Sort(keyed, companions);
        return (plain.ToArray(), compared, companions);
    });

    [Theory, EachDevice]
    public void ArraysAreSearchedAndConverted(Device device)
    {
        double[] pillars = Make(12, k => k * k * 0.25);
        device.MapsLikeClr(i => (Array.BinarySearch(pillars, i * 0.25), Array.IndexOf(Keys, i),
            Array.LastIndexOf(Keys, i), Array.Exists(Keys, key => key == 2 * i),
            Array.ConvertAll(pillars, pillar => (int)pillar + i)[i % 12]));
    }

    [Theory, EachDevice]
    public void TheViewsOfADictionaryAreNoRace(Device device) => device.MatchesClr(run =>
    {
        var weights = new Dictionary<int, int> { [2] = 5, [3] = 7 };
        var sorted = new SortedList<int, int>(weights);
        var sums = new int[Few];
        run.For(Few, i =>
        {
            foreach (int weight in weights.Values)
                sums[i] += weight * weights.Keys.Count + sorted.Keys[i % 2];
        });
        return sums;
    });

    [Theory, EachDevice]
    public void AnItemsOwnListNoticesAChangeDuringForeach(Device device) => device.MatchesClr(run =>
    {
        List<int>[] lists = Make(Few, _ => new List<int> { 1, 2, 3 });
        var noticed = new bool[Few];
        run.For(Few, i =>
        {
            try
            {
                foreach (int value in lists[i])
                    lists[i].Remove(value * i);
            }
            catch (InvalidOperationException)
            {
                noticed[i] = true;
            }
        });
        return noticed;
    });
}
