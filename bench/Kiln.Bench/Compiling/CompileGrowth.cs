using System.Diagnostics;
using System.Globalization;
using Kiln.Bench.Reports;

namespace Kiln.Bench.Compiling;

/// <summary>How the time and memory of a compile grow with the program.</summary>
internal static class CompileGrowth
{
    /// <summary>The mode in which this program runs itself, since a process has only one peak of memory.</summary>
    public const string OneMode = "compile-one";

    /// <summary>Returns whether all results were right.</summary>
    public static bool Print(Device device, IEnumerable<string> shapes, bool isQuick)
    {
        Markdown.Header($"Compile, {device.Id}", "Size", "ms", "10x, ms", "Growth", "MiB", "10x, MiB");
        bool right = true;
        foreach (string shape in shapes)
        {
            int size = isQuick ? 2 : Shapes.All[shape].Usual;
            double[] usual = InChild(device, shape, size), large = isQuick ? usual : InChild(device, shape, 10 * size);
            right &= !usual.Concat(large).Any(double.IsNaN);
            Markdown.Row(shape, $"{size}", Markdown.Number(usual[0]), Markdown.Number(large[0]),
                Markdown.Ratio(large[0] / usual[0]), $"{usual[1]:F0}", $"{large[1]:F0}");
        }
        return right;
    }

    /// <summary>Prints the processor time of a first launch in milliseconds, and the MiB that it adds.</summary>
    public static bool PrintOne(Device device, string shape, int size)
    {
        int[] numbers = [.. Enumerable.Range(0, size + 256).Select(k => 1 + k % 5)], results = [0];
        void Launch(Func<int[], int, int> function) => device.For(1, i => results[i] = function(numbers, i));

        // The first compile of a process also starts LLVM and the JIT.
        Launch(Shapes.All[shape].Make(1));
        Func<int[], int, int> function = Shapes.All[shape].Make(size);
        (TimeSpan time, long peak) = Usage();
        Launch(function);
        (TimeSpan timeAfter, long peakAfter) = Usage();
        Console.WriteLine(
            FormattableString.Invariant($"{(timeAfter - time).TotalMilliseconds} {(peakAfter - peak) >> 20}"));
        return results[0] == function(numbers, 0);
    }

    private static (TimeSpan Time, long Peak) Usage()
    {
        using var self = Process.GetCurrentProcess();
        return (Environment.CpuUsage.TotalTime, self.PeakWorkingSet64);
    }

    private static double[] InChild(Device device, string shape, int size)
    {
        using Process child = Process.Start(new ProcessStartInfo(
            "dotnet", [typeof(CompileGrowth).Assembly.Location, OneMode, device.Id, shape, $"{size}"])
        {
            RedirectStandardOutput = true,
            Environment = { ["KILN_CACHE"] = "off" },
        })!;
        string output = child.StandardOutput.ReadToEnd();
        child.WaitForExit();
        if (child.ExitCode == 0)
            return [.. output.Split(' ').Select(number => double.Parse(number, CultureInfo.InvariantCulture))];
        Console.WriteLine($"FAILED: {shape} at size {size}.");
        return [double.NaN, double.NaN];
    }
}
