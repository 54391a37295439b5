using Kiln.Tests.Memory;

namespace Kiln.Tests.Diagnostics;

public class VerifyTests
{
    private static readonly int[] StaticCounts = new int[4];
    private static int staticTotal;
    private static int[] staticRow = [];

    [Theory, EachDevice, DebugDevice]
    public void ReadingANeighboursResultIsCaughtAtAnySize(Device device)
    {
        foreach (int size in (int[])[3, 1000])
        {
            int[] sums = [.. Enumerable.Repeat(1, size)];
            Source line = Source.Here(below: 1);
            KernelVerifyException race = Fails(() => Verified(device).For(size - 1, i => sums[i + 1] += sums[i]));

            Assert.Equal((true, "sums", 2, "", 3, 2),
                (race.DependsOnOrder, race.Variable, race.Index, race.Field, race.Expected, race.Actual));
            Assert.Matches(
                $@"{line.Pattern}: sums\[2\] is 3 when the items run from first to last, but 2", race.Message);
            Assert.Equal(1, race.Data["Kiln.Index"]);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AnUpdateThatIsTheSameInEveryOrderIsStillARace(Device device)
    {
        const int Size = 300;
        int[] bins = [.. Enumerable.Range(0, Size)], counts = new int[Size];
        void Count() => Verified(device).For(Size, i => counts[bins[i]]++);
        Count();
        Assert.All(counts, count => Assert.Equal(1, count));

        foreach (int twin in (int[])[8, 135, 263])
        {
            bins[twin] = 7;
            KernelVerifyException race = Fails(Count);
            Assert.Equal(("counts", 7), (race.Variable, race.Index));
            Assert.Contains($"Items 7 and {twin} both write it.", race.Message);
            bins[twin] = twin;
        }
    }

    [Theory, EachDevice]
    public void TheFieldOfAnObjectOrAStructIsNamed(Device device)
    {
        Particle[] particles = [new(), new(), new()];
        particles[2].Partner = particles[1].Partner = particles[0].Partner = particles[1];
        KernelVerifyException race = Fails(() => Verified(device).For(3, i => particles[i].Partner!.Position.Y = i));
        Assert.Equal(("particles[1].Position", null, "Item2", 2f, 0f),
            (race.Variable, race.Index, race.Field, race.Expected, race.Actual));

        var grid = new (byte Tag, long Value)[2, 3];
        race = Fails(() => Verified(device).For(3, 2, (x, y) => grid[1, x].Value = y));
        Assert.Contains("grid[1, 0].Item2 is 1 ", race.Message);
        Assert.Contains("Item (0, 1) writes it.", race.Message);
    }

    [Theory, EachDevice]
    public void ObjectsThatItemsMakeAreComparedByWhatTheyHold(Device device)
    {
        var made = new Particle[8];
        int last = 7;
        void Make() => Verified(device)
            .For(8, i => made[Math.Min(i, last)] = new Particle { Partner = new Particle { Position = (i, 0) } });
        Make();
        Assert.Equal(5, made[5].Partner!.Position.X);
        last = 6;
        Assert.Contains("made[6].Partner.Position.Item1 is 7 ", Fails(Make).Message);
    }

    [Theory, EachDevice, DebugDevice]
    public void StaticsAndDeviceArraysAreUpdatedOnce(Device device)
    {
        using DeviceArray<int> whole = device.Upload([1, 2, 3, 4, 5, 6, 7, 8]);
        DeviceArray<int> from = whole.Slice(0, 4), to = whole.Slice(4, 4);
        (staticTotal, staticRow) = (0, [1, 1, 1, 1]);
        Array.Clear(StaticCounts);
        void Add() => Verified(device).For(4, i =>
        {
            to[i] += from[i];
            StaticCounts[i] += staticRow[i]++;
            Interlocked.Add(ref staticTotal, 10);
        });
        Add();
        Assert.Equal([1, 2, 3, 4, 6, 8, 10, 12], whole.ToArray());
        Assert.Equal([1, 1, 1, 1, 2, 2, 2, 2, 40], [.. StaticCounts, .. staticRow, staticTotal]);

        to = whole.Slice(1, 4);
        Assert.Equal("to", Fails(Add).Variable);
        Assert.Equal(80, staticTotal);
    }

    [Theory, EachDevice, DebugDevice]
    public void AStreamLeavesTheFailureToItsNextWait(Device device)
    {
        using DeviceArray<int> a = device.Upload([1, 2, 3, 4]);
        using DeviceStream stream = Verified(device).CreateStream();
        void Queue(int distance) => stream.For(3, i => a[i] = 2 * a[i + distance]);
        Queue(0);
        Queue(0);
        stream.Synchronize();
        Assert.Equal([4, 8, 12, 4], a.ToArray());
        Queue(1);
        Queue(0);
        Assert.Equal("a", Fails(stream.Synchronize).Variable);
        stream.Synchronize();
    }

    [Theory, EachDevice, DebugDevice]
    public void GroupsAreCheckedWithinAndAgainstEachOther(Device device)
    {
        using DeviceArray<int> o = device.Allocate<int>(24);
        (bool waits, int stride) = (true, 8);
        void Reverse() => Verified(device).Launch(3, 8, g =>
        {
            SharedArray<int> tile = g.Shared<int>(8);
            tile[g.LocalIndex] = g.GlobalIndex;
            if (waits || g.Index == 0)
                g.Barrier();
            o[g.Index * stride + g.LocalIndex] = tile[7 - g.LocalIndex];
        });
        Reverse();
        Assert.Equal(16, o.ToArray()[23]);
        stride = 4;
        o.CopyFrom(new int[24]);
        Assert.Contains("Groups 0 and 1 both write it.", Fails(Reverse).Message);
        (waits, stride) = (false, 8);
        // The debug device finds this race by itself.
        if (device.Id != "debug")
            Assert.Equal(("o", 8), Fails(Reverse) is var race ? (race.Variable, race.Index) : default);
    }

    [Theory, EachDevice]
    public void LibraryKernelsAndCapturedQueriesPass(Device device)
    {
        using DeviceArray<int> keys = Verified(device).Upload([3, 1, 2]);
        keys.Sort();
        IEnumerable<int> doubled = keys.ToArray().Select(key => 2 * key);
        int[] o = new int[2];
        Verified(device).For(2, i =>
        {
            foreach (int value in doubled)
                o[i] = 10 * o[i] + value;
        });
        Assert.Equal([246, 246], o);
    }

    [Theory, EachDevice(MathMode.Precise), EachDevice(MathMode.Fast)]
    public void InexactResultsRaiseNoAlarmAndHideNoRace(Device device, MathMode math)
    {
        const int Size = 200;
        float[] o = new float[Size];
        int[] steps = new int[Size], nanBits = new int[Size];
        int mask = -1;
        void Run() => device.With(new() { Verify = true, Math = math }).For(Size, i =>
        {
            float x = (i + 1) / (Size + 2f);
            for (int k = 0; k < 40; k++)
                x = MathF.Sin(MathF.PI * x) * 0.999f + 0.0001f;
            o[i & mask] = x;
            if (x > 0.5f)
                steps[i] = 1;
            nanBits[i] = BitConverter.SingleToInt32Bits(MathF.Sqrt(-1f - i));
        });
        Run();
        mask = 63;
        Assert.Equal("o", Fails(Run).Variable);
    }

    [Theory, EachDevice]
    public void TheOrderOfAtomicsRaisesNoAlarmAndHidesNoRace(Device device)
    {
        const int Size = 101;
        int[] count = [0], appended = new int[Size], own = new int[Size], winner = [-1];
        float[] total = [0];
        int mask = -1;
        void Run() => Verified(device).For(Size, i =>
        {
            appended[Interlocked.Increment(ref count[0]) % Size] = i;
            Interlocked.CompareExchange(ref winner[0], i, -1);
            Atomic.Add(ref total[0], 1f / (i + 1));
            own[i & mask] = i;
        });
        Run();
        Assert.Equal(Size, count[0]);
        mask = 63;
        Assert.Equal("own", Fails(Run).Variable);
    }

    [Theory, EachDevice]
    public void ItemsMayWriteOneValueOrDifferentBytes(Device device)
    {
        bool[] found = [false];
        long[] words = [0, 0];
        Verified(device).For(16, i =>
        {
            found[0] = true;
            System.Runtime.InteropServices.MemoryMarshal.AsBytes(words.AsSpan())[i] += 1;
        });
        Assert.Equal(0x0101010101010101, words[1]);
    }

    [Theory, EachDevice]
    public void AnExceptionPassesUnlessItDependsOnOrder(Device device)
    {
        int[] divisors = [1, 0, 1, 0], o = new int[4];
        Assert.Throws<DivideByZeroException>(() => Verified(device).For(4, i => o[i] = 1 / divisors[i]));

        divisors = [1, 0, 0, 0];
        KernelVerifyException race = Fails(() => Verified(device).For(3, i => divisors[i + 1] = 1 / divisors[i]));
        Assert.Contains("item 2 throws DivideByZeroException only when the items run from last to first", race.Message);
        Assert.Throws<DivideByZeroException>(race.Replay);
        race.Replay(0);
        Assert.Throws<ArgumentOutOfRangeException>(() => race.Replay(3));
    }

    [Theory, EachDevice]
    public void WithoutBoundsChecksABadIndexIsCaughtBeforeTheLaunch(Device device)
    {
        int[] o = new int[4];
        KernelVerifyException failure =
            Fails(() => device.With(new() { Verify = true, BoundsChecks = false }).For(5, i => o[i] = 1));
        Assert.Equal((false, 4), (failure.DependsOnOrder, failure.Data["Kiln.Index"]));
        Assert.IsType<IndexOutOfRangeException>(failure.InnerException);
        Assert.Equal(new int[4], o);
    }

    [Theory, EachDevice]
    public void ADeviceThatSeesOtherValuesIsCaught(Device device)
    {
        // Without a Refresh, launches see a kept graph as it was.
        Particle[] particles = [new() { Position = (1, 0) }, new() { Position = (2, 0) }];
        float[] o = new float[2];
        using KeptGraph kept = device.Keep(particles);
        void Run() => Verified(device).For(2, i => o[i] = particles[i].Position.X);
        Run();
        particles[1].Position.X = 5;
        KernelVerifyException failure = Fails(Run);
        Assert.Contains($"o[1] is 5 on the CLR, but 2 on {device.Id}.", failure.Message);
        Assert.False(failure.DependsOnOrder);
    }

    [Theory, EachDevice]
    public async Task AnotherThreadMayUseTheRestOfAnArray(Device device)
    {
        int[] a = new int[2000];
        bool isDone = false;
        Task<int> neighbour = Task.Run(() =>
        {
            int writes = 0;
            while (!Volatile.Read(ref isDone))
                Volatile.Write(ref a[1999], ++writes);
            return writes;
        });
        try
        {
            for (int round = 0; round < 20; round++)
                Verified(device).For(1000, i => a[i]++);
        }
        finally
        {
            Volatile.Write(ref isDone, true);
        }
        Assert.Equal((await neighbour, 20), (a[1999], a[0]));
    }

    [Fact]
    public void TheEnvironmentTurnsItOn() =>
        Assert.StartsWith("This kernel's result depends", ChildProcess.Run(Race, "", ("KILN_VERIFY", "1")));

    [Fact]
    public unsafe void AKernelThatFollowsAPointerRunsOnce()
    {
        int value = 0;
        int* pointer = &value;
        Verified(Device.Cpu).For(1, i => pointer[i]++);
        Assert.Equal(1, value);
    }

    private static string Race(string _)
    {
        int[] last = [0];
        return Fails(() => Device.Cpu.For(2, i => last[i / 2] = i)).Message;
    }

    private static Device Verified(Device device) => device.With(new KernelOptions { Verify = true });

    private static KernelVerifyException Fails(Action launch) => Assert.Throws<KernelVerifyException>(launch);

    private sealed class Particle
    {
        public (float X, float Y) Position;
        public Particle? Partner;
    }
}
