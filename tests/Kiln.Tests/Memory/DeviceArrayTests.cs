using System.Runtime.InteropServices;

namespace Kiln.Tests.Memory;

public class DeviceArrayTests
{
    [Theory, EachDevice, DebugDevice]
    public void NewArraysAreZeroedEvenWhereMemoryIsReused(Device device)
    {
        foreach (int length in (int[])[0, 1, N, 300_000])
        {
            device.Upload(Make(length, _ => -1)).Dispose();
            using DeviceArray<int> array = device.Allocate<int>(length);
            Assert.Equal((length, length), (array.Length, array.LongLength));
            Assert.Equal(length, array.ToArray().AsSpan().Count(0));
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void ElementsStayOnTheDeviceBetweenLaunches(Device device)
    {
        int[] input = Ints(N, seed: 1);
        using DeviceArray<int> x = device.Upload(input), y = device.Allocate<int>(N);
        for (int round = 0; round < 3; round++)
            device.For(y.Length, i => y[i] += x[x.Length - 1 - i]);
        Assert.Equal(Make(N, i => 3 * input[N - 1 - i]), y.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void KernelsMixResidentAndOrdinaryArrays(Device device)
    {
        int[] input = Ints(N, seed: 2), output = new int[N];
        using DeviceArray<int> resident = device.Upload(input);
        device.For((long)N, i => output[i] = resident[i] ^ input[N - 1 - i]);
        Assert.Equal(Make(N, i => input[i] ^ input[N - 1 - i]), output);
    }

    [Theory, EachDevice, DebugDevice]
    public void StructsAreUpdatedInPlace(Device device)
    {
        (byte Tag, long Value, short Tail)[] input = Make(N, i => ((byte)i, (long)i << 33, (short)-i));
        using var array = device.Upload(input);
        device.For(N, i => array[i].Value += array[i].Tag);
        Assert.Equal(input.Select(item => item with { Value = item.Value + item.Tag }), array.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void AtomicsAndSpansReachTheElements(Device device)
    {
        int[] input = Ints(N * 4, seed: 3, from: 0, below: 100);
        using DeviceArray<int> values = device.Upload(input), total = device.Allocate<int>(1);
        device.For(N, i =>
        {
            foreach (int value in values.AsSpan().Slice(i * 4, 4))
                Interlocked.Add(ref total[0], value);
        });
        Assert.Equal([input.Sum()], total.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void WritesThroughASliceReachOnlyItsElements(Device device)
    {
        using DeviceArray<byte> whole = device.Allocate<byte>(N);
        DeviceArray<byte> part = whole.Slice(2).Slice(1, 70), empty = whole.Slice(N);
        device.For(part.Length, i => part[i] = (byte)(i + 1));
        empty.CopyFrom([]);
        Assert.Equal(Make(N, i => (byte)(i is >= 3 and < 73 ? i - 2 : 0)), whole.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void OverlappingViewsAlias(Device device)
    {
        using DeviceArray<int> whole = device.Allocate<int>(N + 1), seen = device.Allocate<int>(N);
        DeviceArray<int> shifted = whole.Slice(1);
        device.For(N, i =>
        {
            whole[i + 1] = 1;
            shifted[i] = i;
            seen[i] = whole[i + 1];
        });
        Assert.Equal(Make(N, i => i), seen.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void CopiesGoInAllDirections(Device device)
    {
        int[] input = Ints(N, seed: 4), output = new int[N];
        using DeviceArray<int> first = device.Allocate<int>(N), second = device.Allocate<int>(N);
        using HostArray<int> host = device.AllocateHost<int>(N);
        first.CopyFrom(input);
        first.CopyTo(host);
        Assert.Equal(input, host.ToArray());

        host.Span.Reverse();
        second.CopyFrom(host);
        first.CopyFrom(second);
        first.CopyTo(output);
        Assert.Equal(Enumerable.Reverse(input), output);
    }

    [Theory, EachDevice, DebugDevice]
    public void OverlappingCopiesReadBeforeTheyWrite(Device device)
    {
        int[] expected = Ints(5000, seed: 5);
        using DeviceArray<int> array = device.Upload(expected);
        using DeviceStream stream = device.CreateStream();
        foreach ((int from, int to) in ((int, int)[])[(0, 7), (9, 1), (3, 3)])
        {
            array.Slice(from, 4000).CopyTo(array.Slice(to, 4000));
            stream.Copy(array.Slice(from, 4000), array.Slice(to, 4000));
            Array.Copy(expected, from, expected, to, 4000);
            Array.Copy(expected, from, expected, to, 4000);
        }
        Assert.Equal(expected, array.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void TwoIndicesHaveXAsTheFastOne(Device device)
    {
        using DeviceArray2D<int> image = device.Upload<int>(Make(35, i => i), 7, 5);
        using DeviceArray2D<int> turned = device.Allocate<int>(5, 7);
        device.For(turned.Width, turned.Height, (x, y) => turned[x, y] = image[y, x]);
        Assert.Equal(Make(35, i => i % 5 * 7 + i / 5), turned.ToArray());
        Assert.Equal(Make(7, x => 14 + x), image.Row(2).ToArray());

        DeviceArray2D<int> band = image.Slice(1, 3);
        device.For(band.Width, band.Height, (x, y) => band[x, y] = -1);
        Assert.Equal(Make(35, i => i is >= 7 and < 28 ? -1 : i), image.Flatten().ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void ThreeIndicesHaveZAsTheSlowOne(Device device)
    {
        using DeviceArray3D<int> volume = device.Allocate<int>(5, 3, 4);
        device.For(volume.Width, volume.Height, volume.Depth, (x, y, z) => volume[x, y, z] = z * 100 + y * 10 + x);
        int[] expected = Make(60, i => i / 15 * 100 + i / 5 % 3 * 10 + i % 5);
        Assert.Equal(expected, volume.ToArray());
        Assert.Equal([210, 211, 212, 213, 214], volume.Plane(2).Row(1).ToArray());
        Assert.Equal(expected[15..45], volume.Slice(1, 2).ToArray());
        Assert.Equal(expected[10..20], volume.Flatten().Reshape(10, 6).Row(1).ToArray());
        Assert.Equal(expected[30..], volume.Flatten().Reshape(10, 3, 2).Plane(1).ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void IndicesGoPastTwoToThe31(Device device)
    {
        const long Length = (1L << 32) + 1000;
        Device holder = device.Id == Device.Debug.Id ? Device.Cpu : device;
        Assert.SkipWhen(holder.Capabilities.MemoryBytes < Length + (1L << 30), "The device is too small.");
        Assert.SkipWhen(holder.Capabilities.MaxAllocationBytes < Length, "The driver allows no array this large.");
        using DeviceArray<byte> array = device.Allocate<byte>(Length);
        DeviceArray2D<byte> rows = array.Slice(0, 65_536L * 65_536).Reshape(65_536, 65_536);

        device.For(3L, i => array[array.LongLength - 1 - i] = (byte)(i + 1));
        device.For(1, i => rows[65_535 - i, 65_535 - i] = (byte)(array[Length - 1] + 7));
        device.For(1, i => array[int.MaxValue - i] = 9);

        Assert.Equal([0, 3, 2, 1], array.Slice(Length - 4).ToArray());
        Assert.Equal([8, 0], array.Slice(uint.MaxValue, 2).ToArray());
        Assert.Equal([9, 0], array.Slice(int.MaxValue, 2).ToArray());
        Assert.Throws<IndexOutOfRangeException>(() => device.For(1, i => array[int.MinValue + i] = 1));
        Assert.Throws<IndexOutOfRangeException>(() => device.For(1L, i => array[Length + i] = 1));
        Assert.Contains("LongLength", Assert.Throws<OverflowException>(() => array.Length).Message);
        Assert.Throws<OverflowException>(() => device.For(1, i => array[i] = (byte)array.Length));
        Assert.Throws<InvalidOperationException>(array.ToArray);
    }

    [Theory, EachDevice, DebugDevice]
    public void OtherOptionsShareTheArrays(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(N);
        device.With(new KernelOptions { BoundsChecks = false }).For(N, i => array[i] = i);
        Assert.Equal(Make(N, i => i), array.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void PointersAreAlignedAndFollowSlices(Device device)
    {
        using DeviceArray<double> array = device.Allocate<double>(N);
        Assert.NotEqual(0, array.Pointer);
        Assert.Equal(0, array.Pointer % 64);
        Assert.Equal(array.Pointer + 5 * sizeof(double), array.Slice(5).Pointer);
    }

    [Theory, EachDevice, DebugDevice]
    public void HostArraysAreZeroedAndSliced(Device device)
    {
        using HostArray<int> host = device.AllocateHost<int>(N), empty = device.AllocateHost<int>(0);
        host.Slice(10, 2).Span.Fill(7);
        Assert.Equal(Make(N, i => i is 10 or 11 ? 7 : 0), host.ToArray());
        Assert.Equal(7, Marshal.ReadInt32(host.Slice(11).Pointer));
        Assert.Equal(0, empty.Span.Length);
    }

    [Theory, EachDevice]
    public void ALaunchOverResidentArraysAllocatesNothing(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(4);
        using DeviceStream stream = device.CreateStream();
        Action<int> body = i => array[i]++;
        long Launch()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            device.For(4, body);
            stream.For(4, body);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        Launch();
        Assert.Equal(0, Launch());
        Assert.Equal([4, 4, 4, 4], array.ToArray());
    }
}
