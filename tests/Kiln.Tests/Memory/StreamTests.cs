using System.Runtime.InteropServices;

namespace Kiln.Tests.Memory;

public class StreamTests
{
    private static readonly int[] Weights = [3, 5, 7];

    [Theory, EachDevice, DebugDevice]
    public async Task WorkRunsInOrder(Device device)
    {
        using HostArray<int> host = device.AllocateHost<int>(24);
        using DeviceArray3D<int> volume = device.Allocate<int>(4, 3, 2);
        using DeviceArray<int> flat = device.Allocate<int>(24);
        await using DeviceStream stream = device.CreateStream();
        Make(24, i => i).CopyTo(host.Span);

        stream.Copy(host, volume);
        stream.For(4, 3, 2, (x, y, z) => volume[x, y, z] += 1);
        stream.Copy(volume, flat);
        stream.For(24, i => flat[i] *= 2);
        stream.For(24L, i => flat[i] -= 5);
        stream.For(6, 4, (x, y) => flat[y * 6 + x] *= 3);
        stream.For(0, i => flat[i] = 0);
        stream.Copy(flat, host);
        await stream;
        Assert.Equal(Make(24, i => ((i + 1) * 2 - 5) * 3), host.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void CapturedVariablesAreReadWhenQueued(Device device)
    {
        using DeviceArray<int> first = device.Allocate<int>(10), second = device.Allocate<int>(10);
        using DeviceStream stream = device.CreateStream();
        stream.Delay();
        DeviceArray<int> target = first;
        for (int step = 0; step < 10; step++)
        {
            stream.For(1, i => target[step + i] = step + 1);
            target = target == first ? second : first;
        }
        Assert.Equal([1, 0, 3, 0, 5, 0, 7, 0, 9, 0], first.ToArray());
        Assert.Equal([0, 2, 0, 4, 0, 6, 0, 8, 0, 10], second.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void OrdinaryArraysAreReadWhenQueued(Device device)
    {
        foreach (int length in (int[])[3, 50_000])
        {
            var table = new int[length];
            using DeviceArray<int> seen = device.Allocate<int>(6), copied = device.Allocate<int>(length);
            using DeviceStream stream = device.CreateStream();
            stream.Delay();
            for (int step = 0; step < 6; step++)
            {
                table[^1] = step / 2;
                stream.For(1, i => seen[step] = table[table.Length - 1 - i] * Weights[i] + "abc"[step / 2]);
            }
            stream.Copy(table, copied);
            table[^1] = -1;
            GC.Collect(0);
            Assert.Equal([97, 97, 101, 101, 105, 105], seen.ToArray());
            Assert.Equal(2, copied.ToArray()[^1]);
        }
    }

    [Theory, EachDevice]
    public void WritingManagedMemoryIsRefused(Device device)
    {
        var results = new int[4];
        int found = 0;
        using DeviceStream stream = device.CreateStream();

        string message = Assert.Throws<KernelCompileException>(() => stream.For(4, i => results[i] = 1)).Message;
        Assert.Contains("'results'", message);
        Assert.Contains("DeviceArray", message);
        message = Assert.Throws<KernelCompileException>(
            () => stream.For(4, i => Interlocked.Add(ref found, i))).Message;
        Assert.Contains("'found'", message);

        stream.Synchronize();
        Assert.Equal([0, 0, 0, 0, 0], (int[])[.. results, found]);
    }

    [Fact]
    public unsafe void FollowingAPointerIsRefused()
    {
        using DeviceArray<int> array = Device.Cpu.Allocate<int>(1);
        using DeviceStream stream = Device.Cpu.CreateStream();
        int* data = stackalloc int[] { 1 };
        var refusal = Assert.Throws<KernelCompileException>(() => stream.For(1, i => array[i] = data[i]));
        Assert.Matches(@"StreamTests\.cs:\d+: .*pointer", refusal.Message);
    }

    [Fact]
    public void TheBacklogIsBounded()
    {
        using DeviceArray<int> done = Device.Cpu.Allocate<int>(1);
        using DeviceStream stream = Device.Cpu.CreateStream();
        stream.Delay();
        for (int queued = 1; queued <= 10_000; queued++)
        {
            stream.For(1, i => Interlocked.Increment(ref done[i]));
            Assert.InRange(queued - Marshal.ReadInt32(done.Pointer), 0, 2048);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void BlockingReadsWaitForQueuedWrites(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(N), other = device.Allocate<int>(N);
        using HostArray<int> host = device.AllocateHost<int>(N);
        using DeviceStream stream = device.CreateStream();
        var output = new int[N];
        void QueueFill(int value)
        {
            stream.Delay();
            stream.For(N, i => array[i] = value);
        }

        QueueFill(1);
        Assert.Equal(Make(N - 1, _ => 1), array.Slice(1).ToArray());
        QueueFill(2);
        device.For(N, i => output[i] = array[i]);
        Assert.Equal(Make(N, _ => 2), output);
        QueueFill(3);
        array.CopyTo(other);
        Assert.Equal(Make(N, _ => 3), other.ToArray());
        QueueFill(4);
        stream.Copy(array, host);
        Assert.Equal(Make(N, _ => 4), host.Span.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void BlockingWritesWaitForQueuedReads(Device device)
    {
        using DeviceArray<int> source = device.Upload([1]), seen = device.Allocate<int>(3);
        using HostArray<int> host = device.AllocateHost<int>(1);
        using DeviceStream stream = device.CreateStream();

        stream.Delay();
        stream.For(1, i => seen[i] = source[i]);
        source.CopyFrom([2]);
        stream.Delay();
        stream.Copy(source, seen.Slice(1, 1));
        device.For(1, i => source[i] = -1);
        host.Span[0] = 3;
        stream.Delay();
        stream.Copy(host, seen.Slice(2));
        host.Span[0] = -1;
        Assert.Equal([1, 2, 3], seen.ToArray());
    }

    [Fact]
    public void BlockingCallsWaitForNothingElse()
    {
        using DeviceArray<int> shared = Device.Cpu.Upload([4]), queued = Device.Cpu.Allocate<int>(1);
        using DeviceArray<int> own = Device.Cpu.Allocate<int>(1);
        using DeviceStream stream = Device.Cpu.CreateStream();
        using var gate = new Gate(stream);
        stream.For(1, i => queued[i] = shared[i]);
        Device.Cpu.For(1, i => own[i] = shared[i] + 1);
        Assert.Equal([5], own.ToArray());
    }

    [Fact]
    public async Task AwaitBlocksNoCallerAndCoversOnlyEarlierWork()
    {
        using DeviceArray<int> array = Device.Cpu.Allocate<int>(1);
        using DeviceStream stream = Device.Cpu.CreateStream();
        using var first = new Gate(stream);
        Task done = stream.SynchronizeAsync(), reached = stream.Record().SynchronizeAsync();
        using var second = new Gate(stream);
        stream.For(1, i => array[i] = 1);
        Assert.False(done.IsCompleted || reached.IsCompleted);

        first.Open();
        await Task.WhenAll(done, reached);
        second.Open();
        Assert.Equal([1], array.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public async Task EventsOrderStreamsAndOutliveThem(Device device)
    {
        using DeviceArray<int> made = device.Allocate<int>(N), used = device.Allocate<int>(N);
        DeviceEvent start, end;
        using (DeviceStream producer = device.CreateStream(), consumer = device.CreateStream())
        {
            start = producer.Record();
            producer.Delay();
            producer.For(N, i => made[i] = i);
            using (DeviceEvent ready = producer.Record())
                consumer.Wait(ready);
            consumer.For(N, i => used[i] = made[i] + 1);
            await (end = consumer.Record());
        }
        Assert.Equal(Make(N, i => i + 1), used.ToArray());
        Assert.True(end.ElapsedSince(start) > TimeSpan.Zero);
        Assert.Equal(TimeSpan.Zero, end.ElapsedSince(end));
    }

    [Theory, EachDevice, DebugDevice]
    public void ThreadsMayShareAStream(Device device)
    {
        using DeviceArray<int> count = device.Allocate<int>(1);
        using DeviceStream stream = device.CreateStream();
        Parallel.For(0, 4, thread =>
        {
            for (int step = 1; step <= 700; step++)
            {
                stream.For(1, i => count[i]++);
                if (step % (200 + thread) == 0)
                    stream.Synchronize();
            }
        });
        Assert.Equal([2800], count.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void CudaAndOpenClStreamsHaveADriverHandle(Device device)
    {
        using DeviceStream stream = device.CreateStream();
        Assert.Equal(device.Id.Split(':')[0] is "cuda" or "opencl", stream.Handle != 0);
    }
}
