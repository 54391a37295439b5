using System.CommandLine;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace Kiln.Cli;

/// <summary>Prints a command's result for people or for programs.</summary>
internal static class Report
{
    private static readonly JsonSerializerOptions Format =
        new(JsonSerializerDefaults.Web) { WriteIndented = true, Converters = { new JsonStringEnumConverter() } };

    public static Option<bool> Json { get; } =
        new("--json") { Description = "Print the result as JSON.", Recursive = true };

    public static void Print(ParseResult command, object data, IEnumerable<object> lines)
    {
        foreach (object line in command.GetValue(Json) ? [JsonSerializer.Serialize(data, Format)] : lines)
            Console.WriteLine(line);
    }

    public static string Count(long number, string noun) => $"{number:N0} {noun}{(number == 1 ? "" : "s")}";
}
