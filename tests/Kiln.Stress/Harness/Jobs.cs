namespace Kiln.Stress.Harness;

/// <summary>A launch of each kind, on data of its own that a seed picks, with its results checked.</summary>
internal static class Jobs
{
    public static Action<Device, int>[] All { get; } = [Arrays, Objects, Kept, Queued, Groups, Query, Fault];

    public static void Arrays(Device device, int seed)
    {
        int[] input = Ints(device == Device.Cpu ? 20_000 : N, seed), output = new int[input.Length];
        int total = 0;
        device.For(input.Length, i =>
        {
            output[i] = input[i] ^ seed;
            if (i % 64 == 0)
                Interlocked.Add(ref total, input[i]);
        });
        Assert.True(output.AsSpan().SequenceEqual(Array.ConvertAll(input, value => value ^ seed)));
        Assert.Equal(input.Where((_, i) => i % 64 == 0).Aggregate((a, b) => a + b), total);
    }

    /// <summary>A ring of objects whose classes vary, which the kernel changes and adds to.</summary>
    public static void Objects(Device device, int seed)
    {
        Node[] nodes = Ring(seed);
        int[] expected = Array.ConvertAll(nodes, node => node.Next!.Weigh());
        device.For(nodes.Length, i =>
        {
            nodes[i].Result = nodes[i].Next!.Weigh();
            nodes[i].Made = new Node(i) { Next = nodes[i].Next };
        });
        Assert.Equal(expected, nodes.Select(node => node.Result));
        Assert.All(nodes, (node, i) => Assert.True(node.Made!.Value == i && node.Made.Next == node.Next));
    }

    public static void Kept(Device device, int seed)
    {
        Node[] nodes = Ring(seed);
        using KeptGraph kept = device.Keep(nodes);
        for (int round = 0; round < 3; round++)
            device.For(nodes.Length, i => nodes[i].Result += nodes[i].Next!.Value);
        Assert.All(nodes, node => Assert.Equal(3 * node.Next!.Value, node.Result));
    }

    /// <summary>Leaves the arrays to the collector, and every other time the stream too.</summary>
    public static void Queued(Device device, int seed)
    {
        int[] input = Ints(N, seed);
        DeviceArray<int> sums = device.Allocate<int>(N);
        DeviceStream stream = device.CreateStream();
        for (int round = 0; round < 3; round++)
            stream.For(N, i => sums[i] += input[i]);
        if (seed % 2 == 0)
            stream.Dispose();
        Assert.Equal(Array.ConvertAll(input, value => 3 * value), sums.ToArray());
    }

    public static void Groups(Device device, int seed)
    {
        int[] input = Ints(128, seed), output = new int[128];
        device.Launch(2, 64, group =>
        {
            SharedArray<int> tile = group.Shared<int>(64);
            tile[group.LocalIndex] = input[group.GlobalIndex];
            group.Barrier();
            output[group.GlobalIndex] = tile[63 - group.LocalIndex];
        });
        Assert.Equal(Make(128, i => input[i ^ 63]), output);
    }

    public static void Query(Device device, int seed) =>
        Assert.Equal(1000L * seed + 499_500, device.Range(1000).Select(i => (long)i + seed).Sum());

    public static void Fault(Device device, int seed)
    {
        var thrown = Assert.Throws<InvalidDataException>(() => device.For(N, i =>
        {
            if (i == seed % N)
                throw new InvalidDataException($"Seed {seed}");
        }));
        Assert.Equal(($"Seed {seed}", seed % N), (thrown.Message, (int)thrown.Data["Kiln.Index"]!));
    }

    private static Node[] Ring(int seed)
    {
        Node[] nodes = Make(N, i => (i % (1 + seed % 3)) switch
        {
            1 => new Doubling(seed + i),
            2 => new Negating(seed + i),
            _ => new Node(seed + i),
        });
        for (int i = 0; i < N; i++)
            nodes[i].Next = nodes[(i + 1 + seed) % N];
        return nodes;
    }

    internal class Node(int value)
    {
        public readonly int Value = value;
        public Node? Next, Made;
        public int Result;

        public virtual int Weigh() => Value;
    }

    private sealed class Doubling(int value) : Node(value)
    {
        public override int Weigh() => 2 * Value;
    }

    private sealed class Negating(int value) : Node(value)
    {
        public override int Weigh() => -Value;
    }
}
