namespace Kiln.Tests.Heap;

/// <summary>Object graphs in the launches of a stream.</summary>
public sealed class QueuedObjectTests
{
    [Theory, EachDevice]
    public void AGraphIsReadWhenItsLaunchIsQueued(Device device)
    {
        using DeviceArray<int> totals = device.Allocate<int>(N);
        using DeviceStream stream = device.CreateStream();
        Node[] nodes =
            Make(N, i => new Node(i) { Samples = new float[i % 50 == 0 ? 2000 : 2], Resident = totals.Slice(i, 1) });
        for (int round = 0; round < 4; round++)
        {
            stream.For(N, i => nodes[i].Resident![0] += nodes[i].Value + (int)nodes[i].Samples![1]);
            foreach (Node node in nodes)
                (node.Value, node.Samples![1]) = (0, node.Samples[1] + 1);
        }
        Assert.Equal(Make(N, i => i + 6), totals.ToArray());
    }

    [Theory, EachDevice]
    public void LaunchesThatMakeOrKeepObjectsRunInTheStreamsOrder(Device device)
    {
        using DeviceArray<int> values = device.Allocate<int>(N);
        using DeviceStream stream = device.CreateStream();
        Node[] nodes = Node.Row(N);
        using KeptGraph kept = device.Keep(nodes);
        stream.For(N, i => values[i] = 1 + i % 9);
        stream.For(N, i =>
        {
            var scratch = new int[values[i]];
            scratch[i % scratch.Length] = 2;
            values[i] = scratch[0] + scratch.Length;
        });
        stream.For(N, i => values[i] *= nodes[i].Value);
        stream.For(N, i => values[i]++);
        Assert.Equal(Make(N, i => ((i % (1 + i % 9) == 0 ? 2 : 0) + 1 + i % 9) * i + 1), values.ToArray());
    }

    [Theory, EachDevice]
    public void TheFirstExceptionWaitsForSynchronize(Device device)
    {
        using DeviceArray<int> values = device.Allocate<int>(N);
        using DeviceStream stream = device.CreateStream();
        string[] names = Make(N, i => $"item {i}");
        Action<int> named = i => values[i] = i == 8 ? throw new FormatException(names[i]) : names[i].Length;
        Action<int> divides = i => values[i] = 1 / (i - 3);

        stream.For(N, named);
        stream.For(N, divides);
        Assert.Equal("item 8", Assert.Throws<FormatException>(stream.Synchronize).Message);
        stream.For(N, divides);
        stream.For(N, named);
        Assert.Throws<DivideByZeroException>(stream.Synchronize);
        stream.Synchronize();
    }

    [Theory, EachDevice]
    public void AWriteToAnObjectIsRefused(Device device)
    {
        using DeviceStream stream = device.CreateStream();
        Node[] nodes = Node.Row(N);
        var refusal = Assert.Throws<KernelCompileException>(() => stream.For(N, i => nodes[i].Value = 0));
        Assert.Contains("Value", refusal.Message);
        Assert.Equal(5, nodes[5].Value);
    }
}
