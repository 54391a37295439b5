using System.Text.RegularExpressions;

namespace Kiln.Sweep;

/// <summary>The command line after its first word.</summary>
internal sealed record Settings
{
    public const string Usage = """
        usage: Kiln.Sweep library|accuracy [OPTION VALUE]...

          library         calls the static methods of the numeric libraries from kernels, and compares with the CLR
          accuracy        measures the error of each math function against MPFR

          --device D      the device to test (default cpu)
          --inputs N      the arguments for each method (default 200), or for each function (default 20,000)

        For library:
          --only PATTERN  the methods whose names, such as Int32.Abs(Int32), match this regular expression
          --every K       one in K of the methods (default 1)
          --first F       where to start counting those (default 0)
          --batch N       the most methods in one kernel (default 32)
          --width W       the CPU's vector width; 0 lets Kiln choose (default 0)
          --throws leave|catch   whether exceptions leave the kernel or are caught in it (default leave)

        For accuracy:
          --table FILE    writes the device's columns into the table of this Markdown file
        """;

    public Device Device { get; init; } = Device.Cpu;

    public int? Inputs { get; init; }

    public Regex Only { get; init; } = new("");

    public int Every { get; init; } = 1;

    public int First { get; init; }

    public int Batch { get; init; } = 32;

    public KernelOptions Options { get; init; } = new();

    public bool Catches { get; init; }

    public string? Table { get; init; }

    public static Settings Parse(string[] arguments) => arguments.Chunk(2).Aggregate(new Settings(), (settings, pair) =>
        pair switch
        {
            ["--device", var name] => settings with { Device = Device.Get(name) },
            ["--inputs", var count] => settings with { Inputs = AtLeast(1, count) },
            ["--only", var pattern] => settings with { Only = new Regex(pattern) },
            ["--every", var step] => settings with { Every = AtLeast(1, step) },
            ["--first", var first] => settings with { First = AtLeast(0, first) },
            ["--batch", var count] => settings with { Batch = AtLeast(1, count) },
            ["--width", var width] => settings with { Options = new() { VectorWidth = AtLeast(0, width) } },
            ["--throws", "leave" or "catch"] => settings with { Catches = pair[1] == "catch" },
            ["--table", var file] when File.Exists(file) => settings with { Table = file },
            _ => throw new ArgumentException($"'{string.Join(' ', pair)}' is not an option with a valid value."),
        });

    private static int AtLeast(int least, string text) => int.TryParse(text, out int value) && value >= least
        ? value
        : throw new ArgumentException($"'{text}' is not a whole number of {least} or more.");
}
