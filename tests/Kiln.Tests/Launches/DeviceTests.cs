using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln.Tests.Launches;

public class DeviceTests
{
    [Fact]
    public void EveryListedDeviceIsFoundByItsId()
    {
        Assert.Contains(Device.Cpu, Device.All);
        Assert.Distinct(Device.All.Select(device => device.Id));
        Assert.All(Device.All, device => Assert.Same(device, Device.Get(device.Id)));
        Assert.All(Device.All, device => Assert.NotEmpty(device.Name));
        Assert.All(Device.All, device => Assert.Matches($"(?i)^{device.Kind}(:[0-9]+)?$", device.Id));
        Assert.Same(Device.Cpu, Device.Get("cpu"));
        Assert.Same(Device.Debug, Device.Get("debug"));
    }

    [Fact]
    public void TheGpuIsAListedDeviceOrNull()
    {
        Device?[] candidates = [null, .. Device.All.Except([Device.Cpu, Device.Debug])];
        Assert.Contains(Device.Gpu, candidates);
    }

    [Fact]
    public void AnUnknownOrAbsentDeviceIsNamed()
    {
        Assert.Throws<ArgumentNullException>(() => Device.Get(null!));
        Assert.Contains("abacus", Assert.Throws<ArgumentException>(() => Device.Get("abacus")).Message);
        Assert.Contains("cuda", Assert.Throws<DeviceException>(() => Device.Get("cuda:99")).Message);
    }

    private static string DescribeDefault(string unused)
    {
        try
        {
            return Device.Default.Id;
        }
        catch (ArgumentException unknown)
        {
            return unknown.Message;
        }
    }

    [Theory, InlineData(null, "cpu"), InlineData("", "cpu")]
    [InlineData("debug", "debug"), InlineData("abacus", "abacus")]
    public void TheDefaultIsTheCpuUnlessTheEnvironmentNamesAnother(string? setting, string expected) =>
        Assert.Contains(expected, ChildProcess.Run(DescribeDefault, "", ("KILN_DEVICE", setting)));

    private static string UseWithoutNativeLibrary(string unused)
    {
        NativeLibrary.SetDllImportResolver(typeof(Device).Assembly, (name, _, _) => NativeLibrary.Load($"no-{name}"));
        Device.Debug.IsUsable();
        return Assert.Throws<PlatformNotSupportedException>(() => Device.Cpu).Message;
    }

    [Fact]
    public void APlatformWithoutTheNativeLibraryIsNamed() => Assert.Contains(
        RuntimeInformation.RuntimeIdentifier, ChildProcess.Run(UseWithoutNativeLibrary, "", ("KILN_DEVICE", null)));

    [Fact]
    public void TheDebugDeviceRunsAnythingOnTheClr()
    {
        var names = new string[3, 2];
        Device.Debug.For(2, 3, (x, y) => names[y, x] = Path.Combine($"{y}", $"{x}"));
        Assert.Equal(["0/0", "0/1", "1/0", "1/1", "2/0", "2/1"], names.Cast<string>());
    }

    [Fact]
    public void TheDebugDeviceReportsFaultsLikeTheOthers()
    {
        Device.Debug.ThrowsLikeClr<DivideByZeroException>(run => run.For(N, i => _ = 1 / (i - 7)));
        Device.Debug.ThrowsLikeClr<DivideByZeroException>(run => run.For((long)N, i => _ = 1 / (i - 7)));
        Device.Debug.ThrowsLikeClr<DivideByZeroException>(run => run.For(9, 9, (x, y) => _ = 1 / (x + 9 * y - 7)));
        Device.Debug.ThrowsLikeClr<DivideByZeroException>(run => run.For(3, 3, 3, (x, y, z) => _ = 1 / (x + y - z)));
    }

    [Theory, EachDevice]
    public void ARepeatedLaunchAllocatesNothing(Device device)
    {
        float[] x = new float[16], y = new float[16];
        float scale = 2;
        Action<int> line = i => y[i] += scale * x[i];
        Action<int, int> grid = (column, row) => x[4 * row + column] = scale;
        long AllocatedByLaunches()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int launch = 0; launch < 20; launch++)
            {
                device.For(16, line);
                device.For(4, 4, grid);
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        AllocatedByLaunches();
        Assert.Equal(0, AllocatedByLaunches());
    }

    [Theory, EachDevice]
    public void ALaunchKeepsNothingAlive(Device device)
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        WeakReference Launch()
        {
            var a = new int[N];
            device.For(N, i => a[i] = i);
            return new WeakReference(a);
        }

        WeakReference array = Launch();
        GC.Collect();
        Assert.False(array.IsAlive);
    }

    // The CLR makes exceptions of hardware faults with signal handlers, which LLVM must not replace.
    [Theory, EachDevice]
    public void TheHostsOwnNullChecksStillWork(Device device)
    {
        device.IsUsable();
        string[] texts = new string[1];
        Assert.Throws<NullReferenceException>(() => texts[0].Length);
        Assert.Throws<DivideByZeroException>(() => 7 / (texts.Length - 1));
    }
}
