using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Text.Json;

namespace Kiln.Tests.Diagnostics;

/// <summary>Listeners see the whole process, so these tests run in children.</summary>
public class ProfileTests
{
    private const int Size = 1000;

    [Theory, EachDevice]
    public void MetricsActivitiesAndTheTraceTellTimesAndBytes(Device device)
    {
        using var folder = new TemporaryFolder();
        string path = Path.Combine(folder.Path, "a \"trace\" é.json");
        string[] heard =
            ChildProcess.Run(Listen, device.Id, ("KILN_TRACE", path), ("KILN_SHARED_MEMORY", "off")).Split('\n');

        const string Lambda = "a lambda in ProfileTests.Work";
        Assert.Equal(3, heard.Count(
            line => line.StartsWith($"kiln.kernel.duration {device.Id} {Lambda}", StringComparison.Ordinal)));
        Assert.Equal(2, heard.Count(line => line.StartsWith("kiln.compile.duration", StringComparison.Ordinal)));
        Assert.Equal(3, heard.Count(line => line.StartsWith("kiln.launch under test: ", StringComparison.Ordinal) &&
            line.Contains($"kiln.items={Size}")));
        Assert.Contains($"kiln.transfer.size {device.Id} upload = {8 * Size}", heard);
        Assert.Contains($"kiln.transfer.size {device.Id} download = {8 * Size}", heard);
        Assert.Equal(device.Id == "cpu" ? 0 : 4, heard.Count(
            line => line.Contains(Lambda) && line.EndsWith($"load = {4 * Size}", StringComparison.Ordinal)));

        using var trace = JsonDocument.Parse(File.ReadAllBytes(path));
        JsonElement[] slices =
            [.. trace.RootElement.EnumerateArray().Where(item => item.GetProperty("ph").GetString() == "X")];
        JsonElement[] kernels = [.. slices.Where(slice => slice.GetProperty("cat").GetString() == "kernel")];
        Assert.Equal(
            (3, 2), (kernels.Length, kernels.DistinctBy(slice => slice.GetProperty("tid").GetInt32()).Count()));
        Assert.All(slices, slice =>
            Assert.True(slice.GetProperty("dur").GetDouble() >= 0 && slice.GetProperty("ts").GetDouble() >= 0));
        Assert.Contains(slices, slice => slice.GetProperty("name").GetString()!.Contains("ProfileTests.cs:"));
    }

    [Fact]
    public void UnheardLaunchesLoadNothingForListeners() =>
        Assert.Equal("False", ChildProcess.Run(LoadsDiagnostics, "cpu", ("KILN_TRACE", "")));

    [Fact]
    public void ATraceThatCannotBeWrittenStopsNoLaunch() =>
        ChildProcess.Run(LoadsDiagnostics, "cpu", ("KILN_TRACE", "/dev/null/trace.json"));

    [Fact]
    public void AChildProcessLeavesItsParentsTraceAlone()
    {
        using var folder = new TemporaryFolder();
        string path = Path.Combine(folder.Path, "trace.json");
        string parent = ChildProcess.Run(LaunchAroundAChild, "cpu", ("KILN_TRACE", path));

        using var trace = JsonDocument.Parse(File.ReadAllBytes(path));
        Assert.Equal([parent], trace.RootElement.EnumerateArray().Select(e => $"{e.GetProperty("pid")}").Distinct());
    }

    [Theory, EachDevice]
    public void LinesReachTheProfilersAndChangeNoInstruction(Device device)
    {
        using TemporaryFolder plain = new(), lined = new(), jit = new();
        ChildProcess.Run(LoadsDiagnostics, device.Id, ("KILN_DUMP", plain.Path), ("KILN_LINES", "0"));
        ChildProcess.Run(
            LoadsDiagnostics, device.Id, ("KILN_DUMP", lined.Path), ("KILN_LINES", "1"), ("JITDUMPDIR", jit.Path));

        static string[] Code(TemporaryFolder dump) =>
            [.. dump.Files.Where(file => Path.GetExtension(file) is ".s" or ".ptx" or ".comp" or ".cl")
                .SelectMany(File.ReadLines)];
        static IEnumerable<string> Instructions(string[] code) =>
            code.Select(line => line.Trim()).Where(line => line is [>= 'a' and <= 'z' or '@', .., not ':']);
        Assert.Equal(Instructions(Code(plain)), Instructions(Code(lined)));
        Assert.DoesNotContain(Code(plain), line => line.Contains("ProfileTests.cs"));
        Assert.Contains(Code(lined), line => line.Contains("ProfileTests.cs"));
        if (device.Id == "cpu")
            Assert.Contains("ProfileTests.cs", File.ReadAllText(Assert.Single(jit.Files)));
    }

    private static string LaunchAroundAChild(string device)
    {
        LoadsDiagnostics(device);
        ChildProcess.Run(LoadsDiagnostics, device);
        LoadsDiagnostics(device);
        return $"{Environment.ProcessId}";
    }

    private static string LoadsDiagnostics(string device)
    {
        Work(Device.Get(device));
        return AppDomain.CurrentDomain.GetAssemblies()
            .Any(assembly => assembly.FullName!.Contains("DiagnosticSource")).ToString();
    }

    private static void Work(Device device)
    {
        float[] a = new float[Size], o = new float[Size];
        for (int round = 0; round < 2; round++)
            device.For(Size, i => o[i] = a[i] < 0 ? 0 : a[i] * 2 + 1);
        using DeviceArray<long> resident = device.Upload(new long[Size]);
        using (DeviceStream stream = device.CreateStream())
        {
            stream.For(Size, i =>
            {
                for (int k = 0; k < i % 7; k++)
                    resident[i] = 3 * resident[i] + k;
            });
        }
        resident.ToArray();
    }

    private static string Listen(string device)
    {
        List<string> heard = [];
        static string Values(ReadOnlySpan<KeyValuePair<string, object?>> tags) =>
            string.Join(' ', tags.ToArray().Select(tag => tag.Value));
        using var metrics = new MeterListener
        {
            InstrumentPublished = (instrument, listener) =>
            {
                if (instrument.Meter.Name == "Kiln")
                    listener.EnableMeasurementEvents(instrument);
            },
        };
        metrics.SetMeasurementEventCallback<double>(
            (instrument, value, tags, _) => heard.Add($"{instrument.Name} {Values(tags)} = {value}"));
        metrics.SetMeasurementEventCallback<long>(
            (instrument, value, tags, _) => heard.Add($"{instrument.Name} {Values(tags)} = {value}"));
        metrics.Start();

        using Activity outer = new Activity("test").Start();
        using var activities = new ActivityListener
        {
            ShouldListenTo = source => source.Name == "Kiln",
            Sample = (ref _) => ActivitySamplingResult.AllData,
            ActivityStopped = activity => heard.Add(
                $"{activity.OperationName} under {(activity.ParentSpanId == outer.SpanId ? "test" : "none")}: " +
                string.Join(' ', activity.TagObjects.Select(tag => $"{tag.Key}={tag.Value}"))),
        };
        ActivitySource.AddActivityListener(activities);
        Work(Device.Get(device));
        Assert.Same(outer, Activity.Current);
        return string.Join('\n', heard);
    }
}
