using Kiln.Tests.Tuning;

namespace Kiln.Tests.Cuda;

public class CudaGroupTests
{
    private static Device Gpu
    {
        get
        {
            Device? cuda = EachDeviceAttribute.Devices.FirstOrDefault(device => device.Kind == DeviceKind.Cuda);
            Assert.SkipWhen(cuda is null, "Needs a CUDA device.");
            return cuda;
        }
    }

    [Fact]
    public void GroupsBeyondTheLimitsOfAGridAndOfABlockAllRun()
    {
        const int Tall = 65_537;
        var visits = new int[Tall + 128];
        Gpu.Launch((1, Tall), (1, 1), g => visits[g.Index.Y] += g.Count.Y);
        Gpu.Launch((1, 1, 1), (1, 1, 128), g => visits[Tall + g.LocalIndex.Z] += Tall);
        Assert.DoesNotContain(visits, count => count != Tall);
    }

    [Fact]
    public void LanesDoNotGoOnWithAShuffleFromOneThatHasThrown()
    {
        int[] divisors = [.. Enumerable.Range(0, 40)], results = new int[40];
        Assert.Throws<DivideByZeroException>(() => Gpu.Launch(1, 40, g =>
            results[g.LocalIndex] = g.Subgroup.Shuffle(64 / divisors[g.LocalIndex], 0)));
        Assert.Equal(new int[32], results[..32]);
    }

    [Fact]
    public void AWaitForAnItemThatHasThrownEnds()
    {
        int[] flags = [0, 0];
        var thrown = Assert.Throws<DivideByZeroException>(() => Gpu.Launch(2, 33, g =>
        {
            if (g.GlobalIndex == 32)
                Volatile.Write(ref flags[0], 1 / flags[1]);
            while (Volatile.Read(ref flags[0]) == 0)
            {
            }
        }));
        Assert.Equal(32, thrown.Data[DeviceAssertions.IndexKey]);
    }

    [Fact]
    public void TheLaunchDecidesChecksOnGroupAndLocalIndices()
    {
        float[] source = new float[512], target = new float[512];
        string tuned = Device.ForTarget("cuda").Inspect(256, g =>
        {
            SharedArray<float> tile = g.SharedUninitialized<float>(g.Size);
            tile[g.LocalIndex] = source[g.Index * g.Size + g.LocalIndex];
            g.Barrier();
            target[g.GlobalIndex] = tile[g.Size - 1 - g.LocalIndex];
        }).Code;
        Assert.All(
            ["st.shared", "barrier.sync", "ld.shared", ".reqntid 256"], expected => Assert.Contains(expected, tuned));
        Assert.DoesNotContain("exit;", tuned);
    }

    private static string MultiplyMatrices(string unused)
    {
        var tests = new MatrixTileTests();
        tests.HalfMatricesOfAnyShapeAreMultiplied(Device.Get("cuda"));
        tests.BFloat16MatricesKeepTheRangeOfFloats(Device.Get("cuda"));
        return Device.Get("cuda").Name;
    }

    // The other tests meet Turing, which has neither asynchronous copies nor room for large blocks.
    [Fact]
    public void MatricesAreMultipliedOnHopper()
    {
        Assert.SkipWhen(Gpu.Capabilities.IsHardwareGpu, "Needs the simulator.");
        Assert.Contains("sm_90", ChildProcess.Run(MultiplyMatrices, "", ("KILN_SIMULATOR_ARCH", "90")));
    }
}
