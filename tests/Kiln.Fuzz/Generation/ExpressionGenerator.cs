namespace Kiln.Fuzz.Generation;

/// <summary>
/// Random expressions. None is a constant, since the C# compiler rejects constants that overflow. An item writes
/// only elements that it owns, so results do not depend on the order of items.
/// </summary>
internal sealed class ExpressionGenerator(Choices choose)
{
    // A few types to a kernel, so that values flow from one statement into the next.
    private readonly Numeric[] _types =
        [Numeric.Int, .. Enumerable.Range(0, choose.OneOf(1, 1, 2)).Select(_ => choose.OneOf(Numeric.All))];

    private readonly Dictionary<Numeric, string> _ownedIndex =
        Numeric.All.ToDictionary(type => type, _ => choose.OneOf("i", "i", "n - 1 - i", "4 * i + {0}", "n * {0} + i"));

    public IEnumerable<Numeric> Types => _types.Distinct();

    public Numeric CommonType() => choose.OneOf(_types);

    public string Value(Scope scope, Numeric type, int depth = 2) => depth == 0 ? Leaf(scope, type) : choose.Weighted(
        (5, () => Leaf(scope, type)),
        (8, () => $"({type})({Arithmetic(scope, type, depth - 1)})"),
        (3, () => $"({type})({Value(scope, choose.OneOf(Numeric.All), depth - 1)})"),
        (2, () => $"({Condition(scope, depth - 1)} ? {Operand(scope, type, depth - 1)} : {Operand(scope, type, 0)})"),
        (2, () => $"({type})({LibraryCall(scope, type, depth - 1)})"),
        (1, () => $"({type})(({TripCount(scope)}) switch {{ 0 => {Literal(type)}, 1 or 4 => {Literal(type)}, " +
            $"2 => {Operand(scope, type, 0)}, _ => {Operand(scope, type, 0)} }})"),
        (scope.Helpers.Length, () => $"({type}){Call(scope, choose.OneOf(scope.Helpers), "i % 3", depth - 1)}"),
        (scope.Features.IsEmpty ? 0 : 16, () => $"({type})({choose.OneOf(scope.Features).Value(scope)})"),
        (scope.MayThrow ? 2 : 0, () => Checked(scope, type, depth - 1)));

    public string Condition(Scope scope) => Condition(scope, choose.Between(0, 1));

    private string Condition(Scope scope, int depth)
    {
        string relation = choose.OneOf("<", "<=", ">", ">=", "==", "!=");
        Numeric type = CommonType();
        return choose.Weighted(
            (5, () => $"{Value(scope, type, depth)} {relation} {Operand(scope, type, 0)}"),
            (1, () => $"{Value(scope, type, depth)} is {choose.OneOf("> 2 and < 9", "0 or 3 or >= 100", "not 1")}"),
            (3, () => $"{Uniform(scope)} {relation} {choose.Between(1, 4)}"),
            (2, () => $"{Position(scope)} {relation} {choose.OneOf("u", "n - 1", "n / 2", "8", "40")}"),
            (3, () => $"({Position(scope)} + {Uniform(scope)}) % {choose.Between(2, 9)} {relation} 1"),
            (2 * depth, () => $"{choose.OneOf("", "!")}(({Condition(scope, 0)}) " +
                $"{choose.OneOf("&&", "||", "&", "^")} ({Condition(scope, 0)}))"));
    }

    /// <summary>Something that the item may read and assign.</summary>
    public string Place(Scope scope, Numeric type) => choose.Weighted(
        (8, () => Local(scope, type)),
        (3, () => Owned(scope, type, type.Output)),
        (scope.Features.IsEmpty ? 0 : 8, () => choose.OneOf(scope.Features).Place(scope, type) ?? Local(scope, type)));

    /// <summary>An element of the type's output, under any name, that belongs to the item.</summary>
    public string Owned(Scope scope, Numeric type, string array) =>
        $"{array}[{string.Format(_ownedIndex[type], Column(scope, mayMiss: false))}]";

    /// <summary>A number from 0 to 7, often the same in all items.</summary>
    public string TripCount(Scope scope) => choose.Weighted(
        (3, () => Uniform(scope)),
        (2, () => $"{Position(scope)} % {choose.Between(2, 7)}"),
        (1, () => $"({Value(scope, Numeric.Int, 1)} & 3)"));

    public string Operand(Scope scope, Numeric type, int depth) =>
        choose.Chance(30) ? Literal(type) : Value(scope, type, depth);

    public string Local(Scope scope, Numeric type) =>
        choose.OneOf(scope.Locals.Where(local => local.Type == type).ToArray()).Name;

    public string Literal(Numeric type) => $"({type})({choose.OneOf(type.Literals)})";

    private string Leaf(Scope scope, Numeric type) => choose.Weighted(
        (scope.Locals.IsEmpty || !_types.Contains(type) ? 0 : 10, () => Place(scope, type)),
        (scope.Constants.IsEmpty ? 0 : 8, () => $"({type}){choose.OneOf(scope.Constants).Name}"),
        (4, () => $"{type.Input}[{Index(scope)}]"),
        (1, () => GuardedRead(scope, type)),
        (2, () => $"({type}){Position(scope)}"),
        (2, () => $"({type}){choose.OneOf("n", "big", Uniform(scope))}"));

