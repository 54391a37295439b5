using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

/// <summary>Removes statements from a kernel, and unwraps nested ones, while it fails in the same way.</summary>
internal sealed class Shrinker(int seed, Failure failure)
{
    private Failure _failure = failure;

    public static (KernelSource Kernel, Failure Failure) Shrink(KernelSource kernel, Failure failure)
    {
        var shrinker = new Shrinker(kernel.Seed, failure);
        for (int before = int.MaxValue; $"{kernel}".Length < before;)
        {
            before = $"{kernel}".Length;
            kernel = kernel with { Body = shrinker.ShrinkBlock(kernel.Body, shrinker.StillFails) };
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
            Clause[] clauses = statement.Clauses;
            Statement With(Statement[] body) =>
                new([.. clauses[..at], clauses[at] with { Body = body }, .. clauses[(at + 1)..]]);

            if (clauses[at].Body is { } body)
                statement = With(ShrinkBlock(body, smaller => failsWith(With(smaller))));
        }
        return statement;
    }

    private bool StillFails(Statement[] body)
    {
        try
        {
            Failure? found = _failure.Trial.Run(Batch.Compile([new KernelSource(seed, body)]), seed);
            if (found?.Kind != _failure.Kind)
                return false;
            _failure = found;
            return true;
        }
        catch (InvalidSourceException)
        {
            return false;
        }
    }
}
