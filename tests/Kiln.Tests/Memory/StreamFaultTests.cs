using System.Runtime.CompilerServices;

namespace Kiln.Tests.Memory;

public class StreamFaultTests
{
    [Theory, EachDevice, DebugDevice]
    public void SynchronizeThrowsTheFirstExceptionOnce(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(N);
        using DeviceStream stream = device.CreateStream();
        stream.For(N, i => array[i] = i);
        stream.For(N, 1, (x, y) => array[x] = 100 / (x - 17));
        stream.For(N + 1, i => array[i] = 0);

        // Neither of these takes the exception.
        stream.Record().Synchronize();
        array.ToArray();

        var thrown = Assert.Throws<DivideByZeroException>(stream.Synchronize);
        Assert.Equal((17, 0), thrown.Data[DeviceAssertions.IndexKey]);
        Assert.Contains("StreamFaultTests.cs", thrown.StackTrace);

        stream.For(N, i => array[i] = -i);
        stream.Synchronize();
        Assert.Equal(Make(N, i => -i), array.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public async Task AwaitAndDisposeThrowIt(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(4);
        DeviceStream Failing()
        {
            DeviceStream stream = device.CreateStream();
            stream.For(5L, i => array[i] = 1);
            return stream;
        }

        using DeviceStream awaited = Failing();
        var thrown = await Assert.ThrowsAsync<IndexOutOfRangeException>(async () => await awaited);
        Assert.Equal(4L, thrown.Data[DeviceAssertions.IndexKey]);
        Assert.Throws<IndexOutOfRangeException>(Failing().Dispose);
        await Assert.ThrowsAsync<IndexOutOfRangeException>(async () => await Failing().DisposeAsync());
        device.IsUsable();
    }

    [Theory, EachDevice, DebugDevice]
    public void TheMessageHasTheValuesOfTheFailedLaunch(Device device)
    {
        using DeviceStream stream = device.CreateStream();
        string name = "";
        for (int step = 0; step < 6000; step++)
        {
            name = $"job {step}";
            stream.For(2, i =>
            {
                if (step == 10 && i == 1)
                    throw new InvalidDataException($"{name}: step {step}, item {i}");
            });
        }
        Assert.Equal("job 10: step 10, item 1", Assert.Throws<InvalidDataException>(stream.Synchronize).Message);
    }

    [Theory, EachDevice, DebugDevice]
    public void AnotherStreamDoesNotSeeIt(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(4);
        using DeviceStream failing = device.CreateStream(), sound = device.CreateStream();
        failing.For(5, i => array[i] = 1);
        sound.Wait(failing.Record());
        sound.For(4, i => array[i] = 2);
        sound.Synchronize();
        device.IsUsable();
        Assert.Equal([2, 2, 2, 2], array.ToArray());
        Assert.Throws<IndexOutOfRangeException>(failing.Synchronize);
    }

    [Theory, EachDevice, DebugDevice]
    public void ACollectedStreamReportsItAsUnobserved(Device device) =>
        Assert.Equal(nameof(IndexOutOfRangeException), ChildProcess.Run(ReportOfAbandonedStream, device.Id));

    private static string ReportOfAbandonedStream(string device)
    {
        var reported = new TaskCompletionSource<string>();
        TaskScheduler.UnobservedTaskException += (_, e) =>
            reported.SetResult(e.Exception.InnerException!.GetType().Name);
        Abandon(Device.Get(device));
        for (int round = 0; round < 3000 && !reported.Task.Wait(10); round++)
            GC.Collect();
        return reported.Task.IsCompleted ? reported.Task.Result : "nothing";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Abandon(Device device)
    {
        DeviceArray<int> array = device.Allocate<int>(1);
        device.CreateStream().For(2, i => array[i] = 1);
    }
}
