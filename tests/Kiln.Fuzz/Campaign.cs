using System.Diagnostics;
using System.Reflection;
using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

/// <summary>Generates kernels, compiles them in batches, hands them to workers, and shrinks those that fail.</summary>
internal sealed class Campaign(Settings settings) : IDisposable
{
    private const int BatchSize = 250;

    private readonly string _scratch = Directory.CreateTempSubdirectory("kiln-fuzz-").FullName;
    private readonly Dictionary<Machine, Worker> _workers = [];
    private readonly Tally _tally = new(settings.DeviceId, settings.LogFile);
    private readonly Stopwatch _clock = Stopwatch.StartNew();
    private int _assemblies;

    /// <summary>A kernel, and the assembly that it was compiled into unless it has an error.</summary>
    private sealed record Case(KernelSource Kernel, Trial Trial, string Assembly, string? Error = null);

    /// <summary>Whether all went well.</summary>
    public bool Run()
    {
        IEnumerable<Case> cases = settings.LoadFolder is { } folder ? Load(folder) : Generate();
        if (settings.SaveFolder is not null)
            return cases.Count(next => next.Error is not null) == 0;

        foreach (Case next in cases.TakeWhile(_ => _clock.Elapsed < settings.Duration))
        {
            (Outcome outcome, TimeSpan work) = Run(next);
            _tally.Add(next.Kernel, next.Trial, outcome, work);
            if (outcome.IsFailure)
                Report(next, outcome);
            settings.Coverage?.CountKernel();
        }
        StopWorkers();
        if (settings.Coverage is { } coverage)
            Console.WriteLine(coverage);
        Console.WriteLine(_tally);
        return _tally.Failed == 0 && _tally.Passed > 0;
    }

    public void Dispose()
    {
        StopWorkers();
        Directory.Delete(_scratch, recursive: true);
    }

    private void StopWorkers()
    {
        foreach (Worker worker in _workers.Values)
            worker.Dispose();
    }

    private IEnumerable<Case> Generate() =>
        from batch in settings.Kernels.Where(_tally.IsNew).Chunk(BatchSize)
        from alike in batch.GroupBy(kernel => Trial.Of(kernel.Seed, settings).Il)
        from next in Compile([.. alike], kernel => Trial.Of(kernel.Seed, settings), settings.SaveFolder ?? _scratch)
            .OrderBy(next => $"{next.Trial.Machine}")
        select next;

    private IEnumerable<Case> Load(string folder) =>
        from assembly in Directory.GetFiles(Path.GetFullPath(folder)).Order()
        let il = Enum.Parse<Il>(Path.GetFileNameWithoutExtension(assembly).Split('-')[1])
        from type in Assembly.LoadFile(assembly).ExportedTypes
        where !type.IsNested
        let seed = int.Parse(type.Name[KernelSource.ClassPrefix.Length..])
        select new Case(KernelGenerator.Generate(seed), Trial.Of(seed, settings) with { Il = il }, assembly);

    /// <summary>All must have the same IL.</summary>
    private IEnumerable<Case> Compile(KernelSource[] kernels, Func<KernelSource, Trial> trialOf, string folder)
    {
        Il il = trialOf(kernels[0]).Il;
        string path = Path.Combine(Directory.CreateDirectory(folder).FullName, $"{_assemblies++:D6}-{il}.dll");
        Dictionary<int, string> errors = CSharpCompiler.Compile(kernels, il, path);
        return kernels.Select(kernel => new Case(kernel, trialOf(kernel), path, errors.GetValueOrDefault(kernel.Seed)));
    }

    private (Outcome Outcome, TimeSpan Work) Run(Case next)
    {
        if (next.Error is not null)
            return (new(Outcome.Invalid, next.Error), default);
        Machine machine = next.Trial.Machine;
        Worker worker = _workers.GetValueOrDefault(machine) ?? (_workers[machine] = new(settings.DeviceId, machine));
        return worker.Run(next.Assembly, next.Kernel.Seed, next.Trial.Width);
    }

    private Outcome Run(KernelSource kernel, Trial trial) =>
        Run(Compile([kernel], _ => trial, _scratch).Single()).Outcome;

    private void Report(Case failed, Outcome outcome)
    {
        (KernelSource kernel, Trial trial, _, _) = failed;
        Console.WriteLine($"FAILED: seed {kernel.Seed}, {trial}: {outcome}");
        if (_tally.Failed > settings.Shrinks)
            return;
        if (settings.LoadFolder is null && outcome.Kind != Outcome.Invalid)
        {
            (kernel, outcome) = Shrinker.Shrink(kernel, outcome, smaller => Run(smaller, trial));
            Console.WriteLine($"Shrunk: {outcome}");
            // A fault of the importer, or of .NET's JIT, seldom shows in both.
            Trial other = trial with { Il = trial.Il == Il.Debug ? Il.Release : Il.Debug };
            Console.WriteLine($"From {other.Il} IL: {Run(kernel, other).Kind}");
        }
        Console.WriteLine(kernel);
    }
}
