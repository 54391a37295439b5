using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

/// <summary>The command line.</summary>
internal sealed record Settings
{
    public const string Usage = """
        Generates C# kernels and compares their results on a device with the CLR's. A kernel's seed also chooses its
        IL and, on the CPU, its vector width, instruction set and tuning.

          --seed S      the seed of the first kernel (default 1)
          --count N     the number of seeds (default 20)
          --step K      the distance between seeds (default 1). Multiples of 8 give the idioms that the CPU is tuned
                        for, and 4 more than multiples of 32 give kernels with groups.
          --least T, --most T   skip the kernels of fewer or more tokens than T
          --minutes M   start no kernel after this time
          --device D    the device to test (default cpu)
          --il debug|release    this IL for every kernel
          --width W     this vector width for every kernel; 0 lets Kiln choose
          --shrink N    the number of failures to shrink (default 3)
          --log FILE    append a line for each kernel, and skip the programs that FILE has for this device
          --traces keep|count   whether to keep the files of KILN_DUMP, or to count by them, in a folder that must
                        be empty, the kernels that reach each transformation (default keep)
          --print FILE  write the kernels' C# to FILE and run nothing
          --save DIR    compile the kernels into DIR and run nothing
          --load DIR    run the kernels saved in DIR, which needs no C# compiler

        KILN_CPU and KILN_TUNE, if set, hold for every kernel.
        """;

    public int Seed { get; init; } = 1;

    public int Count { get; init; } = 20;

    public int Step { get; init; } = 1;

    public int LeastTokens { get; init; }

    public int MostTokens { get; init; } = int.MaxValue;

    public TimeSpan Duration { get; init; } = TimeSpan.MaxValue;

    public string DeviceId { get; init; } = "cpu";

    public Il? Il { get; init; }

    public int? Width { get; init; }

    public int Shrinks { get; init; } = 3;

    public string? LogFile { get; init; }

    public Coverage? Coverage { get; init; }

    public string? PrintFile { get; init; }

    public string? SaveFolder { get; init; }

    public string? LoadFolder { get; init; }

    public IEnumerable<KernelSource> Kernels =>
        from k in Enumerable.Range(0, Count)
        let kernel = KernelGenerator.Generate(Seed + k * Step)
        let tokens = kernel.CountTokens()
        where tokens >= LeastTokens && tokens <= MostTokens
        select kernel;

    public static Settings Parse(string[] arguments) => arguments.Chunk(2).Aggregate(new Settings(), (settings, pair) =>
        pair switch
        {
            ["--seed", var seed] => settings with { Seed = Natural(seed) },
            ["--count", var count] => settings with { Count = Natural(count) },
            ["--step", var step] => settings with { Step = Natural(step) },
            ["--least", var tokens] => settings with { LeastTokens = Natural(tokens) },
            ["--most", var tokens] => settings with { MostTokens = Natural(tokens) },
            ["--minutes", var minutes] => settings with { Duration = TimeSpan.FromMinutes(Natural(minutes)) },
            ["--device", var name] => settings with { DeviceId = Device.Get(name).Id },
            ["--il", "debug"] => settings with { Il = Fuzz.Il.Debug },
            ["--il", "release"] => settings with { Il = Fuzz.Il.Release },
            ["--width", var width] => settings with { Width = Natural(width) },
            ["--shrink", var count] => settings with { Shrinks = Natural(count) },
            ["--log", var file] => settings with { LogFile = file },
            ["--traces", "keep"] => settings,
            ["--traces", "count"] => settings with { Coverage = Coverage.OfDumps() },
            ["--print", var file] => settings with { PrintFile = file },
            ["--save", var folder] => settings with { SaveFolder = folder },
            ["--load", var folder] => settings with { LoadFolder = folder },
            _ => throw new ArgumentException($"'{string.Join(' ', pair)}' is not an option with a value."),
        });

    private static int Natural(string text) => int.TryParse(text, out int value) && value >= 0
        ? value
        : throw new ArgumentException($"'{text}' is not a whole number of 0 or more.");
}
