namespace Kiln.Tests.Language;

public class ControlFlowTests
{
    [Theory, EachDevice]
    public void SwitchCasesFallThroughAndContinue(Device device) => device.MatchesClr(run =>
    {
        int[] code = Ints(40, 1, -1, 7), o = new int[N];
        run.For(N, i =>
        {
            int accumulator = i;
            for (int pc = i % 30; pc < code.Length; pc++)
            {
                switch (code[pc])
                {
                    case 0: accumulator += pc; break;
                    case 1: accumulator *= 3; goto case 2;
                    case 2: accumulator ^= 0x55; break;
                    case 3: pc += accumulator & 2; continue;
                    case 5: accumulator = -accumulator; goto default;
                    default: accumulator--; break;
                }
            }
            o[i] = accumulator;
        });
        return o;
    });

    [Theory, EachDevice]
    public void SwitchTakesSparseAndWideValues(Device device) => device.MatchesClr(run =>
    {
        long[] keys = [.. EdgeLongs, 2, 3, (1L << 32) + 1];
        var o = new int[keys.Length];
        run.For(o.Length, i => o[i] = keys[i] switch
        {
            0 => 10,
            1 => 11,
            2 => 17,
            3 => 5,
            -3 or 255 => 12,
            long.MinValue => 13,
            > uint.MaxValue when i % 2 == 0 => 14,
            _ => -1,
        });
        return o;
    });

    [Theory, EachDevice]
    public void PatternsMatchTuples(Device device) => device.MatchesClr(run =>
    {
        var o = new char[N];
        run.For(N, i => o[i] = (i % 3, i % 5, i * 0.5) switch
        {
            (0, 0, _) => 'a',
            (0, _, > 30) => 'b',
            (_, 0 or 4, not 2.5) => 'c',
            var (x, y, _) when x == y => 'd',
            _ => 'e',
        });
        return o;
    });

