namespace Kiln.Tests.Language;

public class CaptureTests
{
    [Theory, EachDevice]
    public void ValuesOfEveryKindAreCaptured(Device device) => device.MatchesClr(run =>
    {
        (bool flag, sbyte tiny, char letter, ulong big, float real) = (true, -5, 'é', ulong.MaxValue - 1, 0.1f);
        (DayOfWeek day, (byte, double) pair, decimal price) = (DayOfWeek.Friday, (200, 2.5), 19.99m);
        var o = new (int, ulong, float, DayOfWeek, (byte, double), decimal)[5];
        run.For(o.Length, i => o[i] = (flag ? tiny + letter : i, big, real, day, pair, price));
        return o;
    });

    [Theory, EachDevice]
    public void CapturesAreReadAtEachLaunch(Device device) => device.MatchesClr(run =>
    {
        double[] source = Doubles(N, 1, 0, 1), target = new double[N];
        double rate = 0.1;
        Action<int> diffuse = i =>
            target[i + 1] = source[i + 1] + rate * (source[i] - 2 * source[i + 1] + source[i + 2]);
        for (int step = 0; step < 4; step++)
        {
            run.For(N - 2, diffuse);
            (source, target, rate) = (target, source, rate + 0.05);
            source[40 + step] = 9;
        }
        return (source, target);
    });

    [Theory, EachDevice]
    public void ACapturedArrayMayChangeItsLengthOrBecomeNull(Device device) => device.MatchesClr(run =>
    {
        var o = new int[5];
        foreach (int[]? a in new[] { Ints(3, 2), null, Ints(900, 3), [], Ints(1, 4) })
            run.For(o.Length, i => o[i] = o[i] * 7 + (a is { Length: > 0 } ? a[^1] + a.Length : -1));
        return o;
    });

    [Theory, EachDevice]
    public void VariablesOfEnclosingScopesAreReached(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        for (int outer = 0; outer < 2; outer++)
        {
            int scale = outer + 2;
            foreach (int shift in (int[])[5, 9])
                run.For(N, i => o[i] += i * scale + shift + outer);
        }
        return o;
    });

    [Theory, EachDevice]
    public void AWriteToACapturedVariableIsVisibleAfterTheLaunch(Device device) => device.MatchesClr(run =>
    {
        int[] a = Make(N, i => i * 3);
        (int position, bool any, bool never, (byte Low, byte High) halves) = (-1, false, false, (1, 2));
        run.For(N, i =>
        {
            if (a[i] == 111)
                (position, any, halves.High) = (i, true, 9);
            if (a[i] < 0)
                never = true;
        });
        return (position, any, never, halves);
    });

    private sealed class Settings
    {
        public double Rate = 0.5;
        public (int Low, int High) Limits = (3, 90);
    }

    private class Model
    {
        protected readonly double[] Values = Doubles(N, 5, 0, 100);

        protected int Offset { get; set; } = 2;
    }

    private sealed class Simulation : Model
    {
        private readonly byte[] _clipped = new byte[N];
        private int _lastClipped = -1;

        public Settings Settings { get; set; } = new();

        public object State => (Values, _clipped, _lastClipped);

        public void AdvanceByLambda(Launcher run) => run.For(N, i => Step(i));

        public void AdvanceByMethodGroup(Launcher run) => run.For(N, Step);

        private void Step(int i)
        {
            Values[i] = Values[i] * Settings.Rate + Offset;
            _clipped[i] += Values[i] < Settings.Limits.Low ? (byte)1 : (byte)0;
            if (i == Settings.Limits.High)
                _lastClipped = _clipped[i] + i;
        }
    }

    [Theory, EachDevice]
    public void FieldsAndMethodsOfThisAreUsedIncludingInheritedOnes(Device device) => device.MatchesClr(run =>
    {
        var simulation = new Simulation();
        simulation.AdvanceByLambda(run);
        simulation.Settings = new Settings { Rate = 0.1, Limits = (5, 7) };
        simulation.AdvanceByLambda(run);
        return simulation.State;
    });

    [Theory, EachDevice]
    public void TheBodyMayBeAnInstanceMethod(Device device) => device.MatchesClr(run =>
    {
        Simulation first = new(), second = new() { Settings = { Rate = 3 } };
        first.AdvanceByMethodGroup(run);
        second.AdvanceByMethodGroup(run);
        return (first.State, second.State);
    });

    private abstract class Filler
    {
        public int[] Cells { get; } = new int[N];

        public virtual void Fill(int i) => Cells[i] = 1;
    }

    private sealed class Ones : Filler;

    private sealed class Ramp : Filler
    {
        public override void Fill(int i) => Cells[i] = i;
    }

    [Theory, EachDevice]
    public void TheBodyMayBeAnOverride(Device device) => device.MatchesClr(run =>
        Array.ConvertAll<Filler, int[]>([new Ones(), new Ramp()], filler =>
        {
            run.For(N, filler.Fill);
            return filler.Cells;
        }));

    private readonly struct Scaler(float[] values, float factor)
    {
        public void Apply(int i) => values[i] *= factor;
    }

    [Theory, EachDevice]
    public void TheBodyMayBeAMethodOfAStruct(Device device) => device.MatchesClr(run =>
    {
        float[] values = Floats(N, 6, -1, 1);
        run.For(N, new Scaler(values, 3).Apply);
        return values;
    });

    [Theory, EachDevice]
    public void TheBodyMayBeAnExtensionMethod(Device device) => device.MatchesClr(run =>
    {
        int[] values = Ints(N, 7);
        run.For(N, values.Negate);
        return values;
    });

    [Theory, EachDevice]
    public void CollectionsBetweenLaunchesMoveNothingThatAKernelNeeds(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 8);
        for (int round = 0; round < 3; round++)
        {
            run.For(N, i => a[i] += round);
            GC.Collect(round, GCCollectionMode.Forced, blocking: true, compacting: true);
        }
        return a;
    });
}

file static class Extensions
{
    public static void Negate(this int[] values, int i) => values[i] = -values[i];
}
