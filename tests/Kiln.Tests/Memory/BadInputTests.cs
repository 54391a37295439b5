using System.Runtime.InteropServices;

namespace Kiln.Tests.Memory;

public class BadInputTests
{
    [Theory, EachDevice, DebugDevice]
    public void IndicesAreCheckedAgainstTheView(Device device)
    {
        using DeviceArray<int> whole = device.Allocate<int>(60);
        DeviceArray<int> part = whole.Slice(10, 20), empty = whole.Slice(5, 0);
        DeviceArray2D<int> image = whole.Reshape(10, 6);
        DeviceArray3D<int> volume = whole.Reshape(5, 4, 3);

        FailsAt(20, () => device.For(21, i => part[i] = 0));
        FailsAt(0, () => device.For(5, i => part[i - 1] = 0));
        FailsAt(0, () => device.For(1, i => empty[i] = 1));
        FailsAt(1L, () => device.For(2L, i => part[i << 32] = 0));
        FailsAt((10, 0), () => device.For(11, 1, (x, y) => image[x, y] = 0));
        FailsAt((0, 6), () => device.For(1, 7, (x, y) => image[x, y] = 0));
        FailsAt((0, 4, 0), () => device.For(1, 5, 1, (x, y, z) => volume[x, y, z] = 0));
        FailsAt((0, 0, 3), () => device.For(1, 1, 4, (x, y, z) => volume[x, y, z] = 0));
        Assert.Equal(new int[60], whole.ToArray());

        static void FailsAt(object index, Action launch) =>
            Assert.Equal(index, Assert.Throws<IndexOutOfRangeException>(launch).Data[DeviceAssertions.IndexKey]);
    }

    [Theory, EachDevice, DebugDevice]
    public void ANullArrayFailsOnlyWhereItIsUsed(Device device)
    {
        DeviceArray<int>? missing = null;
        using DeviceArray<int> result = device.Allocate<int>(2);
        using DeviceStream stream = device.CreateStream();
        stream.For(2, i => result[i] = missing == null ? 5 : missing[i]);
        Assert.Equal([5, 5], result.ToArray());
        Assert.Throws<NullReferenceException>(() => device.For(2, i => result[i] = missing![i]));
    }

    [Theory, EachDevice, DebugDevice]
    public void TheHostCannotIndex(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(8);
        device.For(8, i => array[i] = i);
        Action[] uses =
        [
            () => array[0] = 1, () => _ = array[99L], () => array.AsSpan(),
            () => _ = array.Reshape(4, 2)[0, 0], () => _ = array.Reshape(2, 2, 2)[0, 0, 0],
        ];
        Assert.All(uses, use => Assert.Contains("ToArray", Assert.Throws<InvalidOperationException>(use).Message));
    }

    [Theory, EachDevice, DebugDevice]
    public void ADisposedArrayAndItsViewsAreRefused(Device device)
    {
        DeviceArray<int> array = device.Allocate<int>(8), view = array.Slice(0), other = device.Allocate<int>(8);
        array.Dispose();
        array.Dispose();
        foreach (DeviceArray<int> gone in (DeviceArray<int>[])[array, view])
        {
            Action[] uses =
            [
                () => device.For(8, i => other[i] = gone[i]), () => gone.ToArray(), () => gone.CopyFrom(new int[8]),
                () => other.CopyTo(gone), () => gone.Slice(1), () => _ = gone.Pointer,
                () => Queue(device, stream => stream.For(8, i => other[i] = gone[i])),
                () => Queue(device, stream => stream.Copy(other, gone)),
            ];
            Assert.All(uses, use =>
                Assert.Equal("DeviceArray", Assert.Throws<ObjectDisposedException>(use).ObjectName));
        }
        device.IsUsable();
    }

