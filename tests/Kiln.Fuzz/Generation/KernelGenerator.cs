using System.Text.RegularExpressions;

namespace Kiln.Fuzz.Generation;

/// <summary>Makes the kernel of a seed: its captures, its helper functions and its launch.</summary>
internal sealed class KernelGenerator
{
    private readonly Choices _choose;
    private readonly ExpressionGenerator _expressions;
    private readonly StatementGenerator _statements;

    private KernelGenerator(int seed)
    {
        _choose = new Choices(seed);
        _expressions = new ExpressionGenerator(_choose);
        _statements = new StatementGenerator(_choose, _expressions);
    }

    /// <summary>Declarations by name. Only those that a kernel mentions are printed.</summary>
    private static IEnumerable<(string Name, string Value)> Captures =>
    [
        ("width", "data.Shape.Width"),
        ("n", "data.Shape.Width * data.Shape.Height"),
        ("slack", "data.Shape.Slack"),
        ("u", "data.Small(\"u\", 5)"),
        ("v", "data.Small(\"v\", 8)"),
        ("warps", "data.HasWarps"),
        ("big", "data.Small(\"big\", int.MaxValue)"),
        ("indices", "data.Indices(\"indices\")"),
        ("grid", "data.Grid(\"grid\")"),
        ("cellIn", "data.Cells(\"cellIn\")"),
        ("cellOut", "data.Cells(\"cellOut\")"),
        ("nodeIn", "data.Nodes(\"nodeIn\", linked: true)"),
        ("nodeOut", "data.Nodes(\"nodeOut\", linked: false)"),
        ("adder", "new Adder(3, null)"),
        ("functions", "new Func<int, int>[] { p => p + data.Shape.Width, int.PopCount, static p => p * p }"),
        ("totals", "data.Output<long>(\"totals\")"),
        ("hashes", "data.Output<long>(\"hashes\")"),
        .. Numeric.All.Select(type => (type.Input, $"data.Input<{type}>(\"{type.Input}\")")),
        .. Numeric.All.Select(type => (type.Output, $"data.Output<{type}>(\"{type.Output}\")")),
        .. IdiomGenerator.Captures,
    ];

    public static KernelSource Generate(int seed)
    {
        Statement[] code = seed % 3 == 0
            ? [new IdiomGenerator(new Choices(seed)).Launch()]
            : new KernelGenerator(seed).HelpersAndLaunch(hasGroups: seed % 6 == 4);
        // A declaration may use those before it.
        foreach ((string name, string value) in Captures.Reverse())
        {
            if (Mentions(code, name))
                code = [$"var {name} = {value};", .. code];
        }
        return new KernelSource(seed, code);
    }

    private static bool Mentions(Statement[] code, string name) =>
        Regex.IsMatch(string.Concat<Statement>(code), $@"\b{name}\b");

    private Statement[] HelpersAndLaunch(bool hasGroups)
    {
        var scope = new Scope { MayThrow = _choose.Chance(45) && !hasGroups, HasObjects = _choose.Chance(35) };
        List<Statement> code = [];
        for (int remaining = _choose.OneOf(0, 0, 1, 2); remaining > 0; remaining--)
        {
            var helper = new Helper(
                $"Helper{remaining}", _expressions.CommonType(), _expressions.CommonType(), _expressions.CommonType());
            code.Add(Define(helper, scope));
            scope = scope with { Helpers = scope.Helpers.Add(helper) };
        }
        return [.. code, hasGroups ? LaunchGroups(scope) : Launch(scope with { HasCoordinates = _choose.Chance(30) })];
    }

    private Statement Define(Helper helper, Scope outer)
    {
        (string name, Numeric result, Numeric value, Numeric reference) = helper;
        Scope scope = outer with { Function = helper, Locals = [new(value, "a"), new(reference, "b")] };
        int size = _choose.Between(2, 6);
        return Statement.Block(
            $"{result} {name}(int i, int depth, {value} a, ref {reference} b)",
            FunctionBody(
                scope, inner => [.. _statements.Body(inner, size), $"return {_expressions.Value(inner, result)};"]));
    }

    private Statement Launch(Scope scope)
    {
        int size = _choose.OneOf(2, 6, 12, 24);
        Statement[] body = FunctionBody(scope, inner => [.. _statements.Body(inner, size), .. Observations(inner)]);

        // A launch that throws shows only one item's fate, so some kernels record each item's instead.
        if (scope.MayThrow && _choose.Chance(40))
        {
            body = [new(
                new Clause("try", body),
                new Clause("catch (ArithmeticException)", [Observe("1")]),
                new Clause("catch (Exception)", [Observe("2")]))];
        }
        Clause launch = scope.HasCoordinates
            ? new("run.For(width, data.Shape.Height, (x, y) =>", ["int i = y * width + x;", .. body])
            : new("run.For(n, i =>", body);
        return new(launch, new Clause(");"));
    }

    private Statement LaunchGroups(Scope scope)
    {
        var groups = new GroupGenerator(_choose, _expressions, _statements);
        return groups.Launch(FunctionBody(scope, inner => [.. groups.Body(inner), .. Observations(inner)]));
    }

    private Statement[] Observations(Scope scope) =>
    [
        .. scope.Locals.Where(_ => _choose.Chance(80)).Select(local => Observe(local.Name)),
        Observe(_choose.OneOf("i", "cell.Id + cell.Rank + cell.Tag", "stack[i & 3]")),
    ];

    private static Statement Observe(string value) => $"Workspace.Mix(ref hashes[i], {value});";

    /// <summary>Locals, and the statements that use them. Fixtures that are never mentioned are left out.</summary>
    private Statement[] FunctionBody(Scope scope, Func<Scope, Statement[]> statements)
    {
        Variable[] locals = [.. from type in _expressions.Types from k in "01" select new Variable(type, $"{type}{k}")];
        Statement[] declarations = [.. locals.Select(local =>
            (Statement)$"{local.Type} {local.Name} = {_expressions.Operand(new Scope(), local.Type, 0)};")];

        scope = scope with { Locals = [.. scope.Locals, .. locals] };
        Statement[] code = statements(scope);
        (string Name, Statement Declaration)[] fixtures =
        [
            ("fuel", "int fuel = 0;"),
            ("cell", "Cell cell = cellIn[i];"),
            ("stack", "Span<int> stack = stackalloc int[4];"),
            ("node", "Node node = nodeIn[i];"),
            ("mine", "Node mine = nodeOut[i];"),
            ("items", "int[] items = new int[4];"),
            ("function", "Func<int, int> function = p => p - int0;"),
            ("alias", "ref int alias = ref int0;"),
        ];
        return [.. declarations, .. fixtures.Where(f => Mentions(code, f.Name)).Select(f => f.Declaration), .. code];
    }
}
