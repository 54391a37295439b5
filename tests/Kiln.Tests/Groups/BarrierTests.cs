using Kiln.Tests.Memory;

namespace Kiln.Tests.Groups;

/// <summary>Indices, and what items hand to each other across barriers.</summary>
public class BarrierTests
{
    [Theory, EachDevice, DebugDevice]
    public void EachItemKnowsItsPlace(Device device)
    {
        foreach (int size in (int[])[1, 33, 64])
        {
            var seen = new (int, int, int, int)[3 * size];
            device.Launch(3, size, g => seen[g.GlobalIndex] = (g.Index, g.LocalIndex, g.Size, g.Count));
            Assert.Equal(Enumerable.Range(0, 3 * size).Select(i => (i / size, i % size, size, 3)), seen);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void EachItemKnowsItsPlaceInThreeDimensions(Device device)
    {
        foreach ((int X, int Y, int Z) size in new[] { (5, 3, 2), (2, 1, 9) })
        {
            var seen = new (int, int, int, int, int, int, int, int)[2 * size.Z, 3 * size.Y, 2 * size.X];
            device.Launch((2, 3, 2), size, g =>
            {
                var (x, y, z) = g.GlobalIndex;
                var numbers = g.SharedUninitialized<int>(g.Size.X * g.Size.Y * g.Size.Z);
                numbers[g.FlatLocalIndex] = g.FlatLocalIndex;
                g.Barrier();
                var (local, group) = (g.LocalIndex, g.Index);
                int flat = numbers[local.X + g.Size.X * (local.Y + g.Size.Y * local.Z)];
                seen[z, y, x] =
                    (local.X, local.Y, local.Z, group.X, group.Y, group.Z, flat, g.Count.Y * 10 + g.Count.Z);
            });
            Assert.Equal(
                from z in Enumerable.Range(0, 2 * size.Z)
                from y in Enumerable.Range(0, 3 * size.Y)
                from x in Enumerable.Range(0, 2 * size.X)
                let flat = x % size.X + size.X * (y % size.Y + size.Y * (z % size.Z))
                select (x % size.X, y % size.Y, z % size.Z, x / size.X, y / size.Y, z / size.Z, flat, 32),
                seen.Cast<(int, int, int, int, int, int, int, int)>());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void ATiledProductMatchesThePlainOne(Device device)
    {
        const int Tile = 8;
        foreach (int n in (int[])[1, 8, 11])
        {
            int[] a = [.. Enumerable.Range(0, n * n).Select(i => i % 7 - 3)];
            int[] b = [.. a.Select((v, i) => v * v - i % 5)];
            var c = new int[n * n];
            int tiles = (n + Tile - 1) / Tile;
            device.Launch((tiles, tiles), (Tile, Tile), g =>
            {
                SharedArray<int> left = g.Shared<int>(Tile * Tile), right = g.Shared<int>(Tile * Tile);
                var ((x, y), (column, row)) = (g.LocalIndex, g.GlobalIndex);
                int sum = 0;
                for (int start = 0; start < n; start += Tile)
                {
                    left[y * Tile + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
                    right[y * Tile + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
                    g.Barrier();
                    for (int k = 0; k < Tile; k++)
                        sum += left[y * Tile + k] * right[k * Tile + x];
                    g.Barrier();
                }
                if (row < n && column < n)
                    c[row * n + column] = sum;
            });
            Assert.Equal(
                Enumerable.Range(0, n * n)
                    .Select(i => Enumerable.Range(0, n).Sum(k => a[i / n * n + k] * b[k * n + i % n])),
                c);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void BarriersWorkInCalleesAndLambdas(Device device)
    {
        static long Rotate(Group g, long value, int by)
        {
            var values = g.Shared<long>(g.Size);
            values[g.LocalIndex] = value;
            g.Barrier();
            return values[(g.LocalIndex + by) % g.Size];
        }

        var results = new long[2 * 37];
        int rounds = 3;
        device.Launch(2, 37, g =>
        {
            Func<long, long> twice = value => Rotate(g, Rotate(g, value, 1), 2);
            long value = g.GlobalIndex;
            for (int round = 0; round < rounds; round++)
                value = twice(value) + 1000;
            results[g.GlobalIndex] = value;
        });
        Assert.Equal(Enumerable.Range(0, results.Length).Select(i => 3000L + i / 37 * 37 + (i % 37 + 9) % 37), results);
    }

    [Theory, EachDevice, DebugDevice]
    public void ValuesOfEveryKindLastAcrossBarriers(Device device)
    {
        static (bool, byte, short, float, double, Int128, int) Compute(int i, int[] even, int[] odd, Action wait)
        {
            int seed = even[i];
            (bool flag, byte small, short medium) = (seed % 3 == 0, (byte)(seed * 7), (short)-seed);
            (float single, double real, Int128 huge) = (seed / 3f, Math.Sqrt(seed), (Int128)seed << 70);
            ref int cell = ref flag ? ref even[i] : ref odd[i];
            Span<int> table = stackalloc int[9];
            table[seed % 9] = seed;
            for (int round = 0, moving = i; round < even[0] + 3; round++, moving += 2)
            {
                wait();
                (small, medium) = ((byte)medium, small);
                table[(seed + round) % 9] += moving;
                huge *= 3;
            }
            wait();
            return (flag, small, medium, single, real, huge, cell + table[seed % 9] + table[i % 9]);
        }

        int[] even = [.. Enumerable.Range(0, 70).Select(i => 2 * i)], odd = [.. even.Select(i => i + 1)];
        var results = new (bool, byte, short, float, double, Int128, int)[70];
        device.Launch(2, 35, g => results[g.GlobalIndex] = Compute(g.GlobalIndex, even, odd, () => g.Barrier()));
        Assert.Equal(Enumerable.Range(0, 70).Select(i => Compute(i, even, odd, () => { })), results);
    }

    [Theory, EachDevice, DebugDevice]
    public void ALoopMayRunUntilTheGroupIsDone(Device device)
    {
        int[] values = [.. Enumerable.Range(0, 60).Select(i => i * 7919 % 101)];
        int[] expected = [.. values.Chunk(20).SelectMany(chunk => chunk.Order())];
        device.Launch(3, 20, g =>
        {
            // The array itself is what the items share here.
            var changed = g.Shared<int>(1);
            int first = g.Index * g.Size;
            for (int quiet = 0, parity = 0; quiet < 2; parity ^= 1)
            {
                int at = first + g.LocalIndex;
                if (g.LocalIndex % 2 == parity && g.LocalIndex + 1 < g.Size && values[at] > values[at + 1])
                {
                    (values[at], values[at + 1]) = (values[at + 1], values[at]);
                    Interlocked.Increment(ref changed[0]);
                }
                g.Barrier();
                quiet = changed[0] == 0 ? quiet + 1 : 0;
                g.Barrier();
                if (g.LocalIndex == 0)
                    changed[0] = 0;
                g.Barrier();
            }
        });
        Assert.Equal(expected, values);
    }

    [Theory, EachDevice, DebugDevice]
    public void GroupsMayTakeDifferentBarriers(Device device)
    {
        var results = new int[5 * 40];
        device.Launch(5, 40, g =>
        {
            if (g.Index == 3)
                return;
            var values = g.Shared<int>(g.Size);
            int value = g.LocalIndex;
            for (int round = 0; round < 4; round++)
            {
                if (((g.Index + round) & 1) == 0)
                {
                    values[g.LocalIndex] = value;
                    g.Barrier();
                    value = values[g.Size - 1 - g.LocalIndex];
                    g.Barrier();
                    if (value % 3 == 0)
                        continue;
                }
                value += round;
            }
            results[g.GlobalIndex] = value;
        });

        int Expected(int group, int item, int rounds) => rounds == 0 ? item :
            ((group + rounds - 1) & 1) != 0 ? Expected(group, item, rounds - 1) + rounds - 1 :
            Expected(group, 39 - item, rounds - 1) is var value && value % 3 == 0 ? value : value + rounds - 1;
        Assert.Equal(Enumerable.Range(0, 200).Select(i => i / 40 == 3 ? 0 : Expected(i / 40, i % 40, 4)), results);
    }

    [Theory, EachDevice, DebugDevice]
    public void ManyBarriersMayBeOptional(Device device)
    {
        static int Step(Group g, int value, int bit) => (g.Index >> bit & 1) == 0 ? value + 1 : g.Broadcast(value, bit);
        static int Steps(Group g, int value) => Step(g, Step(g, Step(g, value, 0), 1), 2);

        var results = new int[8 * 6];
        int rounds = 2;
        device.Launch(8, 6, g =>
        {
            int value = Steps(g, Steps(g, g.LocalIndex * 100));
            for (int round = 0; round < rounds; round++)
                value = Steps(g, Steps(g, g.Broadcast(value, 5) + g.LocalIndex));
            results[g.GlobalIndex] = value;
        });

        int[] Expected(int group, IEnumerable<int> values) => Enumerable.Range(0, 6).Aggregate(
            values.ToArray(),
            (all, step) => [.. all.Select(own => (group >> step % 3 & 1) == 0 ? own + 1 : all[step % 3])]);
        Assert.Equal(
            Enumerable.Range(0, 8).SelectMany(group => Enumerable.Range(0, rounds).Aggregate(
                Expected(group, Enumerable.Range(0, 6).Select(item => item * 100)),
                (all, _) => Expected(group, Enumerable.Range(all[5], 6)))),
            results);
    }

    [Theory, EachDevice, DebugDevice]
    public void ObjectsAndRecursionLastAcrossBarriers(Device device)
    {
        static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

        var results = new int[3 * 19];
        device.Launch(3, 19, g =>
        {
            var list = new List<int>();
            for (int round = 0; round < 6; round++)
            {
                list.Add(Fibonacci((g.GlobalIndex + round) % 7));
                g.Barrier();
            }
            foreach (int value in list)
                results[g.GlobalIndex] += value;
        });
        Assert.Equal(
            Enumerable.Range(0, results.Length).Select(i => Enumerable.Range(i, 6).Sum(n => Fibonacci(n % 7))),
            results);
    }

    [Theory, EachDevice, DebugDevice]
    public void AStreamQueuesGroups(Device device)
    {
        using DeviceArray<int> values = device.Upload<int>([.. Enumerable.Range(0, 48)]);
        using DeviceStream stream = device.CreateStream();
        for (int repeat = 0; repeat < 3; repeat++)
        {
            stream.Launch(2, 24, g =>
            {
                int next = values[g.Index * g.Size + (g.LocalIndex + 1) % g.Size];
                g.Barrier();
                values[g.GlobalIndex] = next;
            });
        }
        stream.Synchronize();
        Assert.Equal(Enumerable.Range(0, 48).Select(i => i / 24 * 24 + (i + 3) % 24), values.ToArray());
    }
}
