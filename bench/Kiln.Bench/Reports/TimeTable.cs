using Kiln.Bench.Workloads;

namespace Kiln.Bench.Reports;

/// <summary>For each race, Kiln's time and then each rival's as a multiple of it.</summary>
internal static class TimeTable
{
    /// <summary>Prints the table, and returns the seconds of the first race by workload.</summary>
    public static OrderedDictionary<string, double?[]> Print(IEnumerable<Family> families, params Race[] races)
    {
        // A kernel from the disk would seem to compile in no time.
        bool timesCompiles = Environment.GetEnvironmentVariable("KILN_CACHE") == "off";
        Markdown.Header("Workload", [.. races.SelectMany(race =>
            race.Names.Skip(1).Prepend(race.Size == Size.Full ? "Kiln, ms" : "Small: Kiln, µs")),
            .. Compiles(() => "Compile, ms")]);

        OrderedDictionary<string, double?[]> results = [];
        foreach (Family family in families.Where(family => family.Members.Count > 0))
        {
            List<double?[][]> rows = [];
            foreach (var (name, create) in family.Members)
            {
                string[] compile = Compiles(() => Markdown.Number(1e3 * races[0].CompileSeconds(create)));
                rows.Add([.. races.Select(race => race.Run(name, create))]);
                results[name] = rows[^1][0];
                Markdown.Row(name,
                    [.. races.Zip(rows[^1]).SelectMany(run => Cells(run.First.Size, run.Second)), .. compile]);
            }
            Markdown.Row($"**Mean, {family.Name}**",
            [
                .. races.SelectMany((race, at) => Means(race, [.. rows.Select(row => row[at])])),
                .. Compiles(() => ""),
            ]);
        }
        foreach (string failure in races.SelectMany(race => race.Failures).Distinct())
            Console.WriteLine($"\n{failure}");
        return results;

        string[] Compiles(Func<string> cell) => timesCompiles ? [cell()] : [];
    }

    private static IEnumerable<string> Cells(Size size, double?[] seconds) => seconds.Skip(1)
        .Select(rival => Markdown.Ratio(rival / seconds[0]))
        .Prepend(Markdown.Number(seconds[0] * (size == Size.Full ? 1e3 : 1e6)));

    // A mean needs every workload.
    private static IEnumerable<string> Means(Race race, double?[][] rows) => race.Names.Select((_, column) =>
        column == 0 || rows.Any(row => row[column] is null)
            ? ""
            : Markdown.Ratio(Markdown.GeometricMean(rows.Select(row => (row[column] / row[0])!.Value))));
}
