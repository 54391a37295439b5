using System.Runtime.InteropServices;

namespace Kiln.Tests.Refusals;

/// <summary>What no kernel can do.</summary>
public class RefusalTests
{
    private readonly int[] _output = new int[N];

    [Theory, EachDevice]
    public void InputAndOutputAreRefused(Device device)
    {
        Assert.Contains("File.ReadAllText", device.Refuses(i => _output[i] = File.ReadAllText("fixings.csv").Length));
        Assert.Contains("Console.WriteLine", device.Refuses(i => Console.WriteLine(i)));
    }

    [Theory, EachDevice]
    public void LocksAreRefused(Device device)
    {
        object monitor = new();
        Lock gate = new();
        device.Refuses(i => { lock (monitor) _output[i % 4]++; });
        device.Refuses(i => { lock (gate) _output[i % 4]++; });
    }

    [Theory, EachDevice]
    public void ThreadsAreRefused(Device device)
    {
        device.Refuses(i => Thread.Sleep(i));
        device.Refuses(i => _output[i] = Environment.CurrentManagedThreadId);
        device.Refuses(i => Parallel.For(0, i, k => _output[k] = k));
    }

    [ThreadStatic]
    private static int t_scratch;

    [Theory, EachDevice]
    public void ThreadStaticsAreRefused(Device device)
    {
        t_scratch = 1;
        device.Refuses(i => _output[i] = t_scratch);
    }

    [Theory, EachDevice]
    public void TheClockAndTheSharedRandomAreRefused(Device device)
    {
        device.Refuses(i => _output[i] = DateTime.UtcNow.Second);
        device.Refuses(i => _output[i] = Random.Shared.Next());
    }

    [DllImport("libc", EntryPoint = "abs")]
    private static extern int NativeAbs(int value);

    [Theory, EachDevice]
    public void NativeCodeIsRefused(Device device) =>
        Assert.Contains(nameof(NativeAbs), device.Refuses(i => _output[i] = NativeAbs(-i)));

    [Theory, EachDevice]
    public void ReflectionIsRefused(Device device)
    {
        object text = "tenor";
        device.Refuses(i => _output[i] = (int)text.GetType().GetProperty("Length")!.GetValue(text)!);
    }

    [Theory, EachDevice]
    public void ALaunchInsideALaunchIsRefused(Device device) => device.Refuses(i => device.For(i, k => _output[k] = k));

    private static long s_total;
    private float _total;

    [Theory, EachDevice]
    public void EvidentRacesAreRefused(Device device)
    {
        double[] a = Doubles(N, 1, 0, 1);
        (double sum, double highest, int count) = (0, 0, 0);
        Assert.Contains(nameof(sum), device.Refuses(i => sum += a[i]));
        device.Refuses(i => highest = Math.Max(highest, a[i]));
        device.Refuses(i => _output[count++] = i);
        device.Refuses(i => { if (a[i] > 0.5) count++; });
        device.Refuses(i => s_total += i);
        device.Refuses(i => _total += i);
        Assert.Equal((0, 0, 0, 0, 0), (sum, highest, count, s_total, _total));
    }

    [Theory, EachDevice]
    public void NothingRunsBeforeARefusal(Device device)
    {
        device.Refuses(Source.Here(below: 4), i =>
        {
            _output[i] = 1;
            if (i == 100)
                Thread.Sleep(1);
        });
        Assert.Equal(new int[N], _output);
    }

    [Theory, EachDevice]
    public void CodeThatThisLaunchWouldSkipIsRefusedToo(Device device)
    {
        bool verbose = false;
        device.Refuses(i => { if (verbose) Console.WriteLine(i); });
    }

    [Theory, EachDevice]
    public void CodeThatCanNeverRunIsNotRefused(Device device) => device.MatchesClr(run =>
    {
        static int Twice(int x, bool verbose)
        {
            if (verbose)
                Console.WriteLine(x);
            return 2 * x;
        }

        var o = new int[N];
        run.For(N, i => o[i] = Twice(i, verbose: false));
        return o;
    });

    private static readonly Source LoadLine = Source.Here(below: 1);
    private static int LoadCurve() => File.ReadAllBytes("curve.bin").Length;

    private static readonly Source PriceLine = Source.Here(below: 1);
    private static int Price(int i) => i * LoadCurve();

    [Theory, EachDevice]
    public void TheMessageHasTheDeviceAndTheCallChain(Device device)
    {
        string message = device.Refuses(i => _output[i] = Price(i));
        Assert.Contains(device.Id, message);
        Assert.Contains(nameof(LoadCurve), message);
        Assert.Matches($"(?s){LoadLine.Pattern}.*{PriceLine.Pattern}", message);
    }

    [Theory, EachDevice]
    public void EveryCauseIsListed(Device device)
    {
        Source sleep = Source.Here(below: 3), native = Source.Here(below: 4), print = Source.Here(below: 5);
        string message = device.Refuses(sleep, i =>
        {
            Thread.Sleep(1);
            _output[i] = NativeAbs(i);
            Console.WriteLine();
        });
        Assert.Matches(native.Pattern, message);
        Assert.Matches(print.Pattern, message);
    }

    private static void LaunchPrice(Device device) => device.For(N, i => _ = Price(i));

    [Theory, EachDevice]
    public void WithoutSymbolsTheMessageNamesTheMethods(Device device)
    {
        var launch = AssemblyCopy.Of<Action<Device>>(LaunchPrice);
        string message = Assert.Throws<KernelCompileException>(() => launch(device)).Message;
        Assert.Matches($"(?s){nameof(LoadCurve)}.*{nameof(Price)}", message);
        Assert.DoesNotContain(".cs:", message);
    }

    [Theory, EachDevice]
    public void ABodyWithoutReadableCodeIsRefused(Device device)
    {
        System.Linq.Expressions.Expression<Action<int>> tree = i => Math.Abs(i);
        Assert.Throws<KernelCompileException>(() => device.For(N, tree.Compile()));
    }

    // Running only the last of them would be a silent wrong answer.
    [Theory, EachDevice]
    public void ACombinationOfDelegatesIsRefused(Device device)
    {
        Action<int> both = i => _output[i] += 1;
        both += i => _output[i] += 2;
        Assert.Throws<KernelCompileException>(() => device.For(N, both));
        Assert.Equal(new int[N], _output);
    }

    [Theory, EachDevice]
    public void AGeneratorThatAllItemsShareIsARace(Device device)
    {
        var random = new Random(1);
        var samples = new double[N];
        Assert.Contains("race", device.Refuses(i => samples[i] = random.NextDouble()));
    }

    [Theory, EachDevice]
    public void ParsingNeedsACulture(Device device)
    {
        string[] digits = ["12", "7"];
        var numbers = new int[N];
        Assert.Contains("culture", device.Refuses(i => _ = int.TryParse(digits[i % 2], out numbers[i])));
    }
}