    [Theory, EachDevice]
    public void ALoopMayHaveTwoEntries(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i =>
        {
            int x = i, steps = 0;
            if (i % 3 == 0) goto Second;
        First:
            (x, steps) = (x * 5 + 1, steps + 1);
        Second:
            x ^= x >> 2;
            if (x % 7 != 0 && steps < 20) goto First;
            o[i] = x + steps;
        });
        return o;
    });

    [Theory, EachDevice]
    public void StatesMayJumpToEachOther(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i =>
        {
            int bits = i * 37 + 1, trace = 0;
            if (i % 3 == 1) goto Odd;
            if (i % 3 == 2) goto Skip;
        Even:
            (trace, bits) = (trace * 3 + 1, bits >> 1);
            if (bits == 0) goto Done;
            if ((bits & 1) == 0) goto Skip;
        Odd:
            (trace, bits) = (trace * 5 + 2, bits >> 1);
            if ((bits & 2) == 0) goto Even;
        Skip:
            (trace, bits) = (trace ^ 9, bits >> 1);
            if (bits > 9) goto Odd;
            if (bits > 0) goto Even;
        Done:
            o[i] = trace;
        });
        return o;
    });

    [Theory, EachDevice]
    public void NestedLoopsBreakContinueAndReturn(Device device) => device.MatchesClr(run =>
    {
        int[] o = Make(N, _ => -1);
        run.For(N, i =>
        {
            for (int a = 1; a < 12; a++)
            {
                if ((a + i) % 5 == 0) continue;
                for (int b = a; a * a + b * b <= i; b++)
                {
                    if (b % 7 == 6) break;
                    if (a * a + b * b != i) continue;
                    o[i] = a * 100 + b;
                    return;
                }
                o[i]--;
            }
        });
        return o;
    });

    [Theory, EachDevice]
    public void ContinueKeepsEarlierUpdates(Device device) => device.MatchesClr(run =>
    {
        var o = new (int, int)[N];
        run.For(N, i =>
        {
            int seen = 0, kept = 0;
            for (int a = 0; a < 4; a++)
            {
                for (int b = 0; b < 4; b++)
                {
                    seen += a + 1;
                    if ((i >> b & 1) == 0) continue;
                    kept += seen;
                }
                if (kept % 2 == 0) continue;
                seen++;
            }
            o[i] = (seen, kept);
        });
        return o;
    });

    [Theory, EachDevice]
    public void LoopsMakeTheirExactNumberOfTrips(Device device) => device.MatchesClr(run =>
    {
        var o = new int[37, 6];
        int limit = 5;
        run.For(37, i =>
        {
            for (int k = 0; k <= i - 2; k++) o[i, 0]++;
            for (int k = i; k >= limit; k -= 3) o[i, 1]++;
            for (uint k = (uint)i; k < 50; k--) o[i, 2]++;
            for (byte k = 250; k != i; k++) o[i, 3]++;
            for (long k = long.MaxValue - i; k > 0; k += 4) o[i, 4]++;
            do o[i, 5]++; while (o[i, 5] < i - limit);
        });
        return o;
    });

    // The counter is the same in all lanes that are still in the loop, but not once they have left it.
    [Theory, EachDevice]
    public void AValueLeavesALoopWithItsItem(Device device) => device.MatchesClr(run =>
    {
        int[] table = Make(20, k => k * k);
        var o = new (int, int, float)[N];
        run.For(N, i =>
        {
            int k = 0;
            float scale = 1;
            for (; table[k] < i; k++)
                scale *= 1.1f;
            o[i] = (k, table[k + 1], scale);
        });
        return o;
    });

    [Theory, EachDevice]
    public void ConstantsChosenByADivergentBranchDiffer(Device device) => device.MatchesClr(run =>
    {
        int[] o = new int[N], table = Ints(9, 2);
        int few = 2, many = 7;
        run.For(N, i =>
        {
            int trips = few;
            if (i % 3 == 0)
                (trips, o[i]) = (many, 1);
            for (int k = 0; k < trips; k++)
                o[i] += table[k] ^ table[trips];
        });
        return o;
    });

    [Theory, EachDevice]
    public void ABranchThatNoItemTakesHasNoEffect(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 3, 0, 100), flags = new int[2];
        int far = 1 << 30, forever = 1;
        run.For(N, i =>
        {
            if (a[i] < 0)
            {
                flags[0] = 1;
                a[i] = flags[far];
                while (forever > 0)
                    a[i]++;
            }
        });
        return (a, flags);
    });

    [Theory, EachDevice]
    public void OneItemMayWriteASharedLocation(Device device) => device.MatchesClr(run =>
    {
        var found = new int[2];
        run.For(N, i =>
        {
            if (i == 37) found[0] = i * 2;
            if (i == N - 1) found[1] = i;
        });
        return found;
    });

    [Theory, EachDevice]
    public void UniformBranchesFollowEachLaunch(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        for (int mode = 0; mode < 4; mode++)
        {
            run.For(N, i =>
            {
                if (i % 4 == mode) return;
                if (mode == 1) o[i] += i;
                else if (mode > 1 && i > 50) o[i] *= mode;
                else o[i]++;
            });
        }
        return o;
    });

    [Theory, EachDevice]
    public void OperandsAreEvaluatedInOrderAndOnlyIfNeeded(Device device) => device.MatchesClr(run =>
    {
        static bool Note(ref int log, int step, bool result)
        {
            log = log * 10 + step;
            return result;
        }

        var o = new (int, bool, int)[N];
        run.For(N, i =>
        {
            int log = 0, x = i;
            bool result = Note(ref log, 1, i % 2 == 0) && Note(ref log, 2, i % 3 == 0) || Note(ref log, 3, i % 5 == 0);
            o[i] = (log, result, x + x++ * (i % 2 == 0 ? x = 3 : --x) + x);
        });
        return o;
    });

    [Theory, EachDevice]
    public void LocalFunctionsShareTheirCallersVariables(Device device) => device.MatchesClr(run =>
    {
        int[] o = new int[N], weights = Ints(5, 4, 1, 9);
        run.For(N, i =>
        {
            int total = 0;
            void Add(int k) => total += weights[k] * i;

            Add(0);
            if (i % 2 == 0)
                Add(i % 5);
            o[i] = total;
        });
        return o;
    });

    [Theory, EachDevice]
    public void AKernelMayDoNothing(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 5);
        run.For(N, _ => { });
        run.For(N, i => _ = a[i]);
        return a;
    });
}
