namespace Kiln.Tests.Objects;

public class DelegateTests
{
    private class Ramp(double slope)
    {
        public virtual double At(double x) => slope * x;
    }

    private sealed class CappedRamp() : Ramp(2)
    {
        public override double At(double x) => Math.Min(base.At(x), 9);
    }

    private static double Halve(double x) => x / 2;

    private static T Identity<T>(T x) => x;

    [Theory, EachDevice]
    public void CapturedDelegatesOfEveryKindAreCalled(Device device)
    {
        double strike = 9;
        Func<double, double>[] functions =
        [
            x => Math.Max(x - strike, 0), static x => -x, Halve, Math.Sqrt, Identity, new Ramp(3).At,
            ((Ramp)new CappedRamp()).At, new Func<double, double>(Halve).Invoke,
        ];
        device.MapsLikeClr(i => functions[i % functions.Length](i));
    }

    [Theory, EachDevice]
    public void ADelegateMayChangeBetweenLaunches(Device device) => device.MatchesClr(run =>
    {
        static Func<int, int> Times(int factor) => x => x * factor;

        var o = new int[Few];
        foreach (Func<int, int>? step in new[] { Times(2), Times(5), x => x + 1, null, int.Abs, Times(-1) })
            run.For(Few, i => o[i] = step?.Invoke(o[i] - i) ?? 7);
        return o;
    });

    private static Func<int, int> Compose(Func<int, int> first, Func<int, int> second) => x => second(first(x));

    [Theory, EachDevice]
    public void CombinatorsNestToAnyDepth(Device device)
    {
        Func<int, int> captured =
            Enumerable.Range(1, 5).Aggregate((Func<int, int>)(x => x), (f, k) => Compose(f, x => x * 3 + k));
        device.MapsLikeClr(i =>
        {
            Func<int, int> made = captured;
            for (int k = 0; k < i % 4; k++)
                made = Compose(x => x ^ i, made);
            return made(i);
        });
    }

    private static double Integrate(Func<double, double> f, double from, double to)
    {
        double sum = 0, step = (to - from) / 4;
        for (int k = 0; k < 4; k++)
            sum += f(from + (k + 0.5) * step) * step;
        return sum;
    }

    [Theory, EachDevice]
    public void ClosuresMadeInAKernelNestAndChangeTheirVariables(Device device) => device.MapsLikeClr(i =>
    {
        int calls = 0;
        double volume = Integrate(x => Integrate(y => ++calls * x * y + i, 0, x), 0, 1);
        return (volume, calls);
    });

    [Theory, EachDevice]
    public void EachTripOfALoopHasItsOwnClosure(Device device) => device.MapsLikeClr(i =>
    {
        var getters = new Func<int>[1 + i % 4];
        for (int shared = 0; shared < getters.Length; shared++)
        {
            int own = shared * i;
            getters[shared] = () => own++ * 10 + shared;
        }
        return (getters[0]() + getters[0](), getters[^1]());
    });

    // The compiler caches these in static fields, which all items then write.
    [Theory, EachDevice]
    public void CachedDelegatesAreNoRace(Device device) => device.MatchesClr(run =>
    {
        var o = new double[Few];
        double scale = 3;
        run.For(Few, i =>
            o[i] = Integrate(static x => x * x, 0, i) + Integrate(Halve, i, 1) + Integrate(x => x * scale, 0, i));
        return o;
    });

    [Theory, EachDevice]
    public void AMethodGroupBindsTheOverrideOfItsObject(Device device)
    {
        Ramp[] ramps = [new Ramp(1), new CappedRamp()];
        device.MapsLikeClr(i => Integrate(ramps[i % 2].At, 0, i));
    }

    private delegate bool TryHalve(int value, out int half, ref (int Tries, long Sum) log);

    [Theory, EachDevice]
    public void DelegatesTakeReferencesAndSpans(Device device)
    {
        TryHalve halve = (value, out half, ref log) =>
        {
            (half, log) = (value / 2, (log.Tries + 1, log.Sum + value));
            return value % 2 == 0 && value > 0;
        };
        Func<ReadOnlySpan<int>, int> ends = span => span[0] - span[^1];
        device.MapsLikeClr(i =>
        {
            (int, long) log = default;
            while (halve(i, out i, ref log))
                i += ends([3, i, 3]);
            return log;
        });
    }

    private sealed class Sensor
    {
        public event Action<int>? Changed;

        public static readonly Source Line = Source.Here(below: 1);
        public void Report(int value) => Changed?.Invoke(value);
    }

    [Theory, EachDevice]
    public void AnEventRunsWithOneHandlerOrNoneAndIsRefusedWithSeveral(Device device)
    {
        var log = new int[N];
        var sensor = new Sensor();
        Action<int> report = i => sensor.Report(i);
        device.For(N, report);
        sensor.Changed += i => log[i] += i;
        device.For(N, report);
        sensor.Changed += i => log[i] = -1;
        device.Refuses(Sensor.Line, report);
        Assert.Equal(Make(N, i => i), log);
    }

    [Theory, EachDevice]
    public unsafe void FunctionPointersAreRefused(Device device)
    {
        var o = new double[N];
        delegate*<double, double> function = &Halve;
        device.Refuses(i => o[i] = function(i));
    }

    [Theory, EachDevice]
    public void DelegatesAreEqualIfTheirMethodsAndTargetsAre(Device device)
    {
        Ramp first = new(1), second = new(1);
        object?[] things = [.. new Func<double, double>[] { first.At, first.At, second.At, Halve }, first, null];
        device.MapsLikeClr(i => Equals(things[i % 6], things[i / 6 % 6]));
    }

    [Theory, EachDevice]
    public void ANullDelegateThrows(Device device)
    {
        Func<int, int>[] functions = Make(Few, i => i == 11 ? null! : (Func<int, int>)(x => x + i));
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(Few, i => functions[i](i)));
    }

    [Theory, EachDevice]
    public void ARefusalNamesTheLineInsideACapturedDelegate(Device device)
    {
        Source cause = Source.Here(below: 1);
        Action<int> log = i => Console.WriteLine(i);
        device.Refuses(cause, i => log(i));
    }
}
