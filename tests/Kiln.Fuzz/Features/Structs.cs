using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>A struct of random layout, which may hold another, an inline array, a bool and a string.</summary>
internal sealed class Structs : Feature
{
    private readonly Variable[] _own, _inner, _paths;
    private readonly bool _isUnion, _hasRow, _hasFlag, _hasText;

    public Structs(Generators all, Scope outer) : base(all, outer)
    {
        (_isUnion, _hasRow) = (Choices.Chance(30), Choices.Chance(25));
        (_hasFlag, _hasText) = (Choices.Chance(25), Choices.Chance(10));
        _own = RandomFields("F", 3, Numeric.All);
        // A union with a float would show the bits of a NaN.
        _inner = Choices.Chance(45) ? RandomFields("A", 3, _isUnion ? Numeric.Integers : Numeric.All) : [];
        _paths =
        [
            .. _own,
            .. _inner.Select(field => field with { Name = $"In.{field.Name}" }),
            .. Enumerable.Range(0, _hasRow ? 3 : 0).Select(k => new Variable(T, $"Row[{k}]")),
        ];
    }

    public override IEnumerable<Member> Members =>
    [
        new("Trio", () => $"[InlineArray(3)] struct Trio {{ {T} _element; }}"),
        new("Inner", () => Statement.Block(
            _isUnion ? "[StructLayout(LayoutKind.Explicit)] struct Inner" : $"{Layout()}record struct Inner",
            [.. _inner.Select(each => (Statement)$"{Offset()}public {each.Type} {each.Name};")])),
        new("Outer", Outer),
        new("Pass", () =>
            Method($"static {T} Pass(int i, Outer copy, in Outer view)", T, [.. Of("copy")], [.. Of("view")])),
    ];

    public override IEnumerable<Declaration> Captures =>
    [
        new("Outer[]", "outerIn", "data.Make(\"outerIn\", seed => new Outer(seed))"),
        new("Outer[]", "outerOut", "data.Make(\"outerOut\", seed => new Outer(seed), n)",
            "Array.ConvertAll(outerOut, each => each.Hash())"),
        new("Outer", "setting", "new Outer(big)"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
        [new("Outer", "outer", OneOf("outerIn[i]", "new(int0)", "setting", "default"), "outer.Hash()")];

    public override string Value(Scope scope) => Choices.Weighted(
        (6, () => $"{Any(scope)}.{Choices.OneOf(_paths).Name}"),
        (2, () => $"{Own()}.Change(i, {Operand(scope)})"),
        (2, () => $"Pass(i, {Any(scope)}, {Any(scope)})"),
        (If(_hasRow, 3), () => $"{OneOf(Own(), "setting")}.Row[{RowIndex(scope)}]"),
        (If(_hasFlag, 2), () => $"{Any(scope)}.Flag ? {Int(scope)} : 3"),
        (If(_hasText, 3), () => $"{Any(scope)}.Text?.Length ?? 9"),
        (If(_inner.Length > 0 && !_isUnion), () => $"{Any(scope)}.In == {Any(scope)}.In ? 1 : 0"));

    public override string? Place(Scope scope, Numeric type) => _paths.Where(path => path.Type == type).ToArray() switch
    {
        [] => null,
        _ when _hasRow && type == T && Choices.Chance(50) => $"{Own()}.Row[{RowIndex(scope)}]",
        var paths => $"{Own()}.{Choices.OneOf(paths).Name}",
    };

    public override Statement Effect(Scope scope, bool mayNest)
    {
        Variable field = Choices.OneOf(_paths);
        return Choices.Weighted(
            (5, () => $"{Own()} = {Any(scope)};"),
            (3, () => $"{Own()}.{field.Name} {OneOf("=", "+=")} {Values.Operand(scope, field.Type, 1)};"),
            (1, () => "(outer, outerOut[i]) = (outerOut[i], outer);"),
            (2, () => $"{Values.Local(scope, T)} += {Own()}.Change(i, {Operand(scope)});"),
            (If(_hasFlag, 2), () => $"{Own()}.Flag {OneOf("=", "^=")} {Values.Condition(scope)};"),
            (If(_inner.Length > 0, 2), () => $"{Own()}.In = {Any(scope)}.In;"));
    }

    private IEnumerable<Variable> Of(string name) => _paths.Select(path => path with { Name = $"{name}.{path.Name}" });

    private string RowIndex(Scope scope) => $"{Int(scope)} & {(scope.MayThrow ? OneOf("1", "3") : OneOf("1", "2"))}";

    private string Offset() => _isUnion ? $"[FieldOffset({OneOf("0", "0", "1", "4")})] " : "";

    private string Layout() => Choices.Weighted(
        (4, () => ""),
        (2, () => $"[StructLayout(LayoutKind.Sequential, Pack = {OneOf("1", "1", "2", "4")})] "),
        (1, () => "[StructLayout(LayoutKind.Auto)] "));

    private Statement Outer()
    {
        List<Statement> fields = [.. _own.Select(field => (Statement)$"public {field.Type} {field.Name};")];
        void AddIf(bool has, string field)
        {
            if (has)
                fields.Insert(Choices.Between(0, fields.Count), $"public {field};");
        }

        AddIf(_inner.Length > 0, "Inner In");
        AddIf(_hasRow, "Trio Row");
        AddIf(_hasFlag, "bool Flag");
        AddIf(_hasText, "string Text");
        string flag = _hasFlag ? "Flag = seed % 3 == 0; " : "";
        string text = _hasText ? "Text = seed < 2 ? null : \"ab\"; " : "";
        return Statement.Block($"{Layout()}struct Outer",
        [
            .. fields,
            $"public Outer(long seed) {{ {Fill(_paths)}{flag}{text}}}",
            $"public readonly long Hash() => {Hash(_paths)}{(_hasFlag ? " + (Flag ? 5 : 0)" : "")}" +
                $"{(_hasText ? " + (Text is null ? 9 : 0)" : "")};",
            "public static Outer operator +(Outer p, in Outer q) { p.F0 += q.F0; return p; }",
            Method($"public {T} Change(int i, {T} a)", T, [new(T, "a"), .. _paths]),
        ]);
    }

    private string Own() => OneOf("outer", "outer", "outerOut[i]");

    private string Any(Scope scope) => Choices.Weighted(
        (5, Own),
        (4, () => $"outerIn[{Values.Index(scope)}]"),
        (1, () => "setting"),
        (1, () => $"new Outer({Int(scope)})"),
        (1, () => $"({Any(scope)} + {Any(scope)})"),
        (1, () => $"({Any(scope)} with {{ F0 = {Operand(scope)} }})"),
        (1, () => $"({Values.Condition(scope with { Features = [] })} ? {Any(scope)} : default)"));
}
