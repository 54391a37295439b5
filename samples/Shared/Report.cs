using System.Diagnostics;

namespace Samples;

/// <summary>Times the two versions of a sample, and says whether they agree.</summary>
internal static class Report
{
    /// <summary>How long work is repeated: long enough for .NET to have optimised it. Tests set it to 0.</summary>
    public static TimeSpan Duration { get; } = TimeSpan.FromSeconds(
        double.TryParse(Environment.GetEnvironmentVariable("SAMPLE_SECONDS"), out double seconds) ? seconds : 1);

    /// <summary>Runs each at least twice, and prints their best times.</summary>
    public static void Compare(string title, Action dotnet, Action kiln, string baseline = "Parallel.For")
    {
        Console.WriteLine(title);
        double theirs = Time(dotnet).Best;
        (double first, double ours) = Time(kiln);
        Print(theirs, ours, $"; the first run took {first:F0} ms", baseline);
    }

    /// <summary>Prints two times in milliseconds, and their ratio.</summary>
    public static void Print(double dotnet, double kiln, string remark = "", string baseline = "Parallel.For")
    {
        Console.WriteLine($"{baseline,-12} {dotnet,9:F3} ms");
        Console.WriteLine($"{"Kiln",-12} {kiln,9:F3} ms   {dotnet / kiln:F1}x as fast{remark}");
    }

    /// <summary>Prints a claim such as "the sums are identical", and returns the program's exit status.</summary>
    public static int Check(bool holds, string claim)
    {
        (holds ? Console.Out : Console.Error).WriteLine(holds ? $"Checked: {claim}." : $"FAILED to find that {claim}.");
        return holds ? 0 : 1;
    }

    /// <summary>The milliseconds of the first run, which compiles, and of the best later one.</summary>
    public static (double First, double Best) Time(Action work)
    {
        double first = Milliseconds(work), best = double.MaxValue;
        long start = Stopwatch.GetTimestamp();
        do
            best = Math.Min(best, Milliseconds(work));
        while (Stopwatch.GetElapsedTime(start) < Duration);
        return (first, best);
    }

    /// <summary>The milliseconds of one run.</summary>
    public static double Milliseconds(Action work)
    {
        long start = Stopwatch.GetTimestamp();
        work();
        return (Stopwatch.GetTimestamp() - start) * 1e3 / Stopwatch.Frequency;
    }
}
