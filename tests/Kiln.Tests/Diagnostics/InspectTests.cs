namespace Kiln.Tests.Diagnostics;

public class InspectTests
{
    private static readonly float[] Weights = [1, 2, 3];

    public static TheoryData<string, string> Targets => new()
    {
        { "cpu", "kiln_interior_row:" },
        { "cuda", ".target sm_80" },
        { "cuda:sm_75", ".target sm_75" },
        { "vulkan", "#version" },
        { "opencl", "kiln_entry" },
    };

    [Theory, MemberData(nameof(Targets))]
    public void CodeOfAnyTargetQuotesTheUsersLines(string target, string landmark)
    {
        float[] a = new float[100], o = new float[100];
        Source line = Source.Here(below: 1);
        KernelInspection found = Device.ForTarget(target).Inspect(i => o[i] = a[i] * 3 + 1);

        Assert.Contains(landmark, found.Code);
        Assert.Contains("fmul", found.Ir);
        Assert.All(found.Listings, listing => Assert.Matches(line.Pattern, listing.Text));
        // A test bundle has no sources.
        Assert.True(found.Warnings is []
            ? found.Code.Contains("a[i] * 3 + 1")
            : found.Warnings[0].Contains("not on this machine"));
        Assert.DoesNotContain(".debug_", found.Code);
        Assert.Equal(new float[100], o);
    }

    [Theory, EachDevice]
    public void VariablesTellWhatIsReadWrittenAndCopied(Device device)
    {
        using DeviceArray<int> resident = device.Allocate<int>(10);
        var settings = new Settings { Scale = (1, 2), Counts = new int[7] };
        var o = new float[100];
        KernelInspection found = device.Inspect(i =>
        {
            o[i] = Weights[i % 3] * settings.Scale.Y + resident[i];
            Interlocked.Increment(ref settings.Counts[i & 3]);
        });

        VariableTransfer Copied(VariableTransfer how) => device.Id == "cpu" ? VariableTransfer.InPlace : how;
        KernelVariable[] expected =
        [
            new("InspectTests.Weights", true, false, false, Copied(VariableTransfer.CopiedIn), 12),
            new("o", false, true, false, Copied(VariableTransfer.CopiedOut), 400),
            new("resident", true, false, false, VariableTransfer.InPlace, 40),
            new("settings.Counts", true, true, true, Copied(VariableTransfer.CopiedInAndOut), 28),
            new("settings.Scale.Item2", true, false, false, VariableTransfer.Argument, 4),
        ];
        Assert.Equal(expected, found.Variables.OrderBy(variable => variable.Name, StringComparer.Ordinal));
        Assert.Contains("resident: read, used in place, 40 bytes", found.ToString());
    }

    [Theory, EachDevice]
    public void RemarksNameTheLinesThatCost(Device device)
    {
        int[] index = new int[100], table = new int[100], o = new int[1600];
        var made = new object[100];
        Source start = Source.Here();
        KernelInspection found = device.Inspect(i =>
        {
            int at = index[i];
            int value = table[at];
            for (; value > 1; at++) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
            o[16 * i] = at;
            made[i] = new int[3];
        });

        int[] Lines(RemarkKind kind) =>
            [.. found.Remarks.Where(r => r.Kind == kind).Select(r => r.Line - start.Line).Distinct()];
        Assert.Contains(4, Lines(RemarkKind.Gather));
        Assert.DoesNotContain(3, Lines(RemarkKind.Gather));
        Assert.Contains(4, Lines(RemarkKind.CheckKept));
        Assert.DoesNotContain(3, Lines(RemarkKind.CheckKept));
        Assert.Equal([5], Lines(RemarkKind.DivergentLoop));
        Assert.Equal([6], Lines(RemarkKind.Strided));
        Assert.Equal([7], Lines(RemarkKind.Allocates));
        Assert.Contains($"{start.File}:{start.Line + 4}: gather: neighbouring items read 'table'", found.ToString());
    }

    [Fact]
    public void TheCpuSaysWhyItRunsScalar()
    {
        int[] gate = new int[1], o = new int[100];
        string Verdict(KernelInspection found) =>
            Assert.Single(found.Remarks,
                remark => remark.Kind is RemarkKind.Vectorized or RemarkKind.RunsScalar).Message;

        Assert.StartsWith("vectorised", Verdict(Device.Cpu.Inspect(i => o[i] = 3 * i)));
        Assert.Equal("ran scalar because KernelOptions.VectorWidth is 1",
            Verdict(Device.Cpu.With(new() { VectorWidth = 1 }).Inspect(i => o[i] = 3 * i)));
        Assert.StartsWith("ran scalar because a loop may wait", Verdict(Device.Cpu.Inspect(i =>
        {
            while (Interlocked.CompareExchange(ref gate[0], 1, 0) != 0) { }
            Volatile.Write(ref gate[0], 0);
        })));
    }

    [Theory, EachDevice]
    public void CapturedDelegatesAndRecursionAreInspectedToo(Device device)
    {
        var o = new int[100];
        Source line = Source.Here(below: 1);
        static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
        Func<int, int> function = Fibonacci;
        KernelInspection found = device.Inspect(i => o[i] = function(i));
        Assert.Matches(line.Pattern, found.Code);
        Assert.Contains(found.Remarks, remark => remark.Kind == RemarkKind.PrivateMemory);
    }

    [Fact]
    public void WithoutAPdbRemarksNameMethods()
    {
        KernelInspection found = Device.Cpu.Inspect(AssemblyCopy.Of<Action<int>>(LookUp));
        Assert.Contains("InspectTests.LookUp: gather", found.ToString());
        Assert.Equal("Kiln.Tests.dll has no source lines: it was not loaded from a file of its own.",
            Assert.Single(found.Warnings));
    }

    [Fact]
    public void ATargetRefusesLikeItsDeviceAndRunsNothing()
    {
        Device target = Device.ForTarget("cuda");
        Source line = Source.Here(below: 1);
        var refusal = Assert.Throws<KernelCompileException>(() => target.Inspect(i => File.ReadAllText("x")));
        Assert.Matches($"(?s)cannot run on cuda.*{line.Pattern}", refusal.Message);
        Assert.Contains("cannot run code", Assert.Throws<DeviceException>(() => target.For(1, LookUp)).Message);
        Assert.Throws<NotSupportedException>(() => Device.Debug.Inspect(LookUp));
        foreach (string name in (string[])["tpu", "cpu:nonsense", "cpu:i386", "cuda:sm_50"])
            Assert.Throws<ArgumentException>(() => Device.ForTarget(name));
    }

    private static void LookUp(int i) => Weights[i] = Weights[(int)Weights[i]];

    private sealed class Settings
    {
        public (float X, float Y) Scale;
        public int[] Counts = [];
    }
}
