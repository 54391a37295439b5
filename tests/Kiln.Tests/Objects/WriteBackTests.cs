namespace Kiln.Tests.Objects;

/// <summary>What a kernel writes into the host's objects, and the objects that it leaves there.</summary>
public class WriteBackTests
{
    private class Item(int id)
    {
        public int Id = id;
        public bool Marked;
        public (byte Grade, double Value) Score;
        public Item? Link;
        public object? Payload;
    }

    private sealed class Special(int id, long extra) : Item(id)
    {
        public long Extra { get; } = extra;
    }

    [Theory, EachDevice]
    public void WrittenFieldsComeBackAndOthersStay(Device device) => device.MatchesClr(run =>
    {
        Item[] items = Make(Few, i => i % 3 == 0 ? new Special(i, -i) : new Item(i) { Score = (9, 0.5) });
        run.For(Few, i =>
        {
            if (items[i].Id % 2 == 0)
                items[i].Marked = true;
            else
                items[i].Score.Value += i;
        });
        return items;
    });

    [Theory, EachDevice]
    public void ReferencesAreRearranged(Device device) => device.MatchesClr(run =>
    {
        Item[] original = Make(2 * Few, i => new Item(i) { Payload = "kept" }), items = [.. original];
        run.For(Few, i =>
        {
            (items[2 * i], items[2 * i + 1]) = (items[2 * i + 1], items[2 * i]);
            items[2 * i].Link = i % 3 == 0 ? null : original[i];
            items[2 * i + 1].Payload = null;
        });
        return (original, items);
    });

    private static Item? s_chosen;

    [Theory, EachDevice]
    public void VariablesAndStaticsAreGivenReferences(Device device) => device.MatchesClr(run =>
    {
        Item[] items = Make(Few, i => new Item(i));
        Item? found = null;
        int[] row = [];
        s_chosen = null;
        run.For(Few, i =>
        {
            if (i == 20)
                (found, s_chosen, row) = (items[i], new Item(-1) { Link = items[3] }, [i, 2]);
        });
        return (items, found, s_chosen, row);
    });

    // No field of the new objects is read in the kernel, yet the host must find them all.
    [Theory, EachDevice]
    public void NewObjectsBecomeManagedOnesWithAllTheirFields(Device device) => device.MatchesClr(run =>
    {
        var shared = new Item(7);
        var items = new Item[Few];
        run.For(Few, i =>
            items[i] = new Special(i, 1L << i) { Link = i % 2 == 0 ? shared : new Item(-i), Score = (1, i) });
        GC.Collect();
        return (shared, items);
    });

    [Theory, EachDevice]
    public void NewObjectsKeepTheirCyclesAndSharing(Device device) => device.MatchesClr(run =>
    {
        Item[] first = new Item[Few], second = new Item[Few];
        run.For(Few, i =>
        {
            Item a = new(i), b = new(-i) { Link = a };
            a.Link = i % 2 == 0 ? b : a;
            (first[i], second[i]) = (a, b);
        });
        return (first, second);
    });

    [Theory, EachDevice]
    public void NewObjectsAreReadByTheNextLaunch(Device device) => device.MatchesClr(run =>
    {
        var heads = new Item?[Few];
        for (int round = 1; round < 4; round++)
            run.For(Few, i => heads[i] = new Item((heads[i]?.Id ?? i) * round) { Link = heads[i] });
        return heads;
    });

    // The second store fills in an object that had already escaped.
    [Theory, EachDevice]
    public void AnObjectMayChangeAfterItEscapes(Device device) => device.MatchesClr(run =>
    {
        var items = new Item[Few];
        run.For(Few, i =>
        {
            Item item = items[i] = new Item(i);
            for (int k = 0; k < i % 4; k++)
                item = item.Link = new Item(k);
        });
        return items;
    });

