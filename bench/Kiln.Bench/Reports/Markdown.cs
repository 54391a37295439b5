namespace Kiln.Bench.Reports;

/// <summary>Prints tables row by row, so that a run which is cut short keeps what it measured.</summary>
internal static class Markdown
{
    private const int LabelWidth = 19, CellWidth = 12;

    public static void Header(string label, params string[] columns)
    {
        Console.WriteLine();
        Row(label, columns);
        Row(new string('-', LabelWidth), [.. columns.Select(_ => new string('-', CellWidth - 1) + ':')]);
    }

    public static void Row(string label, params string[] cells) =>
        Console.WriteLine($"| {label,-LabelWidth} |{string.Concat(cells.Select(cell => $" {cell,CellWidth} |"))}");

    /// <summary>Three significant digits or more. Empty for null, and a dash for a failed measurement.</summary>
    public static string Number(double? value) => value switch
    {
        null => "",
        > 0 and < double.PositiveInfinity =>
            value.Value.ToString($"F{Math.Max(0, 2 - Math.Floor(Math.Log10(value.Value)))}"),
        _ => "-",
    };

    public static string Ratio(double? value) => Number(value) + (value > 0 ? "x" : "");

    public static double GeometricMean(IEnumerable<double> values) => Math.Exp(values.Average(Math.Log));
}
