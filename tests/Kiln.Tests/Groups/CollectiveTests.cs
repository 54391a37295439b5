using Kiln.Tests.Memory;

namespace Kiln.Tests.Groups;

/// <summary>Reductions, scans and shuffles, with an operation that tells every order from every other.</summary>
public class CollectiveTests
{
    private static readonly Affine Seed = new(3, 1);

    [Theory, EachDevice(1), EachDevice(32), EachDevice(97)]
    public void AGroupCombinesItsItemsInOrder(Device device, int size) => CheckGroup(device, size);

    [Theory, EachDevice]
    public void TheLargestGroupCombinesItsItemsInOrder(Device device) =>
        CheckGroup(device, device.Capabilities.MaxGroupSize);

    [Theory, DebugDevice]
    public void TheDebugDeviceCombinesItemsInOrder(Device device) => CheckGroup(device, 35);

    [Theory, EachDevice, DebugDevice]
    public void ASumOfFloatsHasTheBitsOfAPairwiseTree(Device device)
    {
        static float Pairwise(float[] values) => values.Length == 1 ? values[0] :
            Pairwise([.. values.Chunk(2).Select(p => p.Length == 2 ? p[0] + p[1] : p[0])]);

        float[] values = [.. Enumerable.Range(1, 2 * 2 * 75).Select(i => MathF.Sqrt(i) * (i % 3 - 0.9f))];
        var sums = new float[2 * 2];
        int rounds = 2;
        device.Launch((2, 1), (15, 5), g =>
        {
            for (int round = 0; round < rounds; round++)
            {
                int row = g.Index.X * rounds + round;
                float sum = g.Reduce(values[row * 75 + g.FlatLocalIndex], (a, b) => a + b);
                if (g.FlatLocalIndex == 74)
                    sums[row] = sum;
            }
        });
        Assert.Equal(values.Chunk(75).Select(Pairwise), sums);
    }

    [Theory, EachDevice, DebugDevice]
    public void ASubgroupCombinesItsLanesInOrder(Device device)
    {
        const int Size = 45;
        Affine[] values = Maps(Size);
        var results = new (Affine, Affine, Affine)[Size];
        device.Launch(1, Size, g =>
        {
            Affine value = values[g.LocalIndex];
            results[g.LocalIndex] = (
                g.Subgroup.Reduce(value, Affine.Then), g.Subgroup.InclusiveScan(value, Affine.Then),
                g.Subgroup.ExclusiveScan(value, Seed, Affine.Then));
        });
        Assert.Equal(
            from lanes in values.Chunk(device.Capabilities.SubgroupSize)
            from lane in Enumerable.Range(0, lanes.Length)
            select (lanes.Aggregate(Affine.Then), lanes.Take(lane + 1).Aggregate(Affine.Then),
                lanes.Take(lane).Aggregate(Seed, Affine.Then)),
            results);
    }

    [Theory, EachDevice, DebugDevice]
    public void LanesShuffleValuesOfAnySize(Device device)
    {
        const int Size = 43;
        int[] sources = [.. Enumerable.Range(0, Size).Select(i => i * 11 % 37 - 2)];
        var results = new (byte, double, (byte, byte, byte), Int128, short)[Size];
        device.Launch(1, Size, g =>
        {
            var (lanes, i) = (g.Subgroup, g.LocalIndex);
            results[i] = (lanes.ShuffleUp((byte)i, 3), lanes.ShuffleDown(i / 7.0, 2),
                lanes.ShuffleXor(((byte)i, (byte)~i, (byte)(i * 3)), 5), lanes.Shuffle((Int128)(-i) << 60, sources[i]),
                lanes.Shuffle((short)-i, sources[1]));
        });

        int width = device.Capabilities.SubgroupSize;
        int From(int i, int lane) =>
            lane >= 0 && lane < width && i - i % width + lane < Size ? i - i % width + lane : i;
        Assert.Equal(
            from i in Enumerable.Range(0, Size)
            let partner = From(i, i % width ^ 5)
            select ((byte)From(i, i % width - 3), From(i, i % width + 2) / 7.0,
                ((byte)partner, (byte)~partner, (byte)(partner * 3)), (Int128)(-From(i, sources[i])) << 60,
                (short)-From(i, sources[1])),
            results);
    }