    [Theory, EachDevice]
    public void SomeItemsKeepTheirObjectsWhileOthersDropThem(Device device) => device.MatchesClr(run =>
    {
        var kept = new int[]?[20 * N];
        run.For(kept.Length, i =>
        {
            var digits = new int[1 + i % 5];
            digits[^1] = i;
            if (i % 97 == 0)
                kept[i] = digits;
        });
        return kept;
    });

    [Theory, EachDevice]
    public void ArraysBoxesAndStringsEscape(Device device) => device.MatchesClr(run =>
    {
        Item[] items = Make(Few, i => new Item(i));
        string captured = $"captured {Few}";
        run.For(Few, i => items[i].Payload = (i % 9) switch
        {
            0 => new double[] { i, 0.5 },
            1 => new[] { items[0], new Item(i), null },
            2 => new byte[2, i],
            3 => i,
            4 => (i * 0.5f, captured),
            5 => (DayOfWeek)(i % 7),
            6 => "literal",
            7 => captured,
            _ => new (short, Item)[] { ((short)i, items[i]) },
        });
        return (items, Array.ConvertAll(items, item => item.Payload!.GetType()));
    });

    [Theory, EachDevice]
    public void CollectionsEscapeAndWorkOnTheHost(Device device) => device.MatchesClr(run =>
    {
        var divisors = new List<int>[Few];
        var lookups = new Dictionary<int, float>[Few];
        run.For(Few, i =>
        {
            (divisors[i], lookups[i]) = ([], []);
            for (int d = 1; d <= i; d++)
            {
                if (i % d != 0) continue;
                divisors[i].Add(d);
                lookups[i][d] = 1f / d;
            }
        });
        return Make(Few, i => (divisors[i].ToArray(), lookups[i].GetValueOrDefault(2), lookups[i].TryAdd(3, 0)));
    });

    [Theory, EachDevice]
    public void EachItemMayGrowACollectionOfTheHost(Device device) => device.MatchesClr(run =>
    {
        List<long>[] lists = Make(Few, i => new List<long>(i % 3) { i });
        run.For(Few, i =>
        {
            for (int k = 0; k < i % 7; k++)
                lists[i].Add(lists[i][^1] * 3);
        });
        return Array.ConvertAll(lists, list => list.ToArray());
    });

    [Theory, EachDevice]
    public void AClosureEscapesAsADelegate(Device device) => device.MatchesClr(run =>
    {
        var adders = new Func<int, int>[Few];
        run.For(Few, i => adders[i] = i % 2 == 0 ? x => x + i : Math.Abs);
        return Array.ConvertAll(adders, add => add(-1000));
    });

    [Theory, EachDevice]
    public void FieldsOfObjectsAreUpdatedAtomically(Device device) => device.MatchesClr(run =>
    {
        Item[] bins = Make(5, _ => new Item(0));
        run.For(N, i => Interlocked.Add(ref bins[i * i % 5].Id, i));
        return bins;
    });

    [Theory, EachDevice]
    public void ItemsPushOntoALockFreeStack(Device device) => device.MatchesClr(run =>
    {
        Item? top = null;
        run.For(Few, i =>
        {
            var item = new Item(i);
            do
                item.Link = Volatile.Read(ref top);
            while (Interlocked.CompareExchange(ref top, item, item.Link) != item.Link);
        });
        List<int> ids = [];
        for (; top != null; top = top.Link)
            ids.Add(top.Id);
        return ids.Order().ToArray();
    });

    [Theory, EachDevice]
    public void TwoThreadsWriteDifferentFieldsOfTheSameObjects(Device device)
    {
        Item[] items = Make(Few, _ => new Item(0));
        void Repeat(Action<int> body)
        {
            for (int round = 0; round < 20; round++)
                device.For(Few, body);
        }

        Parallel.Invoke(
            () => Repeat(i => items[i].Id += items[i].Score.Grade < 99 ? 1 : 0),
            () => Repeat(i => items[i].Score.Grade++));
        Assert.All(items, item => Assert.Equal((20, 20), (item.Id, item.Score.Grade)));
    }
}
