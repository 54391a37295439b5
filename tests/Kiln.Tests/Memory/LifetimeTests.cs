using System.Runtime.CompilerServices;

namespace Kiln.Tests.Memory;

public class LifetimeTests
{
    [Theory, EachDevice, DebugDevice]
    public void QueuedWorkKeepsWhatIsDisposedOrCollected(Device device)
    {
        foreach (bool dispose in (bool[])[true, false])
        {
            using DeviceArray<int> result = device.Allocate<int>(N);
            using DeviceStream stream = device.CreateStream();
            stream.Delay();
            QueueWithTemporaries(stream, result, dispose);
            Collect();
            using DeviceArray<int> successor = device.Upload(Make(300_000, _ => -1));
            Assert.Equal(Make(N, i => 42 + i), result.ToArray());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void TheWorkOfACollectedStreamIsDone(Device device)
    {
        using DeviceArray<int> result = device.Allocate<int>(N);
        QueueAndForget(device, result);
        Collect();
        Assert.Equal(Make(N, i => 42 + i), result.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void ASpanOutlivesItsHostArray(Device device)
    {
        Span<int> span = SpanOfDisposedArray(device);
        Collect();
        Collect();
        using HostArray<int> successor = device.AllocateHost<int>(span.Length);
        Assert.Equal(span.Length, span.Count(7));
    }

    [Theory, EachDevice, DebugDevice]
    public async Task DisposeMayRaceWithLaunches(Device device)
    {
        DeviceArray<int> array = device.Allocate<int>(300_000);
        var started = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        Task launches = Task.Run(() =>
        {
            while (true)
            {
                device.For(1000, i => array[i * 300]++);
                started.TrySetResult();
            }
        }, TestContext.Current.CancellationToken);
        await Task.WhenAny(started.Task, launches);
        array.Dispose();
        await Assert.ThrowsAsync<ObjectDisposedException>(() => launches);
        device.IsUsable();
    }

    [Theory, EachDevice]
    public void AStreamLetsGoOfFinishedLaunches(Device device)
    {
        using DeviceStream stream = device.CreateStream();
        WeakReference array = QueueOnNewArray(stream, 1);
        stream.Synchronize();
        Collect();
        Assert.False(array.IsAlive);
    }

    // In a process of its own, since it leaves no memory for other tests.
    [Theory, EachDevice]
    public void MemoryIsReclaimedBeforeItRunsOut(Device device)
    {
        Assert.SkipWhen(
            device.IsShaderDevice() && (!device.Capabilities.IsHardwareGpu || device.Capabilities.IsIntegratedGpu),
            "Filling this device would fill the host.");
        Assert.Equal("full", ChildProcess.Run(AllocateMoreThanFits, device.Id));
    }

    [Theory, EachDevice]
    public void TheProcessMayEndWithWorkQueued(Device device) =>
        Assert.Equal("queued", ChildProcess.Run(QueueAndReturn, device.Id));

    private static string AllocateMoreThanFits(string name)
    {
        Device device = Device.Get(name);
        long bytes = Math.Min(device.Capabilities.MemoryBytes / 5 * 2, device.Capabilities.MaxAllocationBytes);
        using DeviceStream stream = device.CreateStream();
        for (int round = 0; round < 6; round++)
        {
            stream.Delay();
            QueueOnNewArray(stream, bytes);
        }

        List<DeviceArray<byte>> kept = [device.Allocate<byte>(bytes), device.Allocate<byte>(bytes)];
        try
        {
            while (kept.Count < 1000)
                kept.Add(device.Allocate<byte>(bytes));
            return "never full";
        }
        catch (DeviceException)
        {
            kept[0].Dispose();
            device.Allocate<byte>(bytes).Dispose();
            return "full";
        }
    }

    private static string QueueAndReturn(string name)
    {
        DeviceStream stream = Device.Get(name).CreateStream();
        DeviceArray<int> array = stream.Device.Allocate<int>(100_000);
        for (int round = 0; round < 1000; round++)
            stream.For(array.Length, i => array[i]++);
        return "queued";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference QueueOnNewArray(DeviceStream stream, long bytes)
    {
        DeviceArray<byte> array = stream.Device.Allocate<byte>(bytes);
        stream.For(1, i => array[i] = array[i] == 0 ? (byte)1 : throw new InvalidDataException($"Item {i} of {bytes}"));
        return new WeakReference(array);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void QueueAndForget(Device device, DeviceArray<int> result)
    {
        DeviceStream stream = device.CreateStream();
        stream.Delay();
        QueueWithTemporaries(stream, result, dispose: false);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void QueueWithTemporaries(DeviceStream stream, DeviceArray<int> result, bool dispose)
    {
        HostArray<int> host = stream.Device.AllocateHost<int>(300_000);
        DeviceArray<int> staged = stream.Device.Allocate<int>(300_000);
        host.Span.Fill(42);
        stream.Copy(host, staged);
        stream.For(N, i => result[i] = staged[i * 2000] + i);
        if (dispose)
        {
            host.Dispose();
            staged.Dispose();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Span<int> SpanOfDisposedArray(Device device)
    {
        using HostArray<int> host = device.AllocateHost<int>(300_000);
        host.Span.Fill(7);
        return host.Span;
    }

    private static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
