using System.Diagnostics;

namespace Kiln.Stress.Scenarios;

/// <summary>Too little of something is an exception that names it, after which launches go on.</summary>
public static class Scarcity
{
    private const long GroupBytes = 512 * Host.MiB;

    [Scenario]
    public static void OneCore(Run run)
    {
        int core = (int)nint.TrailingZeroCount(Process.GetCurrentProcess().ProcessorAffinity);
        using var child = new Child(((Action<Run>)LaunchOnOneCore).Method, run, [], "taskset", "--cpu-list", $"{core}");
        child.Expect();
    }

    [Scenario("KILN_CACHE=off", CpuOnly = true)]
    public static void LittleAddressSpace(Run run)
    {
        Device device = run.Device;
        using DeviceStream stream = device.CreateStream();
        using DeviceArray<int> array = device.Allocate<int>(1);
        void AssertRefused(long room, string cause, Action action)
        {
            Host.Limit(Host.Resource.AddressSpace, Host.AddressSpaceBytes + room);
            var thrown = Assert.Throws<DeviceException>(action);
            Host.Limit(Host.Resource.AddressSpace, -1);
            Assert.Contains(cause, thrown.Message);
        }

        AssertRefused(1024 * Host.MiB, "Out of memory", () => device.Allocate<byte>(2048 * Host.MiB));
        AssertRefused(7 * Host.MiB, "refused a thread", () => stream.Copy<int>([1], array));
        AssertRefused(128 * Host.MiB, "refused a thread", () => Numbered.Launch(device, 1));
        AssertRefused(1024 * Host.MiB, "address space", () => Jobs.Objects(device, 1));
        stream.Copy<int>([2], array);
        Assert.Equal([2], array.ToArray());
        Numbered.Launch(device, 1);
        Jobs.Objects(device, 1);
    }

    /// <summary>A kernel that has run for a while is compiled again, which must not fail its launch.</summary>
    [Scenario("KILN_CACHE=off", "KILN_TUNE=eager", CpuOnly = true)]
    public static void NoRoomToCompileBetterCode(Run run)
    {
        int divisor = 7;
        var results = new int[10_000];
        void Launch() => run.Device.For(results.Length, i => results[i] += i / divisor);

        Launch();
        Host.Limit(Host.Resource.AddressSpace, Host.AddressSpaceBytes + 128 * Host.MiB);
        for (int round = 0; round < 20; round++)
            Launch();
        Assert.Equal(Make(results.Length, i => 21 * (i / 7)), results);
    }

    [Scenario("DOTNET_GCHeapHardLimit=0x4000000")]
    public static void ASmallManagedHeap(Run run)
    {
        Assert.Throws<DeviceException>(() => run.Device.AllocateHost<byte>(100 << 20));
        var made = new byte[100][];
        void MakeArrays(int bytes) => run.Device.For(made.Length, i => made[i] = new byte[bytes]);

        Assert.Throws<OutOfMemoryException>(() => MakeArrays(1 << 20));
        Array.Clear(made);
        MakeArrays(1000);
        Assert.All(made, array => Assert.Equal(1000, array.Length));
    }

    /// <summary>Linux refuses nothing in a control group, but kills the process that uses too much.</summary>
    [Scenario(CpuOnly = true, FullOnly = true)]
    public static void AControlGroupWithLittleMemory(Run run)
    {
        string[][] groups = [.. File.ReadLines("/proc/self/cgroup").Select(line => line.Split(':'))];
        string[] own = Array.Find(groups, group => group[1] == "memory") ?? groups[^1];
        string folder = $"/sys/fs/cgroup/{own[1]}{own[2]}/kiln-stress-{Environment.ProcessId}";
        try
        {
            Directory.CreateDirectory(folder);
            File.WriteAllText($"{folder}/{(own[1] == "" ? "memory.max" : "memory.limit_in_bytes")}", $"{GroupBytes}");
        }
        catch (Exception denied) when (denied is IOException or UnauthorizedAccessException)
        {
            if (Directory.Exists(folder))
                Directory.Delete(folder);
            Child.Skip($"This process may not limit its children's memory: {denied.Message}");
        }
        try
        {
            using var child = new Child(((Action<Run>)FillTheGroup).Method, run, [],
                "sh", "-c", "echo $$ >\"$0/cgroup.procs\" && exec \"$@\"", folder);
            child.Expect();
        }
        finally
        {
            Directory.Delete(folder);
        }
    }

    private static void LaunchOnOneCore(Run run)
    {
        Assert.Equal(1, Device.Cpu.Capabilities.ComputeUnits);
        Threads.Run(4, thread => Array.ForEach(Jobs.All, job => job(run.Device, thread)));
    }

    private static void FillTheGroup(Run run)
    {
        Device device = run.Device;
        Assert.InRange(device.Capabilities.MemoryBytes, GroupBytes / 2, GroupBytes);
        var lists = new Jobs.Node?[N];
        void MakeObjectsWithoutEnd() => Assert.Throws<InsufficientMemoryException>(() => device.For(N, i =>
        {
            Jobs.Node? list = null;
            for (int k = 0; k >= 0; k++)
                list = new Jobs.Node(k) { Next = list };
            lists[i] = list;
        }));

        MakeObjectsWithoutEnd();
        List<DeviceArray<int>> arrays = [];
        Assert.Throws<DeviceException>(void () =>
        {
            while (true)
            {
                DeviceArray<int> array = device.Allocate<int>(Host.MiB);
                arrays.Add(array);
                device.For(array.Length, i => array[i] = i);
            }
        });
        MakeObjectsWithoutEnd();
        arrays.ForEach(array => array.Dispose());
        Array.ForEach(Jobs.All, job => job(device, 1));
    }
}
