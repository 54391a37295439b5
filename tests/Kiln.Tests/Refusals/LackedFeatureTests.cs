namespace Kiln.Tests.Refusals;

/// <summary>Runs in a child process, whose Vulkan or OpenCL device gives up what some GPUs lack.</summary>
public class LackedFeatureTests
{
    private static void RunWithout(string features, Device device, Func<string, string> test)
    {
        Assert.SkipUnless(device.Id.StartsWith("vulkan", StringComparison.Ordinal)
            || device.Id.StartsWith("opencl", StringComparison.Ordinal), "The device prints no shaders.");
        Assert.Equal("passed", ChildProcess.Run(test, device.Id, ("KILN_SHADER_WITHOUT", features)));
    }

    private static string RefuseWideNumbers(string id)
    {
        Device device = Device.Get(id);
        Assert.False(device.Capabilities.HasDoubles || device.Capabilities.HasAtomics64);
        float[] floats = new float[4];
        long[] total = [0];
        Source widens = Source.Here(below: 1);
        var refusal = Assert.Throws<KernelCompileException>(() => device.For(4, i => floats[i] = (float)(i * 0.1)));
        Assert.Matches(widens.Pattern + ".*double", refusal.Message);
        Source counts = Source.Here(below: 1);
        refusal = Assert.Throws<KernelCompileException>(() => device.For(4, i => Interlocked.Add(ref total[0], i)));
        Assert.Matches(counts.Pattern + ".*64 bits atomically", refusal.Message);

        double[] from = [1.5, -0.0, 3, 4], to = new double[4];
        device.For(4, i => to[i] = i == 2 ? 0.1 : from[i]);
        Assert.Equal([1.5, -0.0, 0.1, 4], to);
        return "passed";
    }

    [Theory, EachDevice]
    public void DoublesAndWideAtomicsAreRefusedWithTheirLine(Device device) =>
        RunWithout("doubles,atomics64", device, RefuseWideNumbers);

    private static string MakeUpForTheRest(string id)
    {
        Device device = Device.Get(id);
        device.MatchesClr(run =>
        {
            double[] x = Doubles(N, 1, 0.001, 1000), y = Doubles(N, 2, -50, 50);
            var wide = new (double, double, double)[N];
            var narrow = new (float, float, float)[N];
            var bytes = new byte[N];
            run.For(N, i =>
            {
                (float a, float b) = ((float)x[i], (float)y[i]);
                wide[i] = (x[i] / y[i], Math.Sqrt(x[i]), Math.FusedMultiplyAdd(x[i], y[i], -x[i] * y[i]));
                narrow[i] = (a / b, MathF.Sqrt(a), MathF.FusedMultiplyAdd(a, b, -a * b));
                bytes[i] += (byte)(7 * i);
            });
            return (wide, narrow, bytes);
        });

        var sums = new int[40];
        device.Launch(2, 20, g =>
        {
            int sum = g.LocalIndex < 8 ? g.Subgroup.Shuffle(g.GlobalIndex, 3) : (int)g.Subgroup.Ballot(true);
            g.Barrier();
            sums[g.GlobalIndex] = sum;
        });
        Assert.Equal(Make(40, i => i % 20 < 8 ? i / 20 * 20 + 3 : i % 20 < 16 ? 255 : 15), sums);
        return "passed";
    }

    [Theory, EachDevice]
    public void KilnsOwnCodeStandsInForDivisionBytesAndSubgroups(Device device) =>
        RunWithout("division,fma,bytes,subgroups", device, MakeUpForTheRest);
}
