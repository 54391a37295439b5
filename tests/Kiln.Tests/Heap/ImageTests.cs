using System.Runtime.CompilerServices;

namespace Kiln.Tests.Heap;

/// <summary>How captured objects get to a kernel and back.</summary>
public sealed class ImageTests
{
    private interface IScale
    {
        int Apply(int x);
    }

    [Theory, EachDevice(3), EachDevice(3000)]
    public void AnArrayIsOneArrayByAPathAndThroughTheGraph(Device device, int length) => device.MatchesClr(run =>
    {
        float[][] rows = Make(4, row => Make(length, i => (float)(row + i)));
        float[] direct = rows[2];
        var seen = new float[length];
        run.For(length, i =>
        {
            direct[i] = 1;
            rows[2 + (i >> 20)][i] += 5;
            seen[i] = direct[i];
        });
        return (rows, seen);
    });

    [Theory, EachDevice]
    public void SmallAndLargeArraysAreReadAndWrittenTogether(Device device) => device.MatchesClr(run =>
    {
        byte[][] rows = Make(N, i => Bytes(i % 5 == 0 ? 5000 + i : i, i));
        run.For(N, i =>
        {
            for (int at = i % 3; at < rows[i].Length; at += 1 + rows[i].Length / 7)
                rows[i][at] ^= (byte)(i + at);
        });
        return rows;
    });

    [Theory, EachDevice]
    public void ScatteredObjectsKeepTheirIdentity(Device device) => device.MatchesClr(run =>
    {
        Node[] pool = Node.Row(5000);
        (Node? Node, int Tag)[] picks =
            Array.ConvertAll(Ints(3000, 1, -100, pool.Length), at => (at < 0 ? null : pool[at], at));
        var twins = new int[N];
        run.For(N, i =>
        {
            foreach ((Node? node, int tag) in picks.AsSpan(i * 20, 200))
                twins[i] += node == picks[i * 20].Node ? 1 : (node?.Value ?? tag) - tag;
        });
        return twins;
    });

    [Theory, EachDevice]
    public void DeviceArraysAreReachedThroughObjects(Device device)
    {
        using DeviceArray<int> whole = device.Upload(Make(2 * N + 1, i => i));
        Node[] nodes = Make(N, i => new Node(i) { Resident = whole.Slice(2 * i + 1, 2) });
        device.For(N, i => nodes[i].Resident![1] = nodes[i].Resident![0] * nodes[i].Resident!.Length);
        Assert.Equal(Make(2 * N + 1, i => i > 0 && i % 2 == 0 ? 2 * (i - 1) : i), whole.ToArray());

        nodes[7].Resident!.Dispose();
        Assert.Throws<ObjectDisposedException>(() => device.For(N, i => nodes[i].Resident![0] = 0));
        device.IsUsable();
    }

    [Theory, EachDevice]
    public void WritesBeforeAFaultComeBack(Device device)
    {
        Node[] nodes = Node.Row(N);
        var thrown = Assert.Throws<InvalidOperationException>(() => device.For(N, i =>
        {
            nodes[i].Next = new Node(-i);
            if (i == 77)
                throw new InvalidOperationException($"{nodes[i].Value} then {nodes[i].Next!.Value}");
        }));
        Assert.Equal("77 then -77", thrown.Message);
        Assert.Equal(77, thrown.Data[DeviceAssertions.IndexKey]);
        Assert.Equal(-77, nodes[77].Next!.Value);
    }

    [Theory, EachDevice]
    public void IdentityHoldsWhileAnotherThreadCollects(Device device)
    {
        const int Count = 20_000;
        using var stop = new CancellationTokenSource();
        var collector = new Thread(() =>
        {
            while (!stop.Token.WaitHandle.WaitOne(1))
                GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);
        });
        var same = new bool[N];
        Compare(Node.Row(Count), same);
        collector.Start();
        try
        {
            for (int round = 0; round < 20; round++)
            {
                // Young objects are the ones that move.
                Node[] nodes = Node.Row(Count);
                for (int i = 0; i < Count; i++)
                    nodes[i].Next = nodes[Count - 1 - i];
                Compare(nodes, same);
                Assert.DoesNotContain(false, same);
            }
        }
        finally
        {
            stop.Cancel();
            collector.Join();
        }

        void Compare(Node[] nodes, bool[] results) =>
            device.For(N, i => results[i] = nodes[i * 143].Next == nodes[Count - 1 - i * 143]);
    }

    [Theory, EachDevice]
    public void ThreadsLaunchOneKernelWhileItLearnsClasses(Device device)
    {
        IScale[] scales = [new Scale<byte>(), new Scale<short>(), new Scale<int>(), new Scale<long>()];
        Parallel.For(0, 16, new ParallelOptions { MaxDegreeOfParallelism = 4 }, round =>
        {
            IScale[] chosen = Make(N, i => scales[(round + i % 2) % scales.Length]);
            var results = new int[N];
            device.For(N, i => results[i] = chosen[i].Apply(i));
            Assert.Equal(Make(N, i => chosen[i].Apply(i)), results);
        });
    }

    [Theory, EachDevice]
    public void ALaunchThatOnlyReadsAllocatesNothing(Device device)
    {
        IScale scale = new Scale<int>();
        Func<int, int> shift = x => x + 1;
        Node[] nodes = Node.Row(N);
        var results = new int[N];
        Action<int>[] bodies = [i => results[i] = shift(scale.Apply(i)), i => results[i] = 4 * nodes[i].Value + 1];
        foreach (Action<int> body in bodies)
        {
            device.For(N, body);
            long least = long.MaxValue;
            for (int attempt = 0; attempt < 3; attempt++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                device.For(N, body);
                least = Math.Min(least, GC.GetAllocatedBytesForCurrentThread() - before);
            }
            Assert.Equal(0, least);
            Assert.Equal(Make(N, i => 4 * i + 1), results);
        }
    }

    [Theory, EachDevice]
    public void NoObjectIsHeldAfterALaunch(Device device)
    {
        WeakReference[] objects = Launch(device);
        GC.Collect();
        Assert.DoesNotContain(objects, reference => reference.IsAlive);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static WeakReference[] Launch(Device device)
        {
            Node[] nodes = Make(N, i => new Node(i) { Samples = new float[1000] });
            device.For(N, i => nodes[i].Next = new Node((int)nodes[i].Samples![i]));
            return [new(nodes), new(nodes[3]), new(nodes[3].Samples), new(nodes[3].Next)];
        }
    }

    [Theory, EachDevice]
    public void AReferenceToNoObjectIsAnException(Device device)
    {
        Node[] nodes = Node.Row(N);
        string[] texts = Make(N, i => $"{i}");
        var thrown =
            Assert.Throws<DeviceException>(() => device.For(N, i => nodes[i].Next = Unsafe.As<Node>(texts[i])));
        Assert.Contains("no object of the right type", thrown.Message);
        Assert.All(nodes, node => Assert.Null(node.Next));
    }

    private sealed class Scale<T> : IScale
    {
        public int Apply(int x) => x * Unsafe.SizeOf<T>();
    }
}
