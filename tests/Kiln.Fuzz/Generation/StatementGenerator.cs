namespace Kiln.Fuzz.Generation;

/// <summary>Random statements. Loop counters are read-only and jumps spend fuel, so every item ends.</summary>
internal sealed class StatementGenerator(Choices choose, ExpressionGenerator expressions)
{
    private const int MaxDepth = 4;

    private static readonly string[] CaughtTypes =
    [
        "IndexOutOfRangeException", "DivideByZeroException", "OverflowException", "ArgumentException",
        "ArithmeticException", "Exception",
    ];

    // Kernels that lack a feature keep the optimisations that it would prevent.
    private readonly int _tryWeight = choose.OneOf(0, 0, 0, 4), _gotoChance = choose.OneOf(0, 0, 0, 0, 0, 50);
    private int _names, _budget;

    /// <summary>The statements of a function: about <paramref name="size"/> of them, nested ones included.</summary>
    public Statement[] Body(Scope scope, int size)
    {
        // A nested statement is one more than its parts.
        _budget = size + 1;
        return size == 0 ? [] : Block(scope, size < 3 ? size : 1 + size / 3);
    }

    /// <summary>The statements inside another.</summary>
    public Statement[] Block(Scope scope) =>
        Block(scope with { Depth = scope.Depth + 1 }, _budget > 1 ? choose.Between(1, 3) : 1);

    /// <summary>A name that nothing else has.</summary>
    public string Fresh(string prefix) => $"{prefix}_{_names++}";

    /// <summary>A call in the cycle, in the middle of the function or as a tail call.</summary>
    public string Recursion(Scope scope)
    {
        Helper callee = choose.OneOf(scope.Cycle);
        string call = expressions.Call(scope, callee, "depth - 1", depth: 0);
        return scope.MayReturn && choose.Chance(30)
            ? $"if (depth > 0) return ({scope.Result}){call};"
            : $"if (depth > 0) {expressions.Local(scope, callee.Result)} += {call};";
    }

    private Statement[] Block(Scope scope, int length)
    {
        string[] labels = choose.Chance(_gotoChance) ? [$"L{_names++}", $"L{_names++}"] : [];
        scope = scope with { Labels = [.. scope.Labels, .. labels] };
        List<Statement> block = [.. Enumerable.Range(0, length).Select(_ => Any(scope))];
        foreach (string label in labels)
            block.Insert(choose.Between(0, block.Count), $"{label}: ;");
        return [.. block];
    }

    private Statement Any(Scope scope)
    {
        int nested = --_budget > 0 && scope.Depth < MaxDepth ? 1 : 0;
        return choose.Weighted<Statement>(
            (8, () => Assignment(scope)),
            (1, () => Effect(scope)),
            (scope.Features.IsEmpty ? 0 : 14, () => choose.OneOf(scope.Features).Effect(scope, nested > 0)),
            (scope.Cycle.IsEmpty || scope.Counters.Length > 1 ? 0 : 4, () => Recursion(scope)),
            (scope.MayThrow ? nested : 0, () => Statement.Block("checked", Block(scope))),
            (scope.Exit is not null || !scope.Labels.IsEmpty ? 10 : scope.Depth == 0 ? 1 : 3,
                () => $"if ({expressions.Condition(scope)}) {Jump(scope)}"),
            (5 * nested, () => If(scope)),
            (scope.Counters.Length < 3 ? 6 * nested : 0, () => Loop(scope)),
            (nested, () => Switch(scope)),
            (_tryWeight * nested, () => Try(scope)));
    }

    private string Assignment(Scope scope)
    {
        Numeric type = expressions.CommonType();
        string operation = choose.OneOf("=", "=", "+=", "+=", "-=", type.IsInteger ? "^=" : "*=");
        string value = expressions.Operand(scope, type, depth: choose.OneOf(0, 1, 1, 1, 2, 2, 3));
        return $"{expressions.Place(scope, type)} {operation} {value};";
    }

    private string Effect(Scope scope)
    {
        string IntPlace() => expressions.Place(scope, Numeric.Int);

        return choose.Weighted(
            (1, () => $"{IntPlace()} += {IntPlace()}{choose.OneOf("++", "--")};"),
            (2, () => Swap(expressions.Local(scope, Numeric.Int), IntPlace())),
            (1, () => $"Interlocked.Add(ref totals[{expressions.TripCount(scope)}], {IntPlace()});"));
    }

