using System.Runtime.InteropServices;

namespace Kiln.Tests.Launches;

/// <summary>A kernel sees the host's memory as it is, and changes only what it writes.</summary>
public class AliasingTests
{
    [Theory, EachDevice]
    public void TwoVariablesMayHoldTheSameArrayInSomeLaunches(Device device) => device.MatchesClr(run =>
        Array.ConvertAll([false, true, false], same =>
        {
            int[] a = Ints(N, 1, 0, 99), b = same ? a : Ints(N, 2, 0, 99), o = new int[N];
            run.For(N, i =>
            {
                int before = b[i];
                a[i] += 5;
                o[i] = b[i] * before + (a == b ? 1 : 0);
            });
            return (a, b, o);
        }));

    [Theory, EachDevice]
    public void AnAccumulatorMayAliasWhatItsLoopReads(Device device) => device.MatchesClr(run =>
    {
        int[] sums = Ints(3 * N, 3, 0, 9), terms = sums;
        int length = 3;
        run.For(N, i =>
        {
            for (int k = 0; k < length; k++)
                sums[3 * i + 1] += terms[3 * i + k];
        });
        return sums;
    });

    [Theory, EachDevice]
    public void AnArrayThatIsOnlyWrittenMayAliasOneThatIsOnlyRead(Device device) => device.MatchesClr(run =>
    {
        float[] source = Floats(N, 4, -1, 1), target = source;
        run.For(N, i => target[i] = source[i] * 2);
        return source;
    });

    private sealed class Holder
    {
        public static int[] Shared = [];
        public int[] Items = [];
        public int Level;
    }

    [Theory, EachDevice]
    public void AFieldAStaticAndAVariableMayHoldTheSameArray(Device device) => device.MatchesClr(run =>
    {
        int[] local = Holder.Shared = Ints(N, 5);
        var holder = new Holder { Items = local };
        run.For(N, i =>
        {
            local[i] += 1;
            holder.Items[i] *= 3;
            Holder.Shared[i] ^= local[i] >> 1;
        });
        return local;
    });

    [Theory, EachDevice]
    public void TwoVariablesMayHoldTheSameObject(Device device) => device.MatchesClr(run =>
        Array.ConvertAll([false, true], same =>
        {
            Holder first = new(), second = same ? first : new();
            var o = new (int, bool)[1];
            run.For(1, i =>
            {
                first.Level = 7;
                o[i] = (second.Level, first == second);
            });
            return (o, first.Level, second.Level);
        }));

    [Theory, EachDevice]
    public void AccessesOfDifferentTypesMayAlias(Device device) => device.MatchesClr(run =>
    {
        float[] values = Floats(N, 6, 1, 2);
        run.For(N, i =>
        {
            values[i] += 1;
            MemoryMarshal.Cast<float, int>(values.AsSpan())[i] ^= int.MinValue;
            values[i] *= 3;
        });
        return values;
    });

    [Theory, EachDevice]
    public void ElementsAreShuffledInPlace(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(2 * N, 7);
        run.For(N, i => (a[i], a[^(i + 1)]) = (a[^(i + 1)], a[i]));
        run.For(N, i => (a[2 * i], a[2 * i + 1]) = (a[2 * i + 1], a[2 * i] + a[2 * i + 1]));
        return a;
    });

    [Theory, EachDevice]
    public void SomeItemsTakeAnElementAndReplaceIt(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 11), taken = new int[N];
        run.For(N, i =>
        {
            int mine = 5;
            if (i % 3 == 1)
                (mine, a[i]) = (a[i], mine);
            taken[i] = mine;
        });
        return (a, taken);
    });

    [Theory, EachDevice]
    public void UnwrittenElementsAndFieldsKeepTheirValues(Device device) => device.MatchesClr(run =>
    {
        byte[] tail = Bytes(N + 9, 8), sparse = Bytes(N, 9), strided = Bytes(4 * N, 10);
        (short Kept, short Written)[] pairs = Make(N, i => ((short)i, (short)i));
        run.For(N, i =>
        {
            (tail[i + 2], strided[4 * i + 1], pairs[i].Written) = (0, 0, 0);
            if (i % 3 == 0)
                sparse[i] = 0;
        });
        return (tail, sparse, strided, pairs);
    });

    [Theory, EachDevice]
    public void AFailedLaunchLeavesEachElementOldOrNew(Device device)
    {
        int[] o = Make(1000, _ => -1);
        Assert.Throws<DivideByZeroException>(() => device.For(o.Length, i => o[i] = i + 0 / (i - 500)));
        Assert.All(o, (value, i) => Assert.Contains(value, (int[])[-1, i]));
        Assert.Equal(-1, o[500]);
    }
}
