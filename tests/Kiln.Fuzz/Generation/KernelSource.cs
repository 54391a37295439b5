using System.CodeDom.Compiler;
using System.Text.RegularExpressions;

namespace Kiln.Fuzz.Generation;

/// <summary>A line of code and the block that follows it, if any.</summary>
internal sealed record Clause(string Head, Statement[]? Body = null);

/// <summary>Clauses that stand or fall together, such as an if and its else.</summary>
internal sealed record Statement(params Clause[] Clauses)
{
    public static implicit operator Statement(string line) => new(new Clause(line));

    public static Statement Block(string head, params Statement[] body) => new(new Clause(head, body));

    public void Write(IndentedTextWriter writer)
    {
        foreach ((string head, Statement[]? body) in Clauses)
        {
            writer.WriteLine(body is null ? head : head + " {");
            if (body is null)
                continue;
            writer.Indent++;
            foreach (Statement statement in body)
                statement.Write(writer);
            writer.Indent--;
            writer.WriteLine("}");
        }
    }

    public override string ToString()
    {
        using var text = new StringWriter();
        Write(new IndentedTextWriter(text));
        return text.ToString();
    }
}

/// <summary>The source of a class whose method Run is a <see cref="KernelProgram"/>.</summary>
internal sealed partial record KernelSource(int Seed, Statement[] Members)
{
    public const string ClassPrefix = "Kernel", Entry = "public static void Run(Launcher run, Workspace data)";

    public bool Launches => Members.Any(member => member.Clauses[0].Head == Entry);

    /// <summary>The same for the same program under another seed.</summary>
    public string Digest() =>
        $"{string.Concat<Statement>(Members).Aggregate(0UL, (hash, next) => Choices.Scramble(hash + next)):x16}";

    /// <summary>Names, numbers and signs.</summary>
    public int CountTokens() => Token().Count(string.Concat<Statement>(Members));

    public override string ToString() =>
        Statement.Block($"public static unsafe class {ClassPrefix}{Seed}", Members).ToString();

    [GeneratedRegex(@"\w+|\S")]
    public static partial Regex Token();
}
