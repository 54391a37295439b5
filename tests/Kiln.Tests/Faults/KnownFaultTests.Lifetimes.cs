using System.Diagnostics;
using System.Runtime.CompilerServices;
using Kiln.Tests.Memory;

namespace Kiln.Tests.Faults;

public partial class KnownFaultTests
{
    private static void Compact()
    {
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        GC.WaitForPendingFinalizers();
    }

    [Theory, EachDevice]
    public void TheSourceOfAQueuedCopyMayMoveAndDie(Device device)
    {
        using DeviceArray<int> array = device.Allocate<int>(5000);
        using DeviceStream stream = device.CreateStream();
        stream.Delay();
        stream.Copy<int>(Ints(5000, 1), array);
        Compact();
        int[][] successors = Make(10, seed => Ints(5000, 2 + seed));
        Assert.Equal(Ints(5000, 1), array.ToArray());
        GC.KeepAlive(successors);
    }

    /// <summary>Takes the only reference to an array away while the launch that uses it is under way.</summary>
    private sealed class Thief(Device device) : IProgress<double>
    {
        public DeviceArray<int>? Array;
        public readonly List<DeviceArray<int>> Successors = [];

        public void Report(double value)
        {
            if (Array == null)
                return;
            Array = null;
            Compact();
            Successors.Add(device.Upload(new int[300_000]));
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public void Allocate() => Array = device.Upload(Make(300_000, i => i));
    }

    [Theory, EachDevice]
    public void NoFinalizerFreesTheArrayOfARunningKernel(Device device)
    {
        var thief = new Thief(device);
        thief.Allocate();
        var o = new int[20_000];
        device.With(new KernelOptions { Progress = thief }).For(o.Length, i => o[i] = thief.Array![i * 15]);
        Assert.Single(thief.Successors).Dispose();
        Assert.Equal(Make(o.Length, i => i * 15), o);
    }

    [Theory, EachDevice]
    public void ConcurrentLaunchesShareNoBuffer(Device device) => Parallel.For(0, 24, seed =>
    {
        var o = new int[N];
        device.For(N, i =>
        {
            Span<int> own = stackalloc int[16];
            own[(i + seed) % 16] = seed;
            o[i] = own[(i + seed + o[i]) % 16] + i;
        });
        Assert.Equal(Make(N, i => seed + i), o);
        Assert.Equal(o.Sum(), device.Query(o).Sum());
    });

    private abstract record Step
    {
        public abstract int Apply(int x);
    }

    private sealed record Add(int Term) : Step
    {
        public override int Apply(int x) => x + Term;
    }

    private sealed record Lookup(Dictionary<string, int> Table) : Step
    {
        public override int Apply(int x) => Table[x % 2 == 0 ? "even" : "odd"];
    }

    /// <summary>The order of the classes differs with the argument, and hash codes with the process.</summary>
    private static string RunSteps(string idAndOrder)
    {
        Step[] steps = [new Add(5), new Lookup(new() { ["even"] = 20, ["odd"] = 10 })];
        if (idAndOrder.EndsWith(" reversed"))
            Array.Reverse(steps);
        var o = new int[2];
        Device.Get(idAndOrder.Split(' ')[0]).For(2, i => o[i] = steps[i].Apply(1));
        return $"{o.Sum()}";
    }

    [Theory, EachDevice]
    public void NothingThatVariesBetweenProcessesMissesTheCache(Device device)
    {
        using var cache = new TemporaryFolder();
        Assert.Equal("16", ChildProcess.Run(RunSteps, device.Id, ("KILN_CACHE", cache.Path)));
        string[] entries = cache.Files;
        Assert.Equal("16", ChildProcess.Run(RunSteps, $"{device.Id} reversed", ("KILN_CACHE", cache.Path)));
        Assert.Equal(entries, cache.Files);
    }

    private static class Swapped
    {
        public static readonly int[] Current = [1], Next = [0];

        static Swapped()
        {
            foreach (Device device in EachDeviceAttribute.Devices)
            {
                for (int round = 0; round < 3; round++)
                {
                    device.For(1, i => Next[i] = 2 * Current[i]);
                    (Current, Next) = (Next, Current);
                }
            }
        }
    }

    [Fact]
    public void AStaticConstructorMayChangeAReadOnlyFieldBetweenLaunches() =>
        Assert.Equal(1 << (3 * EachDeviceAttribute.Devices.Count), Swapped.Current[0]);

    private static string LibrariesAfterALaunch(string id)
    {
        Device.Get(id).IsUsable();
        return string.Join(' ', Process.GetCurrentProcess().Modules.Cast<ProcessModule>().Select(m => m.ModuleName));
    }

    // Drivers and their compilers are what takes seconds to start.
    [Theory, EachDevice]
    public void AFirstLaunchLoadsNoDriverButItsOwn(Device device)
    {
        string loaded = ChildProcess.Run(LibrariesAfterALaunch, device.Id);
        foreach ((string api, string library) in
            (ReadOnlySpan<(string, string)>)[("cuda", "libcuda."), ("vulkan", "libvulkan."), ("opencl", "libOpenCL.")])
        {
            // NVIDIA's other drivers are built on its driver for CUDA.
            if (api != "cuda" || !device.Capabilities.IsHardwareGpu)
                Assert.Equal(device.Id.StartsWith(api), loaded.Contains(library));
        }
    }
}
