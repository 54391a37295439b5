using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>
/// Graphs of objects, with cycles and recursion. The local <c>node</c> may be any node and is only read; <c>mine</c>
/// and <c>nodeOut[i]</c> belong to the item.
/// </summary>
internal sealed class Nodes(Generators all, Scope outer) : Feature(all, outer)
{
    // Without allocation or recursion a kernel is compiled in other ways.
    private readonly int _allocates = all.Choose.OneOf(0, 1, 1), _recurses = all.Choose.OneOf(0, 0, 1);

    public override IEnumerable<Declaration> Captures =>
    [
        new("Node[]", "nodeIn", "data.Nodes(\"nodeIn\", linked: true)"),
        new("Node[]", "nodeOut", "data.Nodes(\"nodeOut\", linked: false)", Result: "nodeOut"),
        new("Adder", "adder", "new Adder(3, null)"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
        [new("Node", "node", "nodeIn[i]", "node.Value"), new("Node", "mine", "nodeOut[i]", "mine.Value")];

    public override string Value(Scope scope) => Choices.Weighted(
        (3, () => $"{Any(scope)}.Value"),
        (4 * _recurses, () => $"{Any(scope)}.Step({Values.TripCount(scope)} & 3, ref {Int(scope)})"),
        (_recurses, () => $"{Any(scope)} is Adder ? (node as Adder ?? adder).Step(0, ref {Int(scope)}) : 1"),
        (2, () => $"({Any(scope)} as IWeighted)?.Weight ?? 7"),
        (1, () => $"{Any(scope)} switch {{ Looper => 1, Chain {{ Value: > 2 }} => 2, {{ Next: null }} => 3, _ => 4 }}"),
        (1, () => $"{Any(scope)} == {Any(scope)} ? 1 : 0"),
        (If(scope.MayThrow), () => OneOf($"((Adder){Any(scope)}).Value", $"{Any(scope)}.Next.Value")));

    public override string? Place(Scope scope, Numeric type) =>
        type == Numeric.Int ? $"{Own()}.Value" : type == Numeric.Long ? $"{Own()}.Total" : null;

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted(
        (3, () => $"node = {Any(scope)};"),
        (2, () => $"{Own()}.Next = {OneOf(Any(scope), "null")};"),
        (2, () => $"{Own()}.Total += (int)({Value(scope)});"),
        (3 * _allocates, () => $"{Own()} = {New(scope)};"));

    private string Own() => OneOf("mine", "nodeOut[i]");

    /// <summary>Never null.</summary>
    private string Any(Scope scope) => Choices.Weighted(
        (4, () => "node"),
        (2, Own),
        (3, () => $"nodeIn[{Values.Index(scope)}]"),
        (2, () => $"({Any(scope)}.Next ?? node)"),
        (_allocates, () => New(scope)));

    private string New(Scope scope) =>
        $"((Node)new {OneOf("Adder", "Looper", "Chain")}({Int(scope)}, {OneOf("null", "node", "mine")}))";
}