    [Theory, EachDevice, DebugDevice]
    public void LanesVoteInLoopsThatDifferBetweenSubgroups(Device device)
    {
        const int Size = 70;
        var results = new (uint Ballot, bool All, int Rounds, int Lane, int Lanes, int Count)[Size];
        device.Launch((1, 1), (10, 7), g =>
        {
            Subgroup lanes = g.Subgroup;
            int i = g.FlatLocalIndex, left = i / 9, rounds = 0;
            while (lanes.Any(left > 0))
            {
                if (left > 0)
                    left--;
                rounds++;
            }
            results[i] = (lanes.Ballot(i % 3 == 0), lanes.All(i < 40), rounds,
                lanes.Index * lanes.Size + lanes.LaneIndex, lanes.LaneCount, lanes.Count);
        });

        int[][] subgroups = [.. Enumerable.Range(0, Size).Chunk(device.Capabilities.SubgroupSize)];
        Assert.Equal(
            from lanes in subgroups
            let ballot = lanes.Select((i, lane) => i % 3 == 0 ? 1u << lane : 0).Aggregate((a, b) => a | b)
            from i in lanes
            select (ballot, lanes[^1] < 40, lanes[^1] / 9, i, lanes.Length, subgroups.Length),
            results);
    }

    [Theory, EachDevice, DebugDevice]
    public void LanesShareMemoryAcrossTheirOwnBarrier(Device device)
    {
        var results = new int[64];
        device.Launch(1, 64, g =>
        {
            var values = g.SharedUninitialized<int>(g.Size);
            int mirror = g.LocalIndex ^ (g.Subgroup.Size - 1), value = g.LocalIndex;
            for (int round = 0; round < 1 + 2 * g.Subgroup.Index; round++)
            {
                values[g.LocalIndex] = value + 100;
                g.Subgroup.Barrier();
                value = values[mirror];
                g.Subgroup.Barrier();
            }
            results[g.LocalIndex] = value;
        });
        int width = device.Capabilities.SubgroupSize;
        Assert.Equal(Enumerable.Range(0, 64).Select(i => (i ^ (width - 1)) + 100 * (1 + 2 * (i / width))), results);
    }

    private static Affine[] Maps(int count) =>
        [.. Enumerable.Range(0, count).Select(i => new Affine(2 * i + 3, (short)(i * i)))];

    private static void CheckGroup(Device device, int size)
    {
        Affine[] values = Maps(2 * size);
        var results = new (Affine, Affine, Affine, Affine, Affine)[values.Length];
        device.Launch(2, size, g =>
        {
            Affine value = values[g.GlobalIndex];
            results[g.GlobalIndex] = (g.Reduce(value, Affine.Then), g.InclusiveScan(value, Affine.Then),
                g.ExclusiveScan(value, Seed, Affine.Then, out Affine total), total, g.Broadcast(value, g.Size / 2));
        });
        Assert.Equal(
            from items in values.Chunk(size)
            let all = items.Aggregate(Affine.Then)
            from item in Enumerable.Range(0, size)
            select (all, items.Take(item + 1).Aggregate(Affine.Then),
                items.Take(item).Aggregate(Seed, Affine.Then), all, items[size / 2]),
            results);
    }

    /// <summary>x * Scale + Shift, in wrapping arithmetic. It has padding.</summary>
    private readonly record struct Affine(int Scale, short Shift)
    {
        public static Affine Then(Affine first, Affine second) =>
            new(first.Scale * second.Scale, (short)(first.Shift * second.Scale + second.Shift));
    }
}
