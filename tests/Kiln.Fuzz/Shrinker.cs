using System.Diagnostics;
using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

/// <summary>
/// Removes statements and members from a kernel, unwraps nested statements and simplifies expressions, while it fails
/// in the same way.
/// </summary>
internal sealed class Shrinker(int seed, Outcome failure, Func<KernelSource, Outcome> run)
{
    private static readonly TimeSpan Patience = TimeSpan.FromMinutes(3);

    private readonly Stopwatch _clock = Stopwatch.StartNew();
    private Outcome _failure = failure;
    private bool _entersLines;

    public static (KernelSource, Outcome) Shrink(KernelSource kernel, Outcome failure, Func<KernelSource, Outcome> run)
    {
        var shrinker = new Shrinker(kernel.Seed, failure, run);
        foreach (bool entersLines in (bool[])[false, true])
        {
            shrinker._entersLines = entersLines;
            for (int before = int.MaxValue; $"{kernel}".Length < before;)
            {
                before = $"{kernel}".Length;
                kernel = kernel with { Members = shrinker.ShrinkBlock(kernel.Members, shrinker.StillFails) };
            }
        }
        return (kernel, shrinker._failure);
    }

    /// <param name="block">The statements to shrink.</param>
    /// <param name="failsWith">Whether the whole kernel fails with other statements in their place.</param>
    private Statement[] ShrinkBlock(Statement[] block, Func<Statement[], bool> failsWith)
    {
        // Backwards, so that uses go before their declarations.
        for (int at = block.Length - 1; at >= 0; at--)
        {
            Statement[] With(params Statement[] replacement) => [.. block[..at], .. replacement, .. block[(at + 1)..]];

            Statement statement = block[at];
            IEnumerable<Statement[]> replacements =
                [[], .. statement.Clauses.Select(clause => clause.Body).OfType<Statement[]>()];
            block = replacements.Select(With).FirstOrDefault(failsWith)
                ?? With(ShrinkClauses(statement, smaller => failsWith(With(smaller))));
        }
        return block;
    }

    private Statement ShrinkClauses(Statement statement, Func<Statement, bool> failsWith)
    {
        for (int at = 0; at < statement.Clauses.Length; at++)
        {
            Statement With(Clause clause) =>
                new([.. statement.Clauses[..at], clause, .. statement.Clauses[(at + 1)..]]);
            bool FailsAs(Clause clause) => failsWith(With(clause));

            Clause clause = statement.Clauses[at];
            if (clause.Body is { } body)
                clause = clause with { Body = ShrinkBlock(body, less => FailsAs(clause with { Body = less })) };
            if (_entersLines)
                clause = clause with { Head = ShrinkLine(clause.Head, less => FailsAs(clause with { Head = less })) };
            statement = With(clause);
        }
        return statement;
    }

    /// <summary>
    /// Puts an operand in the place of a cast's. Indices stay as they are, since items own their elements by them.
    /// </summary>
    private static string ShrinkLine(string line, Func<string, bool> failsWith)
    {
        for (int at = 0; (at = line.IndexOf(")(", at, StringComparison.Ordinal) + 2) > 1;)
        {
            if (line.AsSpan(0, at).Count('[') > line.AsSpan(0, at).Count(']'))
                continue;
            int end = ClosingOf(line, at);
            IEnumerable<string> operands = Enumerable.Range(at, Math.Max(0, end - at))
                .Where(start => line[start] == '(' && line[start - 1] == ')' && ClosingOf(line, start + 1) < end)
                .Select(start => line[(start + 1)..ClosingOf(line, start + 1)]).Take(3);
            line = operands.Prepend("i").Select(operand => line[..at] + operand + line[end..])
                .FirstOrDefault(shorter => shorter.Length < line.Length && failsWith(shorter)) ?? line;
        }
        return line;
    }

    private static int ClosingOf(string line, int at)
    {
        for (int depth = 0; at < line.Length && (line[at] != ')' || depth > 0); at++)
            depth += line[at] switch { '(' => 1, ')' => -1, _ => 0 };
        return at;
    }

    private bool StillFails(Statement[] members)
    {
        var kernel = new KernelSource(seed, members);
        if (_clock.Elapsed > Patience || !kernel.Launches)
            return false;
        Outcome found = run(kernel);
        if (found.Kind != _failure.Kind)
            return false;
        _failure = found;
        return true;
    }
}
