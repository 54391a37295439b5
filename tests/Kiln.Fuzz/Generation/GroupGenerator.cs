namespace Kiln.Fuzz.Generation;

/// <summary>
/// Code that all items of a group run alike, with barriers and collectives in it, around statements that they do not.
/// </summary>
internal sealed class GroupGenerator(Choices choose, ExpressionGenerator expressions, StatementGenerator statements)
{
    private const int MaxDepth = 3;

    private readonly (int X, int Y) _size =
        choose.OneOf((1, 1), (7, 1), (32, 1), (45, 1), (64, 1), (8, 4), (5, 7), (3, 11), (16, 4));
    private int _names, _budget = choose.OneOf(2, 2, 3, 3, 4, 4, 6, 12);

    private int Items => _size.X * _size.Y;

    public Statement Launch(Statement[] body) => new(
        new Clause($"run.Device.Launch((n / {Items}, 1), {_size}, g =>", [
            $"int i = g.Index.X * {Items} + g.FlatLocalIndex;",
            $"SharedArray<int> front = g.Shared<int>({Items}), back = g.Shared<int>({Items} + u);",
            .. body]),
        new Clause(");"));

    /// <summary>Items leave only together, so the scope's own statements must neither return nor throw.</summary>
    public Statement[] Body(Scope scope) => Block(scope with { MayReturn = false }, depth: 0, isInLoop: false);

    private Statement[] Block(Scope scope, int depth, bool isInLoop) =>
        [.. Enumerable.Range(0, depth == 0 || _budget > 0 ? choose.Between(2, 3) : 1)
            .Select(_ => Any(scope, depth, isInLoop))];

    private Statement Any(Scope scope, int depth, bool isInLoop)
    {
        int nested = --_budget > 0 && depth < MaxDepth ? 1 : 0;
        return choose.Weighted<Statement>(
            (6, () => Statement.Block("", statements.Body(scope, choose.Between(1, 2)))),
            (3, () => "g.Barrier();"),
            (3, () => Exchange(scope)),
            (2, () => Collective(scope)),
            (2, () => Statement.Block(
                $"if (warps && {choose.OneOf("true", "g.Subgroup.Index != u % 2")})", Lanes(scope))),
            (1, () => $"{Int(scope)} += {choose.OneOf("g.LocalIndex.X", "g.LocalIndex.Y", "g.Size.X", "g.Count.X")};"),
            (isInLoop ? 3 : 0, () => $"if ({Condition(scope)}) {choose.OneOf("break", "continue")};"),
            (isInLoop ? 1 : 0, () => $"if ({Condition(scope)}) {{ g.Barrier(); if (i % 3 == 0) {Int(scope)}++; }}"),
            (3 * nested, () => new Statement(
                new Clause($"if ({Condition(scope)})", Block(scope, depth + 1, isInLoop)),
                new Clause("else", choose.Chance(50) ? Block(scope, depth + 1, isInLoop) : []))),
            (scope.Counters.Length < 2 ? 5 * nested : 0, () => Loop(scope, depth)),
            (nested, () => new Statement(
                new Clause("try", Block(scope, depth + 1, isInLoop)),
                new Clause("finally", Block(scope, depth + 1, isInLoop: false)))));
    }

    private string Int(Scope scope) => expressions.Local(scope, Numeric.Int);

    /// <summary>A number below 8 that is the same for the whole group, although that may not be evident.</summary>
    private string Small(Scope scope) => choose.Weighted(
        (2, () => $"{choose.Between(1, 3)}"),
        (3, () => choose.OneOf("u", "g.Index.X % 3")),
        (3 * scope.Counters.Length, () => choose.OneOf(scope.Counters)),
        (1, () => $"(g.Broadcast({Int(scope)}, {choose.Between(0, Items - 1)}) & 3)"));

    private string Condition(Scope scope) => $"{Small(scope)} {choose.OneOf("<", "==", "!=")} u % 3";

    private Statement Loop(Scope scope, int depth)
    {
        string k = $"round{_names++}", moving = $"at{_names++}";
        Statement[] body = Block(scope with { Counters = scope.Counters.Add(k) }, depth + 1, isInLoop: true);
        return Statement.Block(
            $"for (int {k} = 0, {moving} = i; {k} < {Small(scope)}; {k}++, {moving} += 3)",
            [.. body, $"{Int(scope)} ^= {moving};"]);
    }

    /// <summary>Each is one line, so that the shrinker makes no race of it.</summary>
    private string Exchange(Scope scope)
    {
        string source = choose.OneOf($"(g.FlatLocalIndex + 1) % {Items}", $"{Items - 1} - g.FlatLocalIndex", "0");
        return choose.Chance(25)
            ? "(front, back) = (back, front);"
            : $"front[g.FlatLocalIndex] = {Int(scope)}; g.Barrier(); {Int(scope)} += front[{source}]; g.Barrier();";
    }

    private string Collective(Scope scope)
    {
        string value = expressions.Local(scope, expressions.CommonType()), number = Int(scope);
        return choose.OneOf(
            $"{value} = g.Broadcast({value}, u % {Items});",
            $"{number} = g.Reduce({number}, (p, q) => p + q);",
            $"{number} = g.InclusiveScan({number}, (p, q) => q == 0 ? p : q);",
            $"{number} = g.ExclusiveScan({number}, u, (p, q) => p ^ q);");
    }

    private Statement[] Lanes(Scope scope)
    {
        string value = expressions.Local(scope, expressions.CommonType()), number = Int(scope);
        string exchange = choose.OneOf(
            $"{value} = g.Subgroup.Shuffle({value}, {number} & 31);",
            $"{value} = g.Subgroup.ShuffleDown({value}, u);",
            $"{value} = g.Subgroup.ShuffleXor({value}, {choose.Between(1, 31)});",
            $"{number} += (int)g.Subgroup.Ballot({number} > 3);",
            $"{number} = g.Subgroup.InclusiveScan({number}, (p, q) => p + q);");
        return [.. statements.Body(scope, 1), exchange];
    }
}
