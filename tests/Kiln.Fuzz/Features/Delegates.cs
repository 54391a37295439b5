using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>Captured delegates, closures that the kernel makes, iterators, and a little LINQ.</summary>
internal sealed class Delegates(Generators all, Scope outer) : Feature(all, outer)
{
    private readonly bool _iterates = all.Choose.Chance(30);

    public override IEnumerable<Member> Members =>
    [
        new("Work", () => Method($"static {T} Work(int i, {T} a)", T, [new(T, "a")])),
        new("Apply", () => $"static {T} Apply(Func<{T}, {T}> f, {T} a, int times) " +
            "{ while (times-- > 0) a = f(a); return a; }"),
        new("Compose", () => $"static Func<{T}, {T}> Compose(Func<{T}, {T}> f, Func<{T}, {T}> g) => p => g(f(p));"),
        new("Sequence", () => Statement.Block($"static IEnumerable<{T}> Sequence(int i)", FunctionBody(Yields))),
    ];

    public override IEnumerable<Declaration> Captures =>
    [
        new($"Func<{T}, {T}>[]", "functions", $"[p => ({T})(p + ({T})v), {T}.Abs, static p => ({T})(p * p)]"
            .Replace("Abs", T.IsInteger ? "PopCount" : "Abs")),
        new($"Func<{T}, {T}>", "given", "functions[big % 3]"),
        new($"Func<int, {T}, {T}>", "worker", "Work"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
        [new($"Func<{T}, {T}>", "function", OneOf($"p => ({T})(p - {T}0)", "given", $"p => {T}1 += p"))];

    public override string Value(Scope scope) => Choices.Weighted(
        (5, () => $"{Function(scope)}({Operand(scope)})"),
        (2, () => $"Apply({Function(scope)}, {Operand(scope)}, {Values.TripCount(scope)})"),
        (1, () => $"worker(i, {Operand(scope)})"),
        (If(_iterates), () => $"Sequence(i).{OneOf("Count()", "FirstOrDefault()", "LastOrDefault(p => p > 2)")}"));

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted<Statement>(
        (2, () => $"function = {Function(scope)};"),
        (3, () => $"{Values.Place(scope, T)} += ({T})({Value(scope)});"),
        (If(_iterates, 8), () => ForEach(scope, mayNest)));

    private Statement ForEach(Scope scope, bool mayNest)
    {
        string each = Statements.Fresh("each");
        return Statement.Block($"foreach ({T} {each} in Sequence(i))",
        [
            $"{Values.Local(scope, T)} += {each};",
            .. mayNest ? Statements.Block(scope with { MayBreak = true }) : [],
        ]);
    }

    private Statement[] Yields(Scope scope)
    {
        Statement Yield() => $"if ({Values.Condition(scope)}) yield {OneOf($"return {T}0", $"return {T}1", "break")};";

        Statement loop = Statement.Block(
            $"for (int step = 0; step < {Values.TripCount(scope)}; step++)",
            $"yield return {Values.Value(scope with { Counters = ["step"] }, T, 1)};", Yield());
        return Choices.Chance(30)
            ? [new(new Clause("try", [loop]), new Clause("finally", Statements.Body(scope, 1)))]
            : [Yield(), .. Statements.Body(scope, Choices.Between(0, 1)), loop];
    }

    private string Function(Scope scope) => Choices.Weighted(
        (4, () => "function"),
        (1, () => "given"),
        (2, () => $"functions[({Values.TripCount(scope)}) % 3]"),
        (3, () => $"((Func<{T}, {T}>)({Lambda(scope)}))"),
        (1, () => $"Compose({Function(scope)}, {Function(scope)})"));

    /// <summary>It captures only plain locals, since a lambda cannot capture references and spans.</summary>
    private string Lambda(Scope scope)
    {
        string p = Statements.Fresh("p");
        var inner = new Scope
        {
            Locals = [.. scope.Locals.Where(local => local.Name.StartsWith(local.Type.Name, StringComparison.Ordinal))],
            Constants = [new(T, p)],
            MayThrow = scope.MayThrow,
        };
        return $"{p} => {OneOf("", "", $"{T}0 += ")}{Values.Value(inner, T, 1)}";
    }
}
