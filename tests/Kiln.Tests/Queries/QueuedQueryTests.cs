using Kiln.Tests.Memory;
using static Kiln.Tests.Queries.QueryInputs;

namespace Kiln.Tests.Queries;

public class QueuedQueryTests
{
    [Theory, EachDevice, DebugDevice]
    public void QueriesRunInTheOrderOfTheirStream(Device device)
    {
        const int Length = 4500;
        using DeviceArray<int> x = device.Allocate<int>(Length), y = device.Allocate<int>(Length);
        using DeviceArray<int> totals = device.Allocate<int>(8);
        using DeviceStream one = device.CreateStream(), other = device.CreateStream();
        for (int step = 0; step < 8; step++)
        {
            (DeviceStream stream, DeviceArray<int> array) = step % 2 == 0 ? (one, x) : (other, y);
            int factor = step;
            stream.Copy(device.Range(Length).Select(i => i % 2 * factor).Scan(), array);
            stream.Copy(array.Skip(1), array);
            stream.Copy(array.Rows(Length).Sum(), totals.Slice(step, 1));
        }
        one.Synchronize();
        other.Synchronize();

        int[] running = Enumerable.Range(0, Length).Select(i => i % 2).Running((a, b) => a + b);
        Assert.Equal(Enumerable.Range(0, 8).Select(step => step * (running.Sum() + running[^1])), totals.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void AnElementsExceptionWaitsForTheStream(Device device)
    {
        using DeviceArray<int> totals = device.Allocate<int>(2);
        using DeviceStream stream = device.CreateStream();
        stream.Copy(device.Range(200).Select(i => 1000 / (i - 150)).Rows(100).Sum(), totals);
        Assert.Equal(150, Assert.Throws<DivideByZeroException>(stream.Synchronize).Data[DeviceAssertions.IndexKey]);
    }

    [Theory, EachDevice, DebugDevice]
    public void WhatCannotBeQueuedIsRefused(Device device)
    {
        using DeviceArray<int> x = device.Upload<int>([1, -2, 3]);
        using DeviceStream stream = device.CreateStream();
        Assert.Contains("Where", Assert.Throws<ArgumentException>(() => stream.Copy(x.Where(v => v > 0), x)).Message);
        Assert.Throws<ArgumentException>(() => stream.Copy(device.Range(4), x));
        Device another = device == Device.Debug ? Device.Cpu : Device.Debug;
        Assert.Throws<ArgumentException>(() => stream.Copy(another.Range(3), x));
        Assert.Equal(2, x.Sum());
    }
}
