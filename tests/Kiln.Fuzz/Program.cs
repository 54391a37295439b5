using Kiln;
using Kiln.Fuzz;
using Kiln.Fuzz.Generation;

Settings settings;
try
{
    settings = Settings.Parse(args);
}
catch (Exception mistake) when (mistake is ArgumentException or DeviceException)
{
    Console.Error.WriteLine($"{mistake.Message}\n\n{Settings.Usage}");
    return 2;
}

IEnumerable<Batch> batches = settings.LoadFolder is null
    ? Enumerable.Range(0, settings.Count).Select(k => settings.Seed + k * settings.Step).Chunk(25).Select(Batch.Compile)
    : Batch.LoadAll(settings.LoadFolder);

if (settings.SaveFolder is not null)
{
    foreach (Batch batch in batches)
        batch.Save(settings.SaveFolder);
    return 0;
}

(int passed, int failed) = (0, 0);
foreach (Batch batch in batches)
{
    foreach (int seed in batch.Seeds)
    {
        // If the process dies or hangs, the last seed shown is the culprit.
        Console.Write($"{seed} ");
        if (Trial.All(settings).Select(trial => trial.Run(batch, seed)).FirstOrDefault(f => f != null) is { } failure)
        {
            failed++;
            Report(seed, failure);
        }
        else
        {
            passed++;
        }
        settings.Coverage?.CountKernel();
    }
    Console.WriteLine();
}
if (settings.Coverage is { } coverage)
    Console.WriteLine(coverage);
Console.WriteLine($"{passed} passed, {failed} failed");
return failed == 0 && passed > 0 ? 0 : 1;

void Report(int seed, Failure failure)
{
    Console.WriteLine($"\nFAILED: seed {seed}, {failure}");
    KernelSource kernel = KernelGenerator.Generate(seed);
    if (settings.LoadFolder is null)
    {
        (kernel, failure) = Shrinker.Shrink(kernel, failure);
        Console.WriteLine($"Shrunk: {failure}");
    }
    Console.WriteLine(kernel);
}
