using System.Text.RegularExpressions;

namespace Kiln.Bench.Instructions;

/// <summary>One SASS instruction, without its predicate.</summary>
/// <param name="Text">The opcode and the operands.</param>
/// <param name="Successors">The indices of the instructions that may run next. A call returns.</param>
internal sealed record Instruction(string Text, int[] Successors)
{
    public bool Is(string opcode) => Text.StartsWith(opcode, StringComparison.Ordinal);
}

/// <summary>What ptxas makes of one kernel for sm_90.</summary>
internal sealed partial record MachineCode(Instruction[] Instructions, int Registers, int SpilledBytes)
{
    /// <summary>Assembles the only kernel, or the one named <paramref name="entry"/>.</summary>
    public static MachineCode Assemble(string ptx, string? entry = null)
    {
        using var scratch = new Scratch();
        string source = scratch.PathOf("kernel.ptx"), binary = scratch.PathOf("kernel.cubin");
        File.WriteAllText(source, ptx);
        entry ??= Entry().Matches(ptx).Single().Groups[1].Value;
        string log = Tool.Run("ptxas", "-arch=sm_90", "-v", "--entry", entry, source, "-o", binary);
        return new(Parse(Tool.Run("nvdisasm", "--print-code", binary), entry),
            int.Parse(UsedRegisters().Match(log).Groups[1].Value),
            Spills().Matches(log).Sum(match => int.Parse(match.Groups[1].Value)));
    }

    private static Instruction[] Parse(string listing, string entry)
    {
        List<Match> lines = [];
        Dictionary<string, int> labels = [];
        foreach (string line in listing[listing.IndexOf($".text.{entry}:", StringComparison.Ordinal)..].Split('\n'))
        {
            if (line.EndsWith(':'))
                labels[line[..^1]] = lines.Count;
            else if (InstructionLine().Match(line) is { Success: true } match)
                lines.Add(match);
        }
        return [.. lines.Select(Decode)];

        Instruction Decode(Match line, int index)
        {
            string text = line.Groups["text"].Value;
            bool predicated = line.Groups["predicate"].Success;
            int[] next = index + 1 < lines.Count ? [index + 1] : [];
            if (Branch().Match(text) is { Success: true } branch)
            {
                int target = labels[branch.Groups["target"].Value];
                return new(text, predicated || branch.Groups["condition"].Success ? [.. next, target] : [target]);
            }
            return new(text, predicated || !Terminator().IsMatch(text) ? next : []);
        }
    }

    [GeneratedRegex(@"\.entry\s+([\w$]+)")]
    private static partial Regex Entry();

    [GeneratedRegex(@"Used (\d+) registers")]
    private static partial Regex UsedRegisters();

    [GeneratedRegex(@"(\d+) bytes spill stores")]
    private static partial Regex Spills();

    [GeneratedRegex(@"/\*[0-9a-f]+\*/\s+(?<predicate>@\S+\s+)?(?<text>[^;]+);")]
    private static partial Regex InstructionLine();

    // ptxas leaves some loops through a call that never returns: one to a local label.
    [GeneratedRegex(@"^(BRA|CALL)\S*\s+(?<condition>\S+,\s*)?`\((?<target>\.L[^)]+)\)")]
    private static partial Regex Branch();

    [GeneratedRegex(@"^(EXIT|RET|BPT)")]
    private static partial Regex Terminator();
}
