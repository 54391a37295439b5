using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>Arrays of several dimensions, jagged ones, and the arrays and lists that a kernel makes.</summary>
internal sealed class Arrays(Generators all, Scope outer) : Feature(all, outer)
{
    private readonly int _kind = all.Choose.Between(0, 5);

    public override IEnumerable<Declaration> Captures =>
    [
        new($"{T}[,]", "grid", $"({T}[,])data.Block<{T}>(\"grid\", n, 4)"),
        new($"{T}[,]", "columns", $"({T}[,])data.Block<{T}>(\"columns\", 4, n)"),
        new($"{T}[,,]", "cube", $"({T}[,,])data.Block<{T}>(\"cube\", 2, n, 4)"),
        new($"{T}[][]", "jagged", $"data.Make(\"jagged\", seed => new {T}[] {{ ({T})seed, 1, 2, 3, 4 }}" +
            "[..(int)(4 + (seed & 1))], n)", Result: "jagged"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
    [
        new($"{T}[]", "items",
            OneOf($"new {T}[4]", $"[{T}0, 1, {T}1, 7]", $"new {T}[] {{ 1, 2, 3, 4, 5 }}", "jagged[i]"),
            T.Bits("items[i & 3]")),
        new($"{T}[,]", "matrix",
            OneOf($"new {T}[2, 4]", $"{{ {{ 1, 2, 3, 4 }}, {{ 5, 6, 7, 8 }} }}", $"new {T}[2 + u, 4]"),
            T.Bits("matrix[1, i & 3]")),
        new($"List<{T}>", "list", $"[{T}0]", T.Bits("list[^1]")),
    ];

    public override string Value(Scope scope) => Choices.Weighted(
        (8, () => Place(scope, T)!),
        (1, () => OneOf("grid.GetLength(1)", "cube.Length", "matrix.GetUpperBound(0)", "jagged[i].Length")),
        (If(_kind == 4, 2), () => OneOf("items.Length", $"Array.IndexOf(items, {Operand(scope)})")));

    public override string? Place(Scope scope, Numeric type) => type != T ? null : Kind() switch
    {
        0 => $"grid[i, {Column(scope)}]",
        1 => $"columns[{Column(scope)}, i]",
        2 => $"cube[{Int(scope)} & 1, i, {Column(scope)}]",
        3 => $"jagged[i][{Column(scope)}]",
        4 => $"items[{Column(scope)}]",
        _ => $"matrix[{Int(scope)} & 1, {Column(scope)}]",
    };

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted(
        (12, () => $"{Place(scope, T)} {OneOf("=", "+=")} {Values.Operand(scope, T, 1)};"),
        (If(_kind is 3 or 4, 4), () => OneOf("jagged[i] = items;", $"items = new {T}[4 + {Values.TripCount(scope)}];",
            $"items = ({T}[])items.Clone();", "Array.Copy(items, 0, items, 1, 3);", "Array.Reverse(items);",
            $"Array.Fill(items, {Operand(scope)});", "items = [.. items[1..4], 9];")),
        (If(_kind == 4), () => $"list.Add({Operand(scope)});"),
        (If(_kind > 3, 2), () => Sum(scope, Statements.Fresh("each"))));

    private string Sum(Scope scope, string each) =>
        $"foreach ({T} {each} in {(_kind == 4 ? "items" : "matrix")}) {Values.Local(scope, T)} += {each};";

    private int Kind() => Choices.Chance(85) ? _kind : Choices.Between(0, 5);
}
