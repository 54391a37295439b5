using System.Runtime.CompilerServices;

namespace Kiln.Tests.Heap;

/// <summary>
/// Graphs that stay on a device. A change that the host has not announced shows that no copy was made.
/// </summary>
public sealed class KeepTests
{
    [Theory, EachDevice]
    public void AKeptGraphIsReadAgainOnlyAfterRefreshOrDispose(Device device)
    {
        var model = new Model { Nodes = Node.Row(N) };
        using KeptGraph kept = device.Keep(model);
        Assert.Equal(5, Values(device, model)[5]);

        model.Nodes[5].Value = 50;
        GC.Collect();
        Assert.Equal(5, Values(device, model)[5]);
        model.Nodes[6] = new Node(60);
        kept.Refresh();
        Assert.Equal([4, 50, 60], Values(device, model)[4..7]);

        model.Nodes[6].Value = 61;
        Assert.Equal(60, Values(device, model)[6]);
        kept.Dispose();
        Assert.Equal(61, Values(device, model)[6]);
        Assert.Throws<ObjectDisposedException>(kept.Refresh);
    }

    [Theory, EachDevice]
    public void OtherObjectsReferIntoAKeptGraph(Device device)
    {
        Node[] shared = Node.Row(N);
        using KeptGraph kept = device.Keep(shared);
        for (int round = 1; round <= 3; round++)
        {
            // Each round reaches kept objects that the last did not.
            Node[] others = Make(N, i => new Node(round) { Next = shared[i % (40 * round)] });
            Node wanted = shared[41];
            var results = new int[N];
            device.For(
                N, i => results[i] = others[i].Value * others[i].Next!.Value + (others[i].Next == wanted ? 1000 : 0));
            Assert.Equal(Make(N, i => round * (i % (40 * round)) + (i % (40 * round) == 41 ? 1000 : 0)), results);
        }
    }

    [Theory, EachDevice]
    public void WritesReachTheHostAndEveryKernel(Device device)
    {
        var model = new Model { Nodes = Node.Row(N) };
        using KeptGraph kept = device.Keep(model);
        Values(device, model);
        for (int round = 1; round <= 3; round++)
        {
            device.For(N, i => model.Nodes[i].Value += 10);
            Assert.Equal(Make(N, i => i + 10 * round), model.Nodes.Select(node => node.Value));
            Assert.Equal(Make(N, i => i + 10 * round), Values(device, model));
        }

        Node third = model.Nodes[3];
        Device.Cpu.For(1, i => Interlocked.Add(ref third.Value, 100));
        Assert.Equal(133, Values(device, model)[3]);
    }

    [Theory, EachDevice]
    public void ObjectsThatAKernelLinksInJoinTheGraph(Device device)
    {
        var model = new Model { Nodes = Node.Row(N) };
        using KeptGraph kept = device.Keep(model);
        for (int round = 1; round <= 3; round++)
        {
            device.For(N, i => model.Nodes[i] = new Node(model.Nodes[i].Value + 1) { Next = model.Nodes[i] });
            Assert.Equal(Make(N, i => i + round), Values(device, model));
        }
        Assert.Equal(7, model.Nodes[7].Next!.Next!.Next!.Value);

        Node made = model.Nodes[7];
        device.For(1, i => Interlocked.Exchange(ref made.Value, -1));
        Assert.Equal(-1, Values(device, model)[7]);
    }

    [Theory, EachDevice(N), EachDevice(300_000)]
    public void KeptArraysFollowWritesByAnyPath(Device device, int length)
    {
        Node[] nodes = Make(3, i => new Node(i) { Samples = Make(length, _ => (float)i) });
        using KeptGraph kept = device.Keep(nodes);
        var sums = new float[N];
        for (int round = 0; round < 6; round++)
        {
            float[] direct = nodes[round % 3].Samples!;
            device.For(N, i => sums[i] = nodes[i % 3].Samples![i] + direct[i]);
            Assert.Equal(Make(N, i => nodes[i % 3].Samples![i] + direct[i]), sums);

            if (round % 2 == 0)
                device.For(N, i => direct[i] += i);
            else
                device.For(N, i => nodes[i % 3].Samples![i] += 1);
            float[] expected = Make(N, i => nodes[i % 3].Samples![i] + 2);
            device.For(N, i =>
            {
                direct[i] += 2;
                sums[i] = nodes[i % 3].Samples![i] + (i % 3 == round % 3 ? 0 : 2);
            });
            Assert.Equal(expected, sums);
        }
    }

