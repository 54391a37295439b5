using System.Text.RegularExpressions;

namespace Kiln.Cli.Finding;

/// <summary>One cause for which a kernel cannot run on a device.</summary>
internal sealed partial record Problem(string File, int? Line, string Message, string Kernel, string Device)
{
    /// <summary>A refusal is a heading and then a paragraph for each cause, which starts with its position.</summary>
    public static IEnumerable<Problem> In(Exception refusal, FoundKernel kernel, string device)
    {
        string[] paragraphs = refusal.Message.Split("\n\n");
        foreach (string paragraph in paragraphs.Skip(paragraphs.Length > 1 ? 1 : 0))
        {
            Match cause = Positioned().Match(paragraph);
            Position at = cause.Success
                ? new(cause.Groups["file"].Value, int.Parse(cause.Groups["line"].ValueSpan))
                : kernel.Position;
            IEnumerable<string> lines = paragraph[cause.Length..].Split('\n')
                .Select(line => line.StartsWith("    ", StringComparison.Ordinal) ? $"({line.Trim()})" : line.Trim());
            yield return new Problem(at.File, at.Line, string.Join(' ', lines), kernel.Name, device);
        }
    }

    /// <summary>As compilers write errors, so that MSBuild and editors lead to the line.</summary>
    public override string ToString() => $"{new Position(File, Line)}: error KILN001: {Message} [{Device}]";

    [GeneratedRegex(@"\A(?<file>[^\n]+?):(?<line>[0-9]{1,9}): ")]
    private static partial Regex Positioned();
}
