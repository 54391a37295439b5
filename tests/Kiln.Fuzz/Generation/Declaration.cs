namespace Kiln.Fuzz.Generation;

/// <summary>A type or a method of the kernel's class. It is made only if something mentions it.</summary>
internal sealed record Member(string Name, Func<Statement> Make);

/// <summary>
/// A variable that is declared only if something mentions it: by the host, for the kernel to capture, or at the top
/// of a function. <paramref name="Result"/> is an expression of what it holds in the end.
/// </summary>
internal sealed record Declaration(string Type, string Name, string Value, string? Result = null)
{
    public override string ToString() => $"{Type} {Name} = {Value};";
}

/// <summary>The names that some code mentions.</summary>
internal sealed class Mentions
{
    private readonly HashSet<string> _words = [];

    public Mentions(params IEnumerable<Statement> code) => Add(code);

    public bool this[string name] => _words.Contains(name);

    public void Add(params IEnumerable<Statement> code)
    {
        foreach ((string head, Statement[]? body) in code.SelectMany(statement => statement.Clauses))
        {
            _words.UnionWith(KernelSource.Token().Matches(head).Select(word => word.Value));
            Add(body ?? []);
        }
    }

    /// <summary>Those of the variables that are needed. Each may mention the ones before it.</summary>
    public Declaration[] Select(IEnumerable<Declaration> variables)
    {
        Declaration[] all = [.. variables];
        foreach (Declaration variable in Enumerable.Reverse(all).Where(variable => this[variable.Name]))
            Add($"{variable} {variable.Result}");
        return [.. all.Where(variable => this[variable.Name])];
    }
}
