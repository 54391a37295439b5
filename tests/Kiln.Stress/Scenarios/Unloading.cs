using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using Entry = System.Func<string, object>;

namespace Kiln.Stress.Scenarios;

/// <summary>This assembly is loaded once more, as a plug-in, which must be collected after it is unloaded.</summary>
public static class Unloading
{
    [Scenario]
    public static void APlugInLaunches(Run run)
    {
        long early = 0, code = Host.KernelCodeBytes;
        int rounds = run.IsCpu ? run.Size(3, 50) : 3;
        for (int round = 0; round < rounds; round++)
        {
            AssertUnloads(LaunchAll, launch => launch(run.Device.Id));
            Host.Collect(2);
            early = round == rounds / 2 ? Host.SettledBytes() : early;
        }
        long late = Host.SettledBytes();
        Console.WriteLine($"{early / Host.MiB} MiB after {rounds / 2 + 1} loads, {late / Host.MiB} after {rounds}");
        Assert.InRange(late - early, long.MinValue, 16 * Host.MiB);
        // Kernels of Kiln's own stay, such as the sum of a query, but each load has ten that must not.
        if (run.IsCpu)
            Assert.InRange(Host.KernelCodeBytes - code, 0, 4 * Environment.SystemPageSize);
    }

    [Scenario(CpuOnly = true)]
    public static void APlugInBringsItsOwnKiln(Run run) =>
        AssertUnloads(LaunchAll, launch => launch(run.Device.Id), withKiln: true);

    /// <summary>A kernel in use is not compiled again, however often the collector runs.</summary>
    [Scenario(CpuOnly = true)]
    public static void APlugInKeepsItsKernelsWhileItUsesThem(Run run) => AssertUnloads(LaunchOne, launch =>
    {
        launch(run.Device.Id);
        for (int round = 0; round < 5; round++)
        {
            Host.Collect();
            Assert.NotEqual(0, Host.KernelCodeBytes);
            launch(run.Device.Id);
        }
    });

    [Scenario]
    public static void TheHostsKernelsCallAPlugIn(Run run)
    {
        var results = new int[3];
        void Call(IComparable<int> atAPath, IComparable<int>[] inAGraph, Func<int, int> function, object[] unused)
        {
            run.Device.For(3, i => results[i] = atAPath.CompareTo(i));
            Assert.Equal([7, 6, 5], results);
            run.Device.For(3, i => results[i] = inAGraph[i % 2].CompareTo(i));
            Assert.Equal([7, 1, 5], results);
            run.Device.For(3, i => results[i] = function(i));
            Assert.Equal([7, 6, 5], results);
            run.Device.For(3, i => results[i] = unused[i % 2] == null ? 0 : 1);
            Assert.Equal([1, 1, 1], results);
        }

        void CallWith(IComparable<int> seven) => Call(seven, [seven, 2], seven.CompareTo, [seven, new()]);

        CallWith(new Seven());
        AssertUnloads(MakeSeven, make => CallWith((IComparable<int>)make("")));
        CallWith(new Seven());
    }

    [Scenario]
    public static void APlugInReadsAGraphThatTheHostKeeps(Run run)
    {
        int[][] rows = [[1], [2, 3]];
        using KeptGraph kept = run.Device.Keep(rows);
        AssertUnloads(MakeAdder, make => Assert.Equal([1, 5], ((Func<int[][], int[]>)make(run.Device.Id))(rows)));
    }

    private static void AssertUnloads(Entry entry, Action<Entry> use, bool withKiln = false)
    {
        WeakReference context = UseAndUnload(entry, use, withKiln);
        int collections = 0;
        for (; context.IsAlive && collections < (withKiln ? 100 : 10); collections++)
        {
            Host.Collect();
            // Kiln's own code stays until the threads that wait for streams have been idle for a second.
            Thread.Sleep(withKiln && context.IsAlive ? 100 : 0);
        }
        Assert.False(context.IsAlive, $"The plug-in is still loaded after {collections} collections.");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference UseAndUnload(Entry entry, Action<Entry> use, bool withKiln)
    {
        var context = new AssemblyLoadContext("plug-in", isCollectible: true);
        // The assertions remember the types that they have compared.
        context.LoadFromAssemblyPath(typeof(Assert).Assembly.Location);
        if (withKiln)
            context.LoadFromAssemblyPath(typeof(Device).Assembly.Location);
        var copy = (System.Reflection.MethodInfo)context.LoadFromAssemblyPath(typeof(Unloading).Assembly.Location)
            .ManifestModule.ResolveMethod(entry.Method.MetadataToken)!;
        use(copy.CreateDelegate<Entry>());
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    private static object LaunchAll(string id)
    {
        Device device = Device.Get(id);
        foreach (Action<Device, int> job in Jobs.All)
            job(device, 5);
        Jobs.Objects(device.With(new KernelOptions { Verify = true }), 2);
        var results = new int[3];
        device.For(3, new Squares(results));
        Assert.Equal([0, 1, 4], results);
        Assert.Throws<KernelCompileException>(() => device.For(1, Console.WriteLine));
        Assert.Throws<KernelCompileException>(() => device.For(1, i => Console.WriteLine(i)));
        return results;
    }

    private static object LaunchOne(string id)
    {
        Jobs.Arrays(Device.Get(id), 1);
        return id;
    }

    private static object MakeSeven(string _) => new Seven();

    private static object MakeAdder(string id) => (int[][] rows) =>
    {
        var sums = new int[rows.Length];
        Device.Get(id).For(rows.Length, i =>
        {
            foreach (int value in rows[i])
                sums[i] += value;
        });
        return sums;
    };

    private sealed class Seven : IComparable<int>
    {
        public int CompareTo(int other) => 7 - other;
    }

    private readonly struct Squares(int[] results) : IKernel
    {
        public void Execute(int index) => results[index] = index * index;
    }
}
