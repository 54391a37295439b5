using Kiln.Tests.Memory;

// The tokens here are what is being tested.
#pragma warning disable xUnit1051

namespace Kiln.Tests.Diagnostics;

/// <summary>Progress comes between pieces of a launch, so a handler that cancels does so at a known point.</summary>
public class LongWorkTests
{
    private const int Many = 200_000;

    [Theory, EachDevice, DebugDevice]
    public void ALaunchWithoutEndStopsWhenCancelled(Device device)
    {
        int[] seen = [0];
        using var source = new CancellationTokenSource();
        var progress = new Handler(_ => Task.Run(source.Cancel).Wait());
        var stopped = Assert.Throws<OperationCanceledException>(() => device.For(1L << 50, i =>
        {
            if (i % 1024 == 0)
                seen[0] = 1;
        }, source.Token, progress));

        Assert.Equal((source.Token, 1), (stopped.CancellationToken, seen[0]));
        Assert.InRange(progress.Shares[^1], double.Epsilon, 0.01);
    }

    [Theory, EachDevice, DebugDevice]
    public void ACancelledLaunchLeavesTheRestUntouched(Device device)
    {
        int[] o = [.. Enumerable.Repeat(-1, Many)];
        void Fill(CancellationToken token, IProgress<double>? progress) =>
            device.For(Many, i => o[i] = i, token, progress);
        using var source = new CancellationTokenSource();
        source.Cancel();
        Assert.Throws<OperationCanceledException>(() => Fill(source.Token, null));
        Assert.DoesNotContain(o, value => value != -1);

        // Other threads may finish a short launch first.
        Exception? thrown =
            Record.Exception(() => Fill(default, new Handler(_ => throw new TimeZoneNotFoundException())));
        Assert.IsType<TimeZoneNotFoundException>(thrown);
        Assert.DoesNotContain(o.Index(), element => element.Item != -1 && element.Item != element.Index);

        var progress = new Handler();
        Fill(default, progress);
        Assert.Equal(Enumerable.Range(0, Many), o);
        progress.AssertRoseToOne();
    }

    [Theory, EachDevice, DebugDevice]
    public void SlicesCoverCellsGroupsAndItemsThatMakeObjectsOnce(Device device)
    {
        const int Width = 301, Height = 67;
        int[] counts = new int[Width * Height];
        var made = new int[counts.Length][];
        Handler cells = new(), groups = new(), makers = new();
        device.For(Width, Height, (x, y) => counts[y * Width + x]++, progress: cells);
        device.Launch(Width, Height, g => counts[g.GlobalIndex] += g.Index, progress: groups);
        device.With(new() { Progress = makers })
            .For(Width, Height, (x, y) => made[y * Width + x] = [counts[y * Width + x]++]);

        Assert.Equal(counts.Select((_, i) => 2 + i / Height), counts);
        Assert.Equal(counts, made.Select(array => array[0] + 1));
        Assert.All([cells, groups, makers], progress => progress.AssertRoseToOne());
    }

    [Theory, EachDevice, DebugDevice]
    public void TheProgressOfAQueryRisesOnce(Device device)
    {
        Action<Query<int>>[] results =
        [
            query => query.Aggregate((a, b) => a + b),
            query => query.Rows(4500).Sum().ToArray(),
            query => query.Scan().ToArray(),
            query => query.Where(v => v > 2).ToArray(),
        ];
        foreach (Action<Query<int>> result in results)
        {
            var progress = new Handler();
            result(device.With(new() { Progress = progress }).Range(9000).Select(i => i % 7));
            progress.AssertRoseToOne();
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AnItemsExceptionIsStillItsOwn(Device device)
    {
        int[] o = new int[1000];
        var progress = new Handler();
        var thrown = Assert.Throws<IndexOutOfRangeException>(() => device.For(1001, i => o[i] = i, progress: progress));
        Assert.Equal(1000, thrown.Data["Kiln.Index"]);
        Assert.DoesNotContain(1, progress.Shares);
    }

    [Theory, EachDevice]
    public async Task AStreamGoesOnQueueingBehindALaunchThatItCanCancel(Device device)
    {
        using DeviceArray<long> a = device.Allocate<long>(1), b = device.Allocate<long>(1);
        using DeviceStream stream = device.CreateStream(), other = device.CreateStream();
        void Add(long count, CancellationToken token = default, IProgress<double>? progress = null) =>
            stream.For(count, i =>
            {
                if (i % 1024 == 0)
                    Interlocked.Increment(ref a[0]);
            }, token, progress);

        var progress = new Handler();
        using DeviceEvent start = stream.Record();
        Add(1);
        Add(100 * 1024, progress: progress);
        Add(1);
        using DeviceEvent end = stream.Record();
        other.Wait(end);
        other.Copy(a, b);
        await other;
        Assert.Equal([102], b.ToArray());
        Assert.True(end.ElapsedSince(start) > TimeSpan.Zero);
        progress.AssertRoseToOne();

        using var source = new CancellationTokenSource();
        Add(1L << 50, source.Token);
        stream.Copy(a, b);
        Task finished = stream.SynchronizeAsync();
        Assert.False(finished.IsCompleted);
        await source.CancelAsync();
        Assert.Equal(
            source.Token, (await Assert.ThrowsAnyAsync<OperationCanceledException>(() => finished)).CancellationToken);
        Add(1);
        stream.Synchronize();
    }

    private sealed class Handler(Action<double>? action = null) : IProgress<double>
    {
        public List<double> Shares { get; } = [];

        public void Report(double value)
        {
            Shares.Add(value);
            action?.Invoke(value);
        }

        public void AssertRoseToOne()
        {
            Assert.Equal(Shares.Distinct().Order(), Shares);
            Assert.Equal(1, Shares[^1]);
        }
    }
}
