namespace Kiln.Fuzz.Generation;

/// <summary>The bodies of functions: statements, and the locals that they mention.</summary>
internal sealed class FunctionGenerator(Choices choose, ExpressionGenerator expressions, StatementGenerator statements)
{
    /// <summary>A few random statements and the result, if the scope has one.</summary>
    public Statement Define(string head, Scope scope) => Statement.Block(head, Body(scope, inner =>
    [
        .. statements.Body(inner, choose.OneOf(0, 1, 1, 2, 3) + (scope.Result is null ? 1 : 0)),
        .. scope.Cycle.IsEmpty ? [] : (Statement[])[statements.Recursion(inner)],
        .. scope.Result is null ? [] : (Statement[])[$"return {expressions.Value(inner, scope.Result, 1)};"],
    ]));

    /// <summary>With <paramref name="isObserved"/>, it ends by storing what its locals hold.</summary>
    public Statement[] Body(Scope scope, Func<Scope, Statement[]> make, bool isObserved = false)
    {
        Variable[] locals = [.. from type in expressions.Types from k in "01" select new Variable(type, $"{type}{k}")];
        Statement[] code = make(scope with { Locals = [.. scope.Locals, .. locals] });
        Declaration[] declared = new Mentions(code).Select(
        [
            .. locals.Select(local => new Declaration($"{local.Type}", local.Name, FirstValue(local.Type))),
            new("int", "fuel", "0"),
            .. scope.Features.SelectMany(feature => feature.Fixtures),
        ]);

        IEnumerable<Statement> observations =
        [
            .. from local in locals
               where declared.Any(variable => variable.Name == local.Name)
               select (Statement)$"{local.Type}Seen[{(local.Name[^1] == '1' ? "n + " : "")}i] = {local.Name};",
            .. from variable in declared
               where variable.Result is not null
               select (Statement)$"hashes[i] += {variable.Result};",
        ];
        return [.. declared.Select(variable => (Statement)$"{variable}"), .. code, .. isObserved ? observations : []];
    }

    private string FirstValue(Numeric type) =>
        choose.Chance(50) ? $"{type.Input}[{choose.OneOf("i", "n + i")}]" : expressions.Operand(new Scope(), type, 0);
}
