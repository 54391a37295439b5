using System.Numerics;
using System.Runtime.InteropServices;
using Kiln.Bench.Contenders;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Reports;

/// <summary>The time of each workload under each contender. A time counts only if the result is right.</summary>
internal static class KernelTimes
{
    /// <summary>Prints the table, with ratios to the first contender. Returns whether all results were right.</summary>
    public static bool Print(IEnumerable<Contender> contenders, string[] workloads, Size size)
    {
        var teams = contenders.GroupBy(contender => contender.Name).ToArray();
        Markdown.Header("Workload",
            [.. teams.Select(team => $"{team.Key} ms"), .. teams[1..].Select(team => $"{team.Key} / {teams[0].Key}")]);

        List<double[]> ratios = [];
        List<string> failures = [];
        foreach (string name in workloads)
        {
            Workload workload = Workload.All[name](size);
            Array[] expected = Expected(workload);
            double[] seconds = [.. teams.Select(team => team.Min(contender => Measure(contender)))];
            ratios.Add([.. seconds[1..].Select(other => other / seconds[0])]);
            Markdown.Row(name, [.. seconds.Select(s => 1e3 * s).Concat(ratios[^1]).Select(Markdown.Number)]);

            double Measure(Contender contender)
            {
                try
                {
                    return Seconds(contender, workload, expected, size);
                }
                catch (Exception failure)
                {
                    failures.Add($"FAILED: {name} under {contender.Name}: {failure.GetBaseException().Message}");
                    return double.NaN;
                }
            }
        }

        var means = teams[1..].Select((_, column) => Markdown.GeometricMean(ratios.Select(row => row[column])));
        Markdown.Row("Geometric mean", [.. teams.Select(_ => ""), .. means.Select(Markdown.Number)]);
        failures.ForEach(failure => Console.WriteLine($"\n{failure}"));
        return failures.Count == 0;
    }

    private static Array[] Expected(Workload workload)
    {
        using var session = new Session(new ParallelContender(), workload);
        session.Start();
        return Array.ConvertAll(workload.Outputs, session.Fetch);
    }

    private static double Seconds(Contender contender, Workload workload, Array[] expected, Size size)
    {
        GC.Collect(); // The previous contender's copies may be gigabytes.
        using var session = new Session(contender, workload);
        session.Start();
        Check();
        double seconds = Timing.LeastSeconds(session.Start, contender.Time, size);
        Check(); // A kernel that has run often may have been compiled again.
        return seconds;

        void Check()
        {
            contender.Finish();
            double tolerance = Math.Max(workload.Tolerance, contender.Tolerance);
            foreach (var (output, reference) in workload.Outputs.Zip(expected))
            {
                double error = RelativeError((dynamic)reference, (dynamic)session.Fetch(output));
                if (!(error <= tolerance))
                    throw new InvalidDataException($"the relative error is {error:E1}; {tolerance:E1} is allowed.");
            }
        }
    }

    private static double RelativeError(Vector3[] expected, Vector3[] actual) => RelativeError(
        MemoryMarshal.Cast<Vector3, float>(expected).ToArray(), MemoryMarshal.Cast<Vector3, float>(actual).ToArray());

    private static double RelativeError<T>(T[] expected, T[] actual) where T : INumber<T>
    {
        double difference = 0, norm = 0;
        for (int i = 0; i < expected.Length; i++)
        {
            double want = double.CreateChecked(expected[i]), delta = want - double.CreateChecked(actual[i]);
            difference += delta * delta;
            norm += want * want;
        }
        return Math.Sqrt(difference / norm);
    }
}
