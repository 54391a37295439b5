namespace Kiln.Tests.Objects;

/// <summary>Reading objects that the host made.</summary>
public class GraphTests
{
    private sealed class Node(int key)
    {
        public int Key = key;
        public Node? Next;
        public Node[] Neighbours = [];
    }

    [Theory, EachDevice]
    public void ChainsAndCyclesAreWalked(Device device)
    {
        Node[] nodes = Make(Few, i => new Node(i));
        foreach (Node node in nodes)
            node.Next = node.Key == 5 ? null : nodes[node.Key * 10 % Few];
        device.MapsLikeClr(i =>
        {
            int trace = 0;
            for (Node? at = nodes[i].Next; at != null && at != nodes[i]; at = at.Next)
                trace = trace * 41 + at.Key;
            return trace;
        });
    }

    [Theory, EachDevice]
    public void AGraphIsSearchedBreadthFirst(Device device)
    {
        Node[] nodes = Make(Few, i => new Node(i));
        foreach (Node node in nodes)
            node.Neighbours = Array.ConvertAll(Ints(node.Key % 4, node.Key, 0, Few), k => nodes[k]);
        device.MapsLikeClr(i =>
        {
            long seen = 1L << i;
            var pending = new Queue<Node>();
            for (pending.Enqueue(nodes[i]); pending.TryDequeue(out Node? node);)
            {
                foreach (Node neighbour in node.Neighbours)
                {
                    if (seen != (seen |= 1L << neighbour.Key))
                        pending.Enqueue(neighbour);
                }
            }
            return seen;
        });
    }

    private class Account
    {
        private readonly byte _secret = 200;
        public bool Open = true;

        public int Secret => _secret;
    }

    private class Savings<TRate> : Account
    {
        public TRate Rate = default!;
        public (char Code, string Name, double Floor) Terms;
    }

    private sealed class Bonus : Savings<decimal>
    {
        public new short Open = -7;
        public Guid Id;
    }

    [Theory, EachDevice]
    public void InheritedHiddenAndGenericFieldsAreKeptApart(Device device)
    {
        Bonus[] accounts = Make(Few, i => new Bonus
        {
            Rate = i * 0.01m,
            Terms = ((char)i, new string('n', i), -i),
            Id = new Guid(Bytes(16, i)),
        });
        device.MapsLikeClr(i =>
        {
            Bonus mine = accounts[i];
            return (mine.Secret + mine.Open, ((Account)mine).Open, mine.Rate, mine.Terms.Name.Length, mine.Id);
        });
    }

    [Theory, EachDevice]
    public void JaggedArraysMayHaveNullEmptyAndSharedRows(Device device) => device.MatchesClr(run =>
    {
        int[] shared = Ints(Few, 1, 0, 9);
        int[]?[][] blocks = Make(Few, i => new[] { i % 5 == 0 ? null : Ints(i % 4, i, 0, 50), shared });
        run.For(Few, i =>
        {
            for (int k = 1; k < blocks[i][0]?.Length; k++)
                blocks[i][0]![k] += blocks[i][0]![k - 1];
            blocks[i][1]![i] += 100;
            shared[i] *= 2;
        });
        return blocks;
    });

    [Theory, EachDevice]
    public void RectangularArraysHoldObjectsAndAreHeldByThem(Device device)
    {
        var board = new Node?[5, 8];
        for (int k = 0; k < board.Length; k += 3)
            board[k / 8, k % 8] = new Node(k);
        double[][,] tiles = [new double[,] { { 1, 2 } }, new double[,] { { 3, 4, 5 }, { 6, 7, 8 } }];
        device.MapsLikeClr(i => (board[i / 8, i % 8]?.Key, tiles[i % 2][i % 2, i % tiles[i % 2].GetLength(1)]));
    }

    private readonly record struct Series(string Name, float[] Samples, Node? Source);

    [Theory, EachDevice]
    public void ArraysOfStructsHoldReferences(Device device)
    {
        Series[] series = Make(Few, i => new Series($"s{i}", Floats(i % 5, i, 0, 1), i % 2 == 0 ? new Node(i) : null));
        device.MapsLikeClr(i =>
        {
            (string name, float[] samples, Node? source) = series[i];
            return (name[^1], samples is [.., var last] ? last : -1, source?.Key ?? -1);
        });
    }

    [Theory, EachDevice]
    public void AnObjectIsTheSameByEveryPath(Device device) => device.MatchesClr(run =>
    {
        Node[] nodes = Make(Few, i => new Node(i));
        Node favourite = nodes[7];
        var holder = new Node(0) { Next = nodes[9] };
        var o = new int[Few];
        run.For(Few, i =>
        {
            nodes[i].Key += 100;
            o[i] = nodes[i] == favourite ? favourite.Key : nodes[i] == holder.Next ? holder.Next.Key : -1;
        });
        return (o, nodes);
    });

    [Theory, EachDevice]
    public void TheGraphIsReadAgainAtEachLaunch(Device device) => device.MatchesClr(run =>
    {
        Node head = new(1);
        var o = new int[5];
        for (int round = 0; round < 4; round++)
        {
            run.For(o.Length, i =>
            {
                for (Node? at = head; at != null; at = at.Next)
                    o[i] = o[i] * 3 + at.Key + i;
            });
            head.Key += 10;
            head = new Node(round) { Next = round == 2 ? null : head };
        }
        return o;
    });

    private sealed class Job(int size)
    {
        public int Size => size;

        public TextWriter Log { get; } = Console.Out;

        public Thread Owner { get; } = Thread.CurrentThread;

        public Lazy<string> Name { get; } = new(() => throw new InvalidOperationException());
    }

    [Theory, EachDevice]
    public void FieldsThatTheKernelIgnoresMayHoldAnything(Device device)
    {
        Job[] jobs = Make(Few, i => new Job(i));
        device.MapsLikeClr(i => jobs[i].Size);
    }

    [Theory, EachDevice]
    public void AListOfAMillionNodesIsCaptured(Device device)
    {
        Node head = new(0);
        for (int key = 1; key < 1_000_000; key++)
            head = new Node(key) { Next = head };
        var keys = new int[Few];
        device.For(Few, i =>
        {
            Node at = head;
            for (int step = 0; step < i; step++)
                at = at.Next!;
            keys[i] = at.Key;
        });
        Assert.Equal(Make(Few, i => 999_999 - i), keys);
    }

    [Theory, EachDevice]
    public void FaultsInsideAGraphAreTheClrs(Device device)
    {
        Node[] nodes = Make(Few, i => new Node(i) { Next = i == 30 ? null : new Node(1), Neighbours = new Node[i] });
        var o = new int[Few];
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(Few, i => o[i] = nodes[i].Next!.Key));
        device.ThrowsLikeClr<IndexOutOfRangeException>(run =>
            run.For(Few, i => o[i] = nodes[i].Neighbours[0]?.Key ?? 0));
    }
}
