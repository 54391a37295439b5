namespace Kiln.Fuzz;

/// <summary>The command line.</summary>
internal sealed record Settings
{
    public const string Usage = """
        Generates C# kernels and compares their results on a device with the CLR's.

          --seed S      the seed of the first kernel; the next has S + 1 (default 1)
          --count N     the number of kernels (default 20)
          --device D    the device to test (default cpu)
          --width W     only this vector width; 0 lets Kiln choose (default: every width on the CPU)
          --step K      the distance between seeds; multiples of 3 give the idioms that the CPU is tuned for,
                        and 4 more than multiples of 6 give kernels with groups
          --traces keep|count   whether to keep the files of KILN_DUMP, or to count by them, in a folder that must
                        be empty, the kernels that reach each transformation (default keep)
          --save DIR    compile the kernels into DIR and run nothing
          --load DIR    run the kernels saved in DIR, which needs no C# compiler

        KILN_TUNE=eager also tests what only large or repeated launches get.
        """;

    public int Seed { get; init; } = 1;

    public int Count { get; init; } = 20;

    public int Step { get; init; } = 1;

    public Device Device { get; init; } = Device.Cpu;

    public int? Width { get; init; }

    public Coverage? Coverage { get; init; }

    public string? SaveFolder { get; init; }

    public string? LoadFolder { get; init; }

    public static Settings Parse(string[] arguments) => arguments.Chunk(2).Aggregate(new Settings(), (settings, pair) =>
        pair switch
        {
            ["--seed", var seed] => settings with { Seed = Natural(seed) },
            ["--count", var count] => settings with { Count = Natural(count) },
            ["--step", var step] => settings with { Step = Natural(step) },
            ["--device", var name] => settings with { Device = Device.Get(name) },
            ["--width", var width] => settings with { Width = Natural(width) },
            ["--traces", "keep"] => settings,
            ["--traces", "count"] => settings with { Coverage = Coverage.OfDumps() },
            ["--save", var folder] => settings with { SaveFolder = folder },
            ["--load", var folder] => settings with { LoadFolder = folder },
            _ => throw new ArgumentException($"'{string.Join(' ', pair)}' is not an option with a value."),
        });

    private static int Natural(string text) => int.TryParse(text, out int value) && value >= 0
        ? value
        : throw new ArgumentException($"'{text}' is not a whole number of 0 or more.");
}