    [Theory, EachDevice]
    public void AGpuIsSentAKeptArrayOnce(Device device)
    {
        var node = new Node(0) { Samples = new float[N] };
        using KeptGraph kept = device.Keep(node);
        var copy = new float[N];
        Action<int> body = i => copy[i] = node.Samples[i];
        device.For(N, body);

        node.Samples[1] = 1;
        device.For(N, body);
        Assert.Equal(device.Id == "cpu" ? 1 : 0, copy[1]);
        kept.Refresh();
        device.For(N, body);
        Assert.Equal(1, copy[1]);
    }

    [Theory, EachDevice]
    public void GraphsMayShareObjectsAndAreOtherwiseIndependent(Device device)
    {
        var model = new Model { Nodes = Node.Row(N) };
        using KeptGraph whole = device.Keep(model), part = device.Keep(model.Nodes[2]);
        Values(device, model);

        model.Nodes[2].Value = 20;
        device.Keep(Node.Row(3)).Dispose();
        Assert.Equal(2, Values(device, model)[2]);
        part.Refresh();
        Assert.Equal(20, Values(device, model)[2]);
    }

    [Theory, EachDevice]
    public void AKeptGraphMayGainAClass(Device device)
    {
        object[] items = Make<object>(N, i => i);
        using KeptGraph kept = device.Keep(items);
        var hashes = new int[N];
        Action<int> body = i =>
            hashes[i] = ((IComparable)items[i]).CompareTo(null) + (items[i] is long wide ? (int)wide : 0);
        device.For(N, body);
        items[9] = 90L;
        kept.Refresh();
        device.For(N, body);
        Assert.Equal(Make(N, i => i == 9 ? 91 : 1), hashes);
    }

    [Theory, EachDevice]
    public void ThreadsShareAKeptGraph(Device device)
    {
        var model = new Model { Nodes = Node.Row(N) };
        using KeptGraph kept = device.Keep(model);
        Parallel.For(0, 40, round =>
        {
            if (round % 8 == 0)
                kept.Refresh();
            Assert.Equal(Make(N, i => i), Values(device, model));
        });
    }

    [Theory, EachDevice(true), EachDevice(false)]
    public void AGraphIsFreedOnceItsHandleIsDisposedOrDropped(Device device, bool disposes)
    {
        WeakReference node = KeepAndLaunch(device, disposes);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
        Assert.False(node.IsAlive);

        [MethodImpl(MethodImplOptions.NoInlining)]
        static WeakReference KeepAndLaunch(Device device, bool disposes)
        {
            var model = new Model { Nodes = Node.Row(N) };
            KeptGraph kept = device.Keep(model);
            Values(device, model);
            if (disposes)
                kept.Dispose();
            return new WeakReference(model.Nodes[1]);
        }
    }

    [Fact]
    public void TheDebugDeviceKeepsNothing()
    {
        var model = new Model { Nodes = Node.Row(N) };
        using KeptGraph kept = Device.Debug.Keep(model);
        model.Nodes[1].Value = 10;
        Assert.Equal(10, Values(Device.Debug, model)[1]);
        kept.Refresh();
        Assert.Throws<ArgumentNullException>(() => Device.Debug.Keep(null!));
    }

    private static int[] Values(Device device, Model model)
    {
        var values = new int[N];
        device.For(N, i => values[i] = model.Nodes[i].Value);
        return values;
    }

    private sealed class Model
    {
        public required Node[] Nodes;
    }
}
