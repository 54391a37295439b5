using System.Runtime.InteropServices;
using Kiln.Tests.Memory;

namespace Kiln.Tests.Algorithms;

public class RadixSortTests
{
    private enum Level : sbyte { Low = -5, High = 7 }

    private record struct Wide(long A, byte B, int C);

    [Theory, EachDevice, DebugDevice]
    public void IntsAreSortedAtEverySize(Device device)
    {
        foreach (int size in Sizes.Of(device, [0, 1, 2, 32, 33, 257, 5121], 1280, 1281, 5120, 98_304, 98_305, 400_003))
            AssertSorts(device, Ints(size, size));
    }

    [Theory, EachDevice]
    public void SkewedKeysAreSplitAgain(Device device)
    {
        device.RequireHardware();
        const int Size = 300_000;
        AssertSorts(device, [int.MaxValue, .. Ints(Size, 1, -9, 1 << 18), int.MinValue]);
        AssertSorts(device, [.. Ints(Size, 2, 5, 7), .. EdgeInts]);
        AssertSorts(device, Make(Size, i => Size - i));
        AssertSorts(device, new int[Size]);
    }

    [Theory, EachDevice, DebugDevice]
    public void FloatsKeepTheirBitsAndTheOrderOfZerosAndNaNs(Device device)
    {
        float[] special =
            [.. EdgeFloats, BitConverter.UInt32BitsToSingle(0x7F80_0001), BitConverter.UInt32BitsToSingle(~0u)];
        foreach (int size in Sizes.Of(device, [5, 500], 150_000))
        {
            float[] keys = [.. special, .. Floats(size, 3, -1, 1), .. Random<float>(size), .. special];
            AssertSorts(device, keys);
        }
        AssertSorts(device, [0f, -0f, 0f, float.NaN]);
    }

    [Theory, EachDevice, DebugDevice]
    public void PairsAreStable(Device device)
    {
        foreach (int size in Sizes.Of(device, [0, 1, 31, 700, 4097], 4096, 49_153, 200_000))
        {
            int[] keys = Ints(size, size, -50, 50), values = Make(size, i => i);
            int[] expected = [.. values.OrderBy(i => keys[i])], sorted = [.. keys.Order()];
            device.Sort(keys, values);
            Assert.Equal(sorted, keys);
            Assert.Equal(expected, values);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void LongKeysThatShareTheirLeadingDigitsAreTakenApart(Device device)
    {
        foreach (int size in Sizes.Of(device, [200], 30_000))
        {
            double[] keys =
                [.. EdgeDoubles, .. Random<double>(size), .. Doubles(size, 1, 1, 1 + 1e-13), .. EdgeDoubles];
            Wide[] values = Make(keys.Length, i => new Wide(-i, (byte)i, i));
            Wide[] expected = [.. values.OrderBy(value => keys[value.C])];
            device.SortBy(values, value => keys[value.C]);
            Assert.Equal(expected, values);
        }
    }

    [Theory, EachDevice]
    public void EnumsOfOneByteTakeOnePass(Device device)
    {
        foreach (int size in Sizes.Of(device, [5200], 400_000))
            AssertSorts(device, Random<Level>(size));
    }

    [Fact]
    public void EveryPrimitiveHasItsOrder()
    {
        Action[] checks =
        [
            Check<byte>, Check<sbyte>, Check<short>, Check<ushort>, Check<char>, Check<uint>, Check<long>, Check<ulong>,
            Check<nint>, Check<nuint>, Check<Half>, Check<double>, Check<Level>,
        ];
        Assert.All(checks, check => check());
        AssertSorts(Device.Debug, Make(99, i => i % 3 == 0));

        static void Check<T>() where T : unmanaged => AssertSorts(Device.Debug, Random<T>(999));
    }

    [Theory, EachDevice, DebugDevice]
    public void OnlyTheSliceChanges(Device device)
    {
        int[] expected = Ints(100, 4), host = [.. expected];
        using DeviceArray<int> array = device.Upload(expected);
        array.Slice(3, 90).Sort();
        device.Sort(host.AsSpan(3, 90));
        Array.Sort(expected, 3, 90);
        Assert.Equal(expected, array.ToArray());
        Assert.Equal(expected, host);
    }

    [Theory, EachDevice]
    public void BadPairsAreRefusedUntouched(Device device)
    {
        int[] host = [3, 2, 1, 0];
        using DeviceArray<int> keys = device.Upload(host), gone = device.Upload(host);
        using DeviceArray<int> foreign = Device.Debug.Upload(host);
        gone.Dispose();
        Assert.Contains("lengths", Assert.Throws<ArgumentException>(() => keys.Sort(keys.Slice(1))).Message);
        Assert.Contains(
            "overlaps", Assert.Throws<ArgumentException>(() => keys.Slice(1).Sort(keys.Slice(0, 3))).Message);
        Assert.Contains("overlaps", Assert.Throws<ArgumentException>(() => device.Sort(host, host)).Message);
        Assert.Contains("debug", Assert.Throws<ArgumentException>(() => keys.Sort(foreign)).Message);
        Assert.Throws<ObjectDisposedException>(() => gone.Sort());
        Assert.Throws<ArgumentNullException>("values", () => keys.Sort((DeviceArray<int>)null!));
        Assert.Throws<ArgumentNullException>("array", () => device.Sort((int[])null!));
        Assert.Equal([3, 2, 1, 0, 3, 2, 1, 0], [.. host, .. keys.ToArray()]);
    }

    private static T[] Random<T>(int count) where T : unmanaged =>
        MemoryMarshal.Cast<ulong, T>(Bits(count, count))[..count].ToArray();

    /// <summary>LINQ's sort is stable, and the bytes tell equal keys apart.</summary>
    private static void AssertSorts<T>(Device device, T[] keys) where T : unmanaged
    {
        using DeviceArray<T> array = device.Upload(keys);
        array.Sort();
        T[] expected = [.. keys.OrderBy(key => key)];
        Assert.True(
            MemoryMarshal.AsBytes(expected.AsSpan()).SequenceEqual(MemoryMarshal.AsBytes(array.ToArray().AsSpan())),
            $"{keys.Length} keys of {typeof(T).Name} are out of order.");
    }
}