    private string Position(Scope scope) => scope.HasCoordinates ? choose.OneOf("i", "x", "y") : "i";

    public string Uniform(Scope scope) => choose.OneOf(["u", "v", .. scope.Counters, .. scope.Counters]);

    /// <summary>An index from 0 to 3, unless it may miss.</summary>
    public string Column(Scope scope, bool mayMiss) => choose.Weighted(
        (3, () => $"{choose.Between(0, 3)}"),
        (2, () => $"({Uniform(scope)} & 3)"),
        (2, () => $"({Local(scope, Numeric.Int)} & 3)"),
        (mayMiss ? 1 : 0, () => choose.OneOf(Uniform(scope), $"{Position(scope)} / 16")));

    /// <summary>An index into the captured arrays, which have 4n elements and some slack.</summary>
    public string Index(Scope scope) => scope.MayThrow && choose.Chance(40) ? IndexNearBounds(scope) : choose.Weighted(
        (8, () => Position(scope)),
        (2, () => Uniform(scope)),
        (2, () => $"{choose.Between(1, 3)} * i + {Uniform(scope)}"),
        (1, () => $"4 * n - 1 - {Position(scope)}"),
        (1, () => $"i / {choose.Between(2, 3)}"),
        (1, () => "(byte)(i + 250) % n"),
        (1, () => $"Math.Clamp({IndexNearBounds(scope)}, 0, n - 1)"),
        (2, () => $"indices[{Index(scope)}]"),
        (scope.Locals.IsEmpty ? 0 : 2, () => $"(uint){Local(scope, Numeric.Int)} % (uint)n"));

    private string IndexNearBounds(Scope scope) => choose.OneOf(
        $"4 * i + {Uniform(scope)}",
        $"{Uniform(scope)} * n + i",
        $"i * {Uniform(scope)}",
        $"3 * n + i + {choose.Between(0, 3)}",
        $"4 * n - {Position(scope)} + {choose.Between(-1, 2)}",
        $"{Position(scope)} + slack - {Uniform(scope)}",
        $"indices[i] + {Uniform(scope)} - 2",
        scope.HasCoordinates ? $"(4 * y + {Uniform(scope)}) * width + x" : "i * (slack > 9 ? 1 : 1 << 29)");

    private string GuardedRead(Scope scope, Numeric type)
    {
        string index = IndexNearBounds(scope);
        return $"({index} >= 0 && {index} < {type.Input}.Length ? {type.Input}[{index}] : {Literal(type)})";
    }

    private string Arithmetic(Scope scope, Numeric type, int depth)
    {
        string left = Value(scope, type, depth);
        int integer = type.IsInteger ? 1 : 0;
        return choose.Weighted(
            (6, () => $"{left} {choose.OneOf("+", "-", "*")} {Operand(scope, type, depth)}"),
            (1, () => $"{Literal(type)} - {left}"),
            (2, () => $"{left} {choose.OneOf("/", "/", "%")} {Divisor(scope, type, depth)}"),
            (3 * integer, () => $"{left} {choose.OneOf("&", "|", "^")} {Operand(scope, type, depth)}"),
            (2 * integer, () => $"{left} {choose.OneOf("<<", ">>", ">>>")} {Operand(scope, Numeric.Int, 0)}"),
            (1, () => type.IsInteger ? $"~{left}" : $"-{left}"));
    }

    private string Divisor(Scope scope, Numeric type, int depth) =>
        !type.IsInteger || scope.MayThrow && choose.Chance(40)
            ? Operand(scope, type, depth)
            : choose.OneOf($"({type}){choose.Between(2, 12)}", $"({type})({Value(scope, type, depth)} & 63 | 1)");

    private string Checked(Scope scope, Numeric type, int depth) => choose.Chance(50)
        ? $"checked(({type})({Value(scope, choose.OneOf(Numeric.All), depth)}))"
        : $"checked(({type})({Value(scope, type, depth)} {choose.OneOf("+", "-", "*")} {Operand(scope, type, 0)}))";

    private string LibraryCall(Scope scope, Numeric type, int depth)
    {
        string argument = Value(scope, type, depth);
        string[] unary = type.IsInteger
            ? ["PopCount", "LeadingZeroCount", "TrailingZeroCount"]
            : ["Abs", "Sqrt", "Floor", "Ceiling", "Round", "Truncate"];
        return choose.Weighted(
            (3, () => $"Math.{choose.OneOf("Min", "Max")}({argument}, {Operand(scope, type, 0)})"),
            (3, () => $"{type}.{choose.OneOf(unary)}({argument})"),
            (type.IsInteger ? 1 : 0, () => $"{type}.RotateLeft({argument}, {Operand(scope, Numeric.Int, 0)})"),
            (scope.MayThrow ? 1 : 0, () => $"Math.Clamp({argument}, ({type}){Uniform(scope)}, ({type})5)"));
    }

    public string Call(Scope scope, Helper helper, string recursions, int depth) =>
        $"{helper.Name}(i, {recursions}, {Operand(scope, helper.Value, depth)}, ref {Place(scope, helper.Reference)})";
}
