namespace Kiln.Fuzz.Generation;

/// <summary>
/// Random uses of objects. The local <c>node</c> may be any node and is only read; <c>mine</c> and <c>nodeOut[i]</c>
/// belong to the item; <c>items</c> is an array of its own with at least four elements.
/// </summary>
internal sealed class ObjectGenerator(Choices choose, ExpressionGenerator expressions)
{
    // Without allocation or recursion a kernel is compiled in other ways.
    private readonly int _allocates = choose.OneOf(0, 1, 1), _recurses = choose.OneOf(0, 1);

    public string IntValue(Scope scope) => choose.Weighted(
        (3, () => $"{AnyNode(scope)}.Value"),
        (4 * _recurses, () => $"{AnyNode(scope)}.Step({expressions.TripCount(scope)} & 3, ref {Int(scope)})"),
        (3, () => $"({AnyNode(scope)} is Adder ? (node as Adder ?? adder).Step(0, ref {Int(scope)}) : 1)"),
        (2, () => $"(int)(({AnyNode(scope)} as IWeighted)?.Weight ?? 7)"),
        (1, () =>
            $"({AnyNode(scope)} switch {{ Looper => 1, Chain {{ Value: > 2 }} => 2, {{ Next: null }} => 3, _ => 4 }})"),
        (1, () => $"({AnyNode(scope)} == {AnyNode(scope)} ? 1 : 0)"),
        (2, () => $"functions[{expressions.TripCount(scope)} % 3]({Int(scope)})"),
        (2 * _allocates, () => $"function({Int(scope)})"),
        (scope.MayThrow ? 1 : 0, () =>
            choose.OneOf($"((Adder){AnyNode(scope)}).Value", $"{AnyNode(scope)}.Next.Value")));

    public string IntPlace(Scope scope) => choose.Weighted(
        (2, () => $"{OwnNode()}.Value"),
        (_allocates, () => $"items[{Int(scope)} & 3]"));

    public string Effect(Scope scope) => choose.Weighted(
        (3, () => $"node = {AnyNode(scope)};"),
        (2, () => $"{OwnNode()}.Next = {choose.OneOf(AnyNode(scope), "null")};"),
        (2, () => $"{OwnNode()}.Total += {IntValue(scope)};"),
        (3 * _allocates, () => $"{OwnNode()} = {NewNode(scope)};"),
        (_allocates, () => $"items = new int[4 + {expressions.TripCount(scope)}];"),
        (_allocates, () => $"function = p => p {choose.OneOf("+", "*", "^")} {choose.OneOf("i", "int0", "int1++")};"));

    private string Int(Scope scope) => expressions.Local(scope, Numeric.Int);

    private string OwnNode() => choose.OneOf("mine", "nodeOut[i]");

    /// <summary>Never null.</summary>
    private string AnyNode(Scope scope) => choose.Weighted(
        (4, () => "node"),
        (2, OwnNode),
        (3, () => $"nodeIn[{expressions.Index(scope)}]"),
        (2, () => $"({AnyNode(scope)}.Next ?? node)"),
        (_allocates, () => NewNode(scope)));

    private string NewNode(Scope scope) =>
        $"((Node)new {choose.OneOf("Adder", "Looper", "Chain")}({Int(scope)}, {choose.OneOf("null", "node", "mine")}))";
}