    [Theory, EachDevice, DebugDevice]
    public void DisposingAViewLeavesTheArray(Device device)
    {
        using DeviceArray<int> array = device.Upload([1, 2, 3]);
        DeviceArray<int> view = array.Slice(1);
        view.Dispose();
        Assert.Throws<ObjectDisposedException>(view.ToArray);
        Assert.Equal([1, 2, 3], array.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void DisposedStreamsEventsAndHostArraysAreRefused(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(1);
        HostArray<int> host = device.AllocateHost<int>(1);
        DeviceStream stream = device.CreateStream();
        DeviceEvent recorded = stream.Record();
        foreach (IDisposable resource in (IDisposable[])[host, stream, recorded, host, stream, recorded])
            resource.Dispose();

        static void Refuses(string name, params Action[] uses) =>
            Assert.All(uses, use => Assert.EndsWith(name, Assert.Throws<ObjectDisposedException>(use).ObjectName));
        Refuses("HostArray", () => _ = host.Span, () => array.CopyTo(host));
        Refuses("DeviceEvent", recorded.Synchronize, () => Queue(device, other => other.Wait(recorded)));
        Refuses("DeviceStream", stream.Synchronize, () => stream.For(1, i => array[i] = 1),
            () => stream.For(0, i => { }), () => stream.Copy(array, array), () => stream.Record(),
            () => _ = stream.Handle);
    }

    [Theory, EachDevice, DebugDevice]
    public void WhatBelongsToAnotherDeviceIsRefused(Device device)
    {
        foreach (Device owner in Device.All.Where(other => other.Id != device.Id))
        {
            using DeviceArray<int> foreign = owner.Allocate<int>(4), own = device.Allocate<int>(4);
            using HostArray<int> host = owner.AllocateHost<int>(4);
            using DeviceStream stream = owner.CreateStream();
            Action[] uses =
            [
                () => device.For(4, i => own[i] = foreign[i]), () => own.CopyFrom(foreign), () => own.CopyTo(host),
                () => Queue(device, queue => queue.For(4, i => own[i] = foreign[i])),
                () => Queue(device, queue => queue.Copy(own, foreign)),
                () => Queue(device, queue => queue.Wait(stream.Record())),
                () => Queue(device, queue => queue.Record().ElapsedSince(stream.Record())),
            ];
            string cause = $"{owner.Id} cannot be used on {device.Id}";
            Assert.All(uses, use => Assert.Contains(cause, Assert.Throws<ArgumentException>(use).Message));
        }
        device.IsUsable();
    }

    [Theory, EachDevice, DebugDevice]
    public void MismatchedLengthsAreNamed(Device device)
    {
        using DeviceArray<int> five = device.Allocate<int>(5), six = device.Allocate<int>(6);
        using HostArray<int> host = device.AllocateHost<int>(6);
        using DeviceStream stream = device.CreateStream();
        Action[] uses =
        [
            () => five.CopyFrom(new int[6]), () => five.CopyTo(new int[6]), () => six.CopyTo(new int[5]),
            () => five.CopyTo(six), () => five.CopyFrom(host), () => five.Reshape(2, 3), () => five.Reshape(1, 2, 3),
            () => device.Upload<int>(new int[5], 3, 2), () => stream.Copy(five, six), () => stream.Copy(five, host),
            () => stream.Copy(host, five), () => stream.Copy(new int[6], five),
        ];
        Assert.All(
            uses, use => Assert.Matches("lengths differ.*(5.*6|6.*5)", Assert.Throws<ArgumentException>(use).Message));
    }

    [Theory, EachDevice, DebugDevice]
    public void SizesAndSlicesOutOfRangeNameTheArgument(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(6);
        using DeviceStream stream = device.CreateStream();
        Assert.Throws<ArgumentOutOfRangeException>("length", () => device.Allocate<int>(-1));
        Assert.Throws<ArgumentOutOfRangeException>("width", () => device.Allocate<int>(-1, -1));
        Assert.Throws<ArgumentOutOfRangeException>("depth", () => device.Allocate<int>(0, 1, -1));
        Assert.Throws<ArgumentOutOfRangeException>("length", () => device.AllocateHost<int>(-1));
        Assert.Throws<ArgumentOutOfRangeException>("start", () => array.Slice(7));
        Assert.Throws<ArgumentOutOfRangeException>("start", () => array.Slice(-1, 1));
        Assert.Throws<ArgumentOutOfRangeException>("length", () => array.Slice(1, long.MaxValue));
        Assert.Throws<ArgumentOutOfRangeException>("y", () => array.Reshape(3, 2).Row(2));
        Assert.Throws<ArgumentOutOfRangeException>("z", () => array.Reshape(3, 2, 1).Plane(1));
        Assert.Throws<ArgumentOutOfRangeException>("count", () => stream.For(-1, i => { }));
        Assert.Throws<ArgumentNullException>("elements", () => device.Upload((int[])null!));
        Assert.Throws<ArgumentNullException>("source", () => array.CopyFrom((HostArray<int>)null!));
        Assert.Throws<ArgumentNullException>("destination", () => stream.Copy(array, (DeviceArray<int>)null!));
        Assert.Throws<ArgumentNullException>("body", () => stream.For(1, (Action<int>)null!));
    }

    [Theory, EachDevice, DebugDevice]
    public void ExhaustedMemoryLeavesTheDeviceUsable(Device device)
    {
        Action[] uses =
        [
            () => device.Allocate<byte>(1L << 50), () => device.Allocate<byte>(long.MaxValue),
            () => device.Allocate<double>(long.MaxValue),
            () => device.Allocate<long>(int.MaxValue, int.MaxValue, int.MaxValue),
            () => device.AllocateHost<Large>(int.MaxValue),
        ];
        Assert.All(uses, use =>
            Assert.Contains("memory", Assert.Throws<DeviceException>(use).Message, StringComparison.OrdinalIgnoreCase));
        device.IsUsable();
    }

    /// <summary>Synchronises too, since the debug device meets an array only while it runs the body.</summary>
    private static void Queue(Device device, Action<DeviceStream> work)
    {
        using DeviceStream stream = device.CreateStream();
        work(stream);
    }

    [StructLayout(LayoutKind.Sequential, Size = 1 << 15)]
    private struct Large;
}