    /// <summary>The scope of a block that no jump may leave.</summary>
    public static Scope Confined(Scope scope) =>
        scope with { MayBreak = false, MayReturn = false, MayRethrow = false, Labels = [] };

    private static string Swap(string a, string b) => $"({a}, {b}) = ({b}, {a});";

    private string Jump(Scope scope) => choose.Weighted(
        (1, () => Assignment(scope)),
        (scope.MayBreak ? 8 : 0, () => choose.OneOf("break;", "continue;")),
        (scope.MayReturn ? 2 : 0, () =>
            scope.Result is { } type ? $"return {expressions.Value(scope, type, 1)};" : "return;"),
        (4 * scope.Labels.Length, () => $"if (fuel++ < 6) goto {choose.OneOf(scope.Labels)};"),
        (scope.Exit is null ? 0 : 12, () => scope.Exit!),
        (scope.MayRethrow ? 4 : 0, () => "throw;"),
        // Plain locals only: the host builds the message later, and cannot read a span.
        (scope.MayThrow ? 1 : 0, () => $"throw new ArgumentException($\"{{i}}: {{int{choose.Between(0, 1)}}}\");"));

    private Statement If(Scope scope)
    {
        var taken = new Clause($"if ({expressions.Condition(scope)})", Block(scope));
        return choose.Chance(50) ? new(taken) : new(taken, new Clause("else", Block(scope)));
    }

    private Statement Loop(Scope scope)
    {
        string k = $"k{_names++}", trips = expressions.TripCount(scope);
        Scope inner = scope with { Counters = scope.Counters.Add(k), MayBreak = true };
        return choose.Weighted(
            (5, () => Statement.Block($"for (int {k} = 0; {k} < {trips}; {k}++)", Block(inner))),
            (1, () => Statement.Block($"for (int {k} = {trips}; {k} >= 0; {k}--)", Block(inner))),
            (1, () => Statement.Block($"for (int {k} = {trips}; {k} <= 7; {k} += 2)", Block(inner))),
            (1, () => Statement.Block(
                $"for (int {k} = 0; {k} < 5 && {expressions.Condition(inner)}; {k}++)", Block(inner))),
            (1, () => Statement.Block(
                $"while (fuel++ < 9 && {expressions.Condition(scope)})", Block(scope with { MayBreak = true }))),
            (1, () => new Statement(
                new Clause("do", Block(scope with { MayBreak = true })),
                new Clause($"while (fuel++ < 9 && {expressions.Condition(scope)});"))));
    }

    private Statement Switch(Scope scope)
    {
        int cases = _budget > 2 ? choose.Between(2, 5) : 2, spacing = choose.OneOf(1, 1, 3);
        Statement Section(int index) => new(
            new Clause(index < cases ? $"case {index * spacing}:" : "default:", Block(scope with { MayBreak = false })),
            new Clause(index < cases && choose.Chance(20) ? "goto default;" : "break;"));

        string selector = choose.OneOf(expressions.TripCount(scope), expressions.Value(scope, Numeric.Int, 1));
        return Statement.Block($"switch ({selector})", [.. Enumerable.Range(0, cases + 1).Select(Section)]);
    }

    private Statement Try(Scope scope)
    {
        bool hasFinally = choose.Chance(40), catches = !hasFinally || choose.Chance(50);
        List<Clause> clauses = [new("try", Block(scope with { MayThrow = scope.MayThrow || catches }))];
        if (catches)
        {
            // Where nothing may be thrown, the last handler must catch everything.
            IEnumerable<string> types =
                CaughtTypes.Where(type => choose.Chance(15) || type == "Exception" && !scope.MayThrow);
            foreach (string type in types.DefaultIfEmpty("SystemException").ToArray())
            {
                if (choose.Chance(20))
                    clauses.Add(new($"catch ({type}) when ({expressions.Condition(scope)})", Block(scope)));
                clauses.Add(new($"catch ({type})", Block(scope with { MayRethrow = scope.MayThrow })));
            }
        }
        if (hasFinally)
            clauses.Add(new("finally", Block(Confined(scope))));
        return new([.. clauses]);
    }
}
