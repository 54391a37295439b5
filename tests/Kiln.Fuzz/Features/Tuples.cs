using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>Tuples and nullable values, as locals and as elements.</summary>
internal sealed class Tuples(Generators all, Scope outer) : Feature(all, outer)
{
    private readonly Numeric _second = all.Choose.OneOf(Numeric.All), _third = all.Choose.OneOf(Numeric.All);
    private readonly int _tuples = all.Choose.OneOf(0, 1, 2);

    public override IEnumerable<Member> Members =>
    [
        new("ToTuple", () =>
            $"static {Triple} ToTuple(long seed) => (({T})seed, ({_second})(seed >> 1), ({_third})~seed);"),
        new("ToMaybe", () => $"static {T}? ToMaybe(long seed) => seed % 3 == 0 ? null : ({T})seed;"),
    ];

    public override IEnumerable<Declaration> Captures =>
    [
        new($"{Triple}[]", "tupleIn", "data.Make(\"tupleIn\", ToTuple)"),
        new($"{Triple}[]", "tupleOut", "data.Make(\"tupleOut\", ToTuple, n)", Result: "tupleOut"),
        new($"{T}?[]", "maybeIn", "data.Make(\"maybeIn\", ToMaybe)"),
        new($"{T}?[]", "maybeOut", "data.Make(\"maybeOut\", ToMaybe, n)", Result: "maybeOut"),
        new($"{T}?", "option", "ToMaybe(big)"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
    [
        new(Triple, "tuple", OneOf("tupleIn[i]", "ToTuple(int0)"),
            Hash([new(T, "tuple.Item1"), new(_second, "tuple.Item2"), new(_third, "tuple.Item3")])),
        new($"{T}?", "maybe", OneOf("maybeIn[i]", "null", $"{T}0"), T.Bits("(maybe ?? 77)")),
        new($"{Triple}?", "best", "null", T.Bits("(best?.Item1 ?? 5)")),
    ];

    private string Triple => $"({T}, {_second}, {_third})";

    private int Maybes => 2 - _tuples;

    public override string Value(Scope scope) => Choices.Weighted(
        (4 * _tuples, () => $"{Tuple(scope)}.Item{Choices.Between(1, 3)}"),
        (_tuples, () => OneOf($"{Tuple(scope)} == tuple ? 1 : 0", $"tuple.CompareTo({Tuple(scope)})")),
        (_tuples, () => $"{Tuple(scope)} switch {{ (0, _, _) => 1, (_, > 2, < 9) => 2, (_, _, 1) => 3, _ => 4 }}"),
        (3 * Maybes, () => $"{Maybe(scope)}{OneOf($" ?? {Operand(scope)}", ".GetValueOrDefault()")}"),
        (2 * Maybes, () => $"{Maybe(scope)} {OneOf("<", "==", "!=", ">=")} {Maybe(scope)} ? 1 : 0"),
        (If(scope.MayThrow, Maybes), () => $"{Maybe(scope)}.Value"));

    public override string? Place(Scope scope, Numeric type) =>
        _tuples > 0 && Array.IndexOf([T, _second, _third], type) is >= 0 and var k ? $"{OwnTuple()}.Item{k + 1}" : null;

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted(
        (3 * _tuples, () => $"{OwnTuple()} = {Tuple(scope)};"),
        (_tuples, () => $"({Values.Place(scope, T)}, {OwnTuple()}.Item2, _) = {Tuple(scope)};"),
        (_tuples, () => $"if (!(best?.Item1 >= {Operand(scope)})) best = {Tuple(scope)};"),
        (4 * Maybes, () => $"{OneOf("maybe", "maybeOut[i]")} {OneOf("=", "=", "+=", "??=")} {Maybe(scope)};"),
        (1, () => $"{Values.Place(scope, T)} += ({T})({Value(scope)});"));

    private string OwnTuple() => OneOf("tuple", "tupleOut[i]");

    private string Tuple(Scope scope) => Choices.Weighted(
        (3, OwnTuple),
        (3, () => $"tupleIn[{Values.Index(scope)}]"),
        (2, () => $"({Operand(scope)}, {Operand(scope, _second)}, {Operand(scope, _third)})"),
        (1, () => "(best ?? tuple)"));

    private string Maybe(Scope scope) => Choices.Weighted(
        (4, () => OneOf("maybe", "maybe", "maybeOut[i]", "option")),
        (3, () => $"maybeIn[{Values.Index(scope)}]"),
        (2, () => $"(({T}?)({Maybe(scope)} {OneOf("+", "-", "*")} {Maybe(scope)}))"),
        (1, () => $"(({T}?)({_second}?){Maybe(scope)})"),
        (1, () => $"({Int(scope)} > 2 ? {Operand(scope)} : default({T}?))"));
}
