using System.Numerics;

namespace Kiln.Sweep.Library;

/// <summary>Calls the methods from kernels, several to a kernel, and reports each that does not agree.</summary>
internal sealed class LibrarySweep(Settings settings)
{
    private const double LeastAgreeing = 0.95;

    private readonly Device device = settings.Device.With(settings.Options);
    private readonly List<(Subject Subject, Verdict Verdict)> verdicts = [];
    private long calls;

    public (int Passed, int Failed) Run()
    {
        var subjects = Subject.All.Where(subject => settings.Only.IsMatch(subject.Name))
            .Where((_, index) => index % settings.Every == settings.First);
        foreach (IGrouping<(Type Owner, int Size), Subject> group in subjects.GroupBy(s => (s.Owner, BatchSize(s))))
        {
            foreach (Subject[] batch in group.Chunk(group.Key.Size))
            {
                // If the process dies or hangs, the last line shows where.
                Console.WriteLine($"{batch[0].Name} and {batch.Length - 1} more");
                Try(batch);
            }
        }
        return Summarize();
    }

    /// <summary>
    /// Methods with much code go in small batches, and those that are likely to be refused alone. The special functions
    /// have much code too, but most of it in common.
    /// </summary>
    private int BatchSize(Subject subject)
    {
        bool Uses<T>() => subject.Inputs.Concat(subject.Outputs).Contains(typeof(T));

        return Math.Min(settings.Batch,
            subject.FormatsText ? 1 : Uses<BigInteger>() || Uses<decimal>() || Uses<Matrix4x4>() ? 4 : int.MaxValue);
    }

    private void Try(Subject[] subjects)
    {
        Batch batch = Batch.Of(subjects, settings.Catches);
        try
        {
            verdicts.AddRange([.. subjects.Select((subject, k) => (subject, Compare(new Trial(batch, k, subject))))]);
        }
        catch (Exception failure) when (failure is KernelCompileException or DeviceException)
        {
            if (subjects.Length > 1)
            {
                Try(subjects[..(subjects.Length / 2)]);
                Try(subjects[(subjects.Length / 2)..]);
                return;
            }
            // A fault that the compiler finds in itself is no refusal.
            bool isRefusal = failure.Message.StartsWith("This kernel cannot run", StringComparison.Ordinal);
            verdicts.Add((subjects[0], isRefusal ? Verdict.Refused : Verdict.Wrong));
            string cause = string.Join(' ', failure.Message.Split('\n', StringSplitOptions.TrimEntries).Take(4));
            if (!isRefusal || !subjects[0].FormatsText)
                Console.WriteLine($"{(isRefusal ? "Refused" : "FAILED")}: {subjects[0].Name}: {cause}");
        }
    }

    private Verdict Compare(Trial trial)
    {
        Subject subject = trial.Subject;
        var judged = trial.Run(device, settings.Inputs ?? 200)
            .Select(call => (Call: call, Verdict: Judge.Of(trial, call.Row, call.Expected, call.Actual))).ToList();
        calls += judged.Count;
        var wrong = judged.Where(each => each.Verdict == Verdict.Wrong).Select(each => each.Call).ToList();
        foreach ((ulong[] row, Outcome expected, Outcome actual) in wrong.Take(2))
        {
            Console.WriteLine($"FAILED: {subject.Name}, {wrong.Count} of {judged.Count} calls: " +
                $"({string.Join(", ", Rows.Parts(row, subject.Inputs))}) " +
                $"gives {actual.Describe(subject)}, not {expected.Describe(subject)}");
        }
        return judged.Max(each => each.Verdict);
    }

    private (int Passed, int Failed) Summarize()
    {
        Verdict[] counted = [.. verdicts.Where(each => !each.Subject.FormatsText).Select(each => each.Verdict)];
        double agreeing = counted.Count(verdict => verdict < Verdict.Refused) / (double)counted.Length;
        Console.WriteLine($"{calls:N0} calls compared.");
        Console.WriteLine($"{verdicts.Count - counted.Length} methods format text. Of the other {counted.Length:N0}, " +
            $"{agreeing:P2} agree: " + string.Join(", ", Enum.GetValues<Verdict>().Select(verdict =>
                $"{counted.Count(each => each == verdict):N0} {verdict.ToString().ToLowerInvariant()}")));

        int wrong = verdicts.Count(each => each.Verdict == Verdict.Wrong);
        if (agreeing < LeastAgreeing)
            Console.WriteLine($"FAILED: fewer than {LeastAgreeing:P0} agree.");
        return (verdicts.Count - wrong, wrong + (agreeing < LeastAgreeing ? 1 : 0));
    }
}
