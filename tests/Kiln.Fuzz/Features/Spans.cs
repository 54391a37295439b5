using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>
/// Spans of the stack, of new arrays and of captured ones. <c>span</c> and <c>stack</c> belong to the item, and have
/// at least four elements.
/// </summary>
internal sealed class Spans(Generators all, Scope outer) : Feature(all, outer)
{
    private readonly bool _isOnStack = all.Choose.Chance(50);

    public override IEnumerable<Member> Members =>
    [
        new("Quad", () => $"[InlineArray(4)] struct Quad {{ {T} _element; }}"),
        new("Table", () => $"static ReadOnlySpan<{T}> Table => new {T}[] {{ " +
            $"{string.Join(", ", Enumerable.Range(0, Choices.Between(4, 9)).Select(_ => Values.Literal(T)))} }};"),
        new("Total", () => $"static {T} Total(params ReadOnlySpan<{T}> all) " +
            $"{{ {T} sum = 1; foreach ({T} each in all) sum = ({T})(sum * 3 + each); return sum; }}"),
        new("Edit", () =>
            Method($"static void Edit(int i, Span<{T}> part)", null, [new(T, "part[0]"), new(T, "part[^1]")])),
    ];

    public override IEnumerable<Declaration> Captures =>
        [new($"{T}[]", "rows", $"data.Output<{T}>(\"rows\", 6 * n)")];

    public override IEnumerable<Declaration> Fixtures =>
    [
        new("Quad", "quad", "default"),
        new($"Span<{T}>", "stack", OneOf($"stackalloc {T}[4]", $"stackalloc {T}[4 + (u & 3)]",
            $"stackalloc {T}[4 + (i & 1)]", $"[{T}0, {T}1, 1, 2, 3]", "quad", $"new {T}[4]"), T.Bits("stack[i & 3]")),
        new($"Span<{T}>", "span", OneOf("rows.AsSpan(6 * i, 6)", "rows.AsSpan(6 * i + 1, 4 + i % 2)")),
    ];

    public override string Value(Scope scope) => Choices.Weighted(
        (6, () => $"{Any(scope)}[{Column(scope)}]"),
        (1, () => $"{Part(scope, Any(scope))}.Length"),
        (2, () => $"{Any(scope)}[^{Choices.Between(1, 4)}]"),
        (2, () => $"Total({OneOf(Part(scope, Any(scope)), $"{Operand(scope)}, {Operand(scope)}")})"),
        (1, () => $"{Any(scope)}.{OneOf("IndexOf", "LastIndexOf")}({Operand(scope)})"),
        (1, () => $"{Own()} is [1 or 0, .., not 2] ? 1 : 0"),
        (If(T.IsInteger, 2), () => $"MemoryMarshal.AsBytes({Own()})[{Column(scope)}]"),
        (If(T.IsInteger), () => $"MemoryMarshal.Cast<{T}, ushort>({Own()})[{Int(scope)} & 1]"));

    public override string? Place(Scope scope, Numeric type) => type == T ? $"{Own()}[{Column(scope)}]" : null;

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted<Statement>(
        (5, () => $"{Own()}[{Column(scope)}] = {Values.Operand(scope, T, 1)};"),
        (2, () => $"{Part(scope, Own())}.{OneOf($"Fill({Operand(scope)})", "Clear()", "Reverse()")};"),
        (2, () => $"{Any(scope)}[..{OneOf("3", $"({Int(scope)} & 3)")}].CopyTo({Own()}{OneOf("", "[1..]")});"),
        (1, () => $"{Part(scope, Any(scope))}.{(scope.MayThrow ? "CopyTo" : "TryCopyTo")}({Part(scope, Own())});"),
        (1, () => $"Edit(i, {Own()}[({Int(scope)} & 3)..]);"),
        (If(T.IsInteger), () => $"MemoryMarshal.AsBytes({Own()})[{Column(scope)}] ^= (byte){Int(scope)};"),
        (2, () => ForEach(scope, mayNest)));

    private Statement ForEach(Scope scope, bool mayNest)
    {
        string each = Statements.Fresh("each");
        return Statement.Block($"foreach (ref {T} {each} in {Part(scope, Own())})",
        [
            $"{each} += {Operand(scope)};",
            .. mayNest ? Statements.Block(scope with { MayBreak = true }) : [],
        ]);
    }

    private string Own() => _isOnStack ^ Choices.Chance(20) ? "stack" : "span";

    private string Any(Scope scope) => Choices.Weighted(
        (5, Own),
        (1, () => "Table"),
        (2, () => $"{T.Input}.AsSpan({OneOf("i", "3 * i", Values.Uniform(scope))}, {OneOf("4", "4 + u")})"));

    private string Part(Scope scope, string span) => Choices.Weighted(
        (2, () => span),
        (2, () => $"{span}.Slice({Column(scope)})"),
        (1, () => $"{span}[1..^1]"),
        (1, () => $"{span}.Slice({Int(scope)} & 1, {Column(scope)})"));
}
