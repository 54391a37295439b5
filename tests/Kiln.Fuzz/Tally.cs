using System.Numerics;
using System.Text;
using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

/// <summary>Counts distinct programs and their outcomes. Those in the log of an earlier run are not new.</summary>
internal sealed class Tally(string deviceId, string? logFile)
{
    private readonly HashSet<string> _digests = !File.Exists(logFile) ? [] :
    [
        .. from line in File.ReadLines(logFile)
           let fields = line.Split('\t')
           where fields[0] == deviceId
           select fields[2],
    ];

    private readonly List<(int Tokens, Trial Trial, Outcome Outcome, TimeSpan Work)> _runs = [];

    public int Passed => _runs.Count(run => run.Outcome.Agrees);

    public int Failed { get; private set; }

    public bool IsNew(KernelSource kernel) => _digests.Add(kernel.Digest());

    public void Add(KernelSource kernel, Trial trial, Outcome outcome, TimeSpan work)
    {
        int tokens = kernel.CountTokens();
        _runs.Add((tokens, trial, outcome, work));
        Failed += outcome.IsFailure ? 1 : 0;
        if (logFile is not null)
        {
            string line = string.Join('\t', deviceId, kernel.Seed, kernel.Digest(), tokens, trial.Il, trial.Width,
                trial.Machine.Processor, trial.Machine.Tuning, outcome.Kind, (int)work.TotalMilliseconds);
            File.AppendAllLines(logFile, [line]);
        }
    }

    public override string ToString()
    {
        var text = new StringBuilder();
        void Count<TKey>(string title, IEnumerable<TKey> keys) where TKey : notnull => text.AppendLine($"{title}: " +
            string.Join(", ", keys.Order().CountBy(key => key).Select(count => $"{count.Value} x {count.Key}")));

        Count("Outcomes", _runs.Select(run => run.Outcome.Kind));
        Count("IL", _runs.Select(run => run.Trial.Il));
        Count("Tokens, at most", _runs.Select(run => BitOperations.RoundUpToPowerOf2((uint)run.Tokens)));
        if (deviceId == "cpu")
        {
            Count("Widths", _runs.Select(run => run.Trial.Width));
            Count("Processors", _runs.Select(run => run.Trial.Machine.Processor is [_, ..] named ? named : "host"));
        }
        text.AppendLine($"Processor time in the workers: {_runs.Sum(run => run.Work.TotalSeconds):F1} s");
        return text.Append($"{Passed} passed, {Failed} failed").ToString();
    }
}
