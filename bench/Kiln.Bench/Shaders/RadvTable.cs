using System.Text.RegularExpressions;
using Kiln.Bench.Contenders;
using Kiln.Bench.Reports;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Shaders;

/// <summary>
/// What RADV, AMD's Vulkan driver, makes of the workloads. It compiles without a card, but cannot run.
/// </summary>
internal static partial class RadvTable
{
    public static void Print(Family workloads)
    {
        Device device = Device.Get("vulkan");
        Console.WriteLine($"{device.Id}: {device.Name}");
        Environment.SetEnvironmentVariable("RADV_DEBUG", "shaders,shaderstats");
        Environment.SetEnvironmentVariable("KILN_CACHE", "off");
        Markdown.Header("Workload", "Instructions", "Vector registers", "Spilled", "Per multiplication");
        foreach (var (name, create) in workloads.Members)
        {
            Launch launch = create(Size.Small).Launches[0];
            var inspector = new InspectingContender(device);
            inspector.Bind(launch, launch.Resolve(array => inspector.Place((dynamic)array).View));
            string byHand = Path.Combine(AppContext.BaseDirectory, "glsl", $"{name}.comp");
            bool compared = File.Exists(byHand);
            Row(name, Compile(inspector.Source, launch), compared);
            if (compared)
                Row($"{name}, hand-written GLSL", Compile(File.ReadAllText(byHand), launch), compared);
        }
    }

    private static void Row(string name, string listing, bool withLoop)
    {
        string Statistic(string title) =>
            Regex.Match(listing, $@"^{title}: (\d+)", RegexOptions.Multiline) is { Success: true } line
            ? line.Groups[1].Value
            : throw new InvalidDataException($"RADV printed no count of {title} for {name}.");
        Markdown.Row(name, Statistic("Instructions"), Statistic("VGPRs"), Statistic("Spilled VGPRs"),
            withLoop ? Markdown.Number(PerMultiplication(listing)) : "");
    }

    private static string Compile(string glsl, Launch launch)
    {
        using var scratch = new Scratch();
        string file = scratch.PathOf("kernel.comp");
        File.WriteAllText(file, glsl);
        return Tool.Run(Tool.Find("kiln-pipeline") ?? "kiln-pipeline",
            launch.Height is null ? [file, "256", "1"] : [file, "32", "8"]);
    }

    /// <summary>
    /// The instructions of a loop for each float multiplication in it; of several loops, the leanest.
    /// </summary>
    private static double PerMultiplication(string listing)
    {
        List<string> code = [];
        Dictionary<string, int> labels = [];
        List<double> loops = [];
        foreach (Match line in Disassembly()
            .Matches(listing[listing.LastIndexOf("disasm:", StringComparison.Ordinal)..]))
        {
            if (line.Groups["label"].Success)
            {
                labels[line.Groups["label"].Value] = code.Count;
                continue;
            }
            code.Add(line.Groups["opcode"].Value);
            if (labels.TryGetValue(line.Groups["operand"].Value, out int start))
                loops.Add((double)(code.Count - start) / code.Skip(start)
                    .Count(opcode => opcode.StartsWith("v_mul_f32", StringComparison.Ordinal)));
        }
        return loops.Min();
    }

    [GeneratedRegex(@"^((?<label>BB\d+):|\t(?<opcode>\w+) *(?<operand>\w*))", RegexOptions.Multiline)]
    private static partial Regex Disassembly();

    /// <summary>Takes a launch's shader instead of running it.</summary>
    private sealed class InspectingContender(Device device) : ManagedContender("Kiln")
    {
        public string Source { get; private set; } = "";

        public override Placement Place<T>(T[] array) => OrdinaryArray<T>.CopyOf(array);

        protected override Action Bind<TKernel>(TKernel kernel, int count) =>
            Take(device.Inspect((int i) => kernel.Run(i)));

        protected override Action Bind<TKernel>(TKernel kernel, int width, int height) =>
            Take(device.Inspect((int x, int y) => kernel.Run(x, y)));

        private Action Take(KernelInspection inspection)
        {
            Source = inspection.Code;
            return () => throw new InvalidOperationException("RADV has no card to run on.");
        }
    }
}
