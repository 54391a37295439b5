using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>The user's own exceptions, with fields and filters, thrown across calls and using blocks.</summary>
internal sealed class Handlers(Generators all, Scope outer) : Feature(all, outer)
{
    public override IEnumerable<Member> Members =>
    [
        new("Trouble", () => "class Trouble(int code) : Exception($\"code {code}\") { public int Code = code; }"),
        new("Worse", () => $"sealed class Worse(int code, {T} cost) : Trouble(code) {{ public {T} Cost = cost; }}"),
        new("Risky", () => $"static int Risky(int a) => (a & 3) switch {{ 0 => throw new Trouble(a), " +
            $"{OneOf("", "1 => throw new Worse(a, 2), ")}_ => a + 1 }};"),
        new("Tamed", () => "static int Tamed(int a, ref int count) { try { return Risky(a); } " +
            $"catch (Trouble t) {OneOf("", "when (t.Code != 8 || a == 8) ")}" +
            "{ return -t.Code; } finally { count++; } }"),
        new("Lease", () => $"{OneOf("struct", "sealed class", "ref struct")} Lease(int i) : IDisposable " +
            "{ public void Dispose() => hashes[i] = ~hashes[i] << 1; }"),
    ];

    public override string Value(Scope scope) =>
        scope.MayThrow && Choices.Chance(50) ? $"Risky({Int(scope)})" : $"Tamed({Int(scope)}, ref {Int(scope)})";

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted(
        (1, () => (Statement)$"{Int(scope)} += {Value(scope)};"),
        (If(mayNest), () => Statement.Block("using (new Lease(i))", Statements.Block(scope))),
        (If(mayNest, 5), () => Try(scope)));

    private Statement Try(Scope scope)
    {
        // Only plain locals, which a throw statement may read.
        string exit = OneOf("throw new Trouble(int0);", $"throw new Worse(int1, {T}0);", "int0 = Risky(int1);");
        string caught = Statements.Fresh("caught");
        List<Clause> clauses = [new("try", Statements.Block(scope with { Exit = exit }))];
        if (Choices.Chance(50))
        {
            string filter =
                OneOf("", $" when ({caught}.Cost > 1)", " when (int1++ > 2)", $" when (Risky({caught}.Code) > 3)");
            clauses.Add(new($"catch (Worse {caught}){filter}", [$"{Values.Local(scope, T)} -= {caught}.Cost;"]));
        }
        // An enclosing block of this kind catches what is thrown again.
        Scope handler = scope with { MayRethrow = scope.MayThrow || scope.Exit is not null };
        clauses.Add(new($"catch (Trouble {caught})",
            [$"{Int(scope)} ^= {caught}.Code;", .. Choices.Chance(40) ? Statements.Block(handler) : []]));
        if (Choices.Chance(25))
            clauses.Add(new("finally", Statements.Block(StatementGenerator.Confined(scope))));
        return new([.. clauses]);
    }
}
