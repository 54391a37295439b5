using Kiln.Tests.FSharp;
using Kiln.Tests.Memory;
using static Kiln.Tests.Queries.QueryInputs;

namespace Kiln.Tests.Queries;

public class SequenceTests
{
    [Theory, EachDevice, DebugDevice]
    public void WhereKeepsTheOrder(Device device)
    {
        foreach (int size in Sizes)
        {
            int[] x = Ints(size, seed: size, 0, 100);
            using DeviceArray<int> resident = device.Upload(x), kept = device.Allocate<int>(size);
            foreach (int limit in size > 2000 ? [50] : (int[])[0, 3, 50, 100])
            {
                Query<int> small = resident.Where(v => v < limit);
                int[] expected = [.. x.Where(v => v < limit)];
                AssertSame(expected, small.ToArray());
                AssertSame(expected, kept.Slice(0, small.CopyTo(kept)).ToArray());
            }
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void WhereKeepsStructsAndObjects(Device device)
    {
        Affine[] functions = Affines(300);
        using DeviceArray<Affine> rising = device.Query(functions).Where(f => f.Scale > 0).ToDeviceArray();
        AssertSame([.. functions.Where(f => f.Scale > 0)], rising.ToArray());

        string[] words = Make(N, i => $"{i * i}");
        Assert.Equal(
            words.Where(word => word.Length == 3), device.Query(words).Where(word => word.Length == 3).ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void ScansKeepTheOrder(Device device)
    {
        var seed = new Affine(3, 5);
        foreach (int size in Sizes)
        {
            Affine[] x = Affines(size), seeded = x.Prepend(seed).Running(Affine.Compose);
            AssertSame(x.Running(Affine.Compose), device.Query(x).Scan(Affine.Compose).ToArray());
            AssertSame(seeded[..^1], device.Query(x).ExclusiveScan(seed, Affine.Compose).ToArray());
            if (size < 2000)
                AssertSame(seeded[1..], device.Query(x).Scan(seed, Affine.Compose).ToArray());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void SumsAreScannedInPlace(Device device)
    {
        foreach (int size in Sizes.Append(140_001))
        {
            int[] x = Ints(size, seed: size);
            using DeviceArray<int> resident = device.Upload(x);
            Assert.Equal(size, resident.Scan().CopyTo(resident));
            AssertSame(x.Running((a, b) => a + b), resident.ToArray());
        }
    }

    [Theory, EachDevice]
    public void LongQueriesUseEveryLevelOfTiles(Device device)
    {
        device.RequireHardware();
        const int Length = 5_000_011;
        int[] x = Ints(Length, seed: 1, 0, 100);
        using DeviceArray<int> resident = device.Upload(x), result = device.Allocate<int>(Length);
        Assert.Equal(x.Sum(), resident.Sum());
        resident.Scan().CopyTo(result);
        AssertSame(x.Running((a, b) => a + b), result.ToArray());
        AssertSame(
            Array.FindAll(x, v => v < 30), result.Slice(0, resident.Where(v => v < 30).CopyTo(result)).ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void OperatorsFollowAScanOrAFilter(Device device)
    {
        int[] x = Ints(1100, seed: 2, 0, 100);
        Assert.Equal(
            x.Where(v => v > 40).Prepend(0).Running((a, b) => a + b).SkipLast(1).Where(v => v % 2 == 0).Skip(3)
                .Take(200).Select((v, i) => v - i),
            device.Query(x).Where(v => v > 40).ExclusiveScan().Where(v => v % 2 == 0).Skip(3).Take(200)
                .Select((v, i) => v - i).ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void SkipTakeAndZipEndWhereLinqsDo(Device device)
    {
        int[] x = Ints(N, seed: 3);
        using DeviceArray<int> resident = device.Upload(x);
        (int, int)[] windows = [(1, 50), (100, 100), (N, 1), (1000, 5), (5, 0), (3, -1), (2, int.MaxValue)];
        foreach ((int skip, int take) in windows)
        {
            Assert.Equal(
                x.Skip(skip).Take(take).Zip(Enumerable.Range(-7, 120))
                    .Zip(x, (pair, v) => pair.First * pair.Second + v),
                resident.Skip(skip).Take(take).Zip(device.Range(-7, 120))
                    .Zip(x, (pair, v) => pair.First * pair.Second + v).ToArray());
        }
        Assert.Equal(N, resident.Skip(-4).Count());
    }

    [Theory, EachDevice, DebugDevice]
    public void CopyToMayOverwriteItsSource(Device device)
    {
        int[] x = Ints(3000, seed: 4, 0, 100), expected = [.. x.Where(v => v < 50)];
        using DeviceArray<int> resident = device.Upload(x);
        AssertSame(expected, resident.Slice(0, resident.Where(v => v < 50).CopyTo(resident)).ToArray());

        resident.CopyFrom(x);
        resident.Slice(0, 2999).AsQuery().CopyTo(resident.Slice(1));
        AssertSame([x[0], .. x[..^1]], resident.ToArray());

        int count = device.Query(x).Where(v => v < 50).CopyTo(x);
        AssertSame(expected, x[..count]);
    }

    [Theory, EachDevice, DebugDevice]
    public void AQueryReadsItsInputsWhenItRuns(Device device)
    {
        int[] x = [1, 2, 3];
        int factor = 1;
        Query<int> scaled = device.Query(x).Select(v => v * factor);
        Assert.Equal([1, 2, 3], scaled.ToArray());
        (x[0], factor) = (5, 10);
        Assert.Equal([50, 20, 30], scaled.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void ForEachVisitsEachElementOnce(Device device)
    {
        var visits = new int[N];
        device.Range(N).Where((v, i) => (v + i) % 3 == 0).ForEach(i => Interlocked.Increment(ref visits[i]));
        Assert.Equal(Make(N, i => i % 3 == 0 ? 1 : 0), visits);
    }

    [Theory, EachDevice, DebugDevice]
    public void QueryExpressionsAndLongChainsRun(Device device)
    {
        Assert.Equal(
            (from i in Enumerable.Range(0, N) let square = i * i where square % 3 == 1 select square - i).Sum(),
            (from i in device.Range(N) let square = i * i where square % 3 == 1 select square - i).Sum());

        Query<int> chain = device.Range(N);
        foreach (int step in Enumerable.Range(1, 20))
            chain = chain.Select(v => v + step);
        Assert.Equal(Make(N, i => i + 210), chain.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void FSharpWritesQueries(Device device)
    {
        int[] x = Ints(N, seed: 5, 0, 100);
        Assert.Equal(x.Where(v => v > 30).Sum(v => v * v), Querying.SumOfSquaresAbove(device, x, 30));
        Assert.Equal(x.Running(Math.Max), Querying.RunningMaximum(device, x));
    }
}
