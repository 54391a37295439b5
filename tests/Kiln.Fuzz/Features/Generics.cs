using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>Generic math, generic types, static abstract members, tests of type arguments, and boxes.</summary>
internal sealed class Generics(Generators all, Scope outer) : Feature(all, outer)
{
    private readonly Numeric _other = all.Choose.OneOf(Numeric.All);

    public override IEnumerable<Member> Members =>
    [
        new("Blend", () => $"static U Blend<U>(U p, U q) where U : INumber<U> => {Formula(3)};"),
        new("IPolicy", () => "interface IPolicy { static abstract U Apply<U>(U p, U q) where U : INumber<U>; " +
            "static virtual int Rounds => 2; }"),
        .. "AB".Select(name => new Member($"Policy{name}", () => $"{OneOf("struct", "class")} Policy{name} : IPolicy " +
            $"{{ public static U Apply<U>(U p, U q) where U : INumber<U> => {Formula(2)}; " +
            $"{OneOf("", "public static int Rounds => v; ")}}}")),
        new("Repeat", () => "static U Repeat<P, U>(U p, U q) where P : IPolicy where U : INumber<U> " +
            "{ for (int k = 0; k < P.Rounds; k++) p = P.Apply(p, q); return p; }"),
        new("Pair", () => $"{OneOf("record struct", "sealed record", "record")} Pair<A, B>(A First, B Second) " +
            "{ public Pair<B, A> Swap() => new(Second, First); }"),
        new("Pick", () => "static U Pick<U>(bool first, U p, U q) => first ? p : q;"),
        new("Sort", () => $"static int Sort<U>(U p) => p switch {{ {T} k => (int)k, string => -1, null => -2, " +
            "_ => typeof(U).IsValueType ? Unsafe.SizeOf<U>() : 9 };"),
        new("Scale", () => "static class Scale<U> where U : INumber<U> " +
            $"{{ public static {OneOf("readonly ", "")}U Value = U.CreateTruncating(Unsafe.SizeOf<U>() + 1); }}"),
    ];

    public override IEnumerable<Declaration> Captures =>
    [
        new("object[]", "boxIn", $"data.Make<object>(\"boxIn\", seed => (seed & 3) switch " +
            $"{{ 0 => null, 1 => (object)({_other})seed, _ => (object)({T})seed }})"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
    [
        new(PairType, "pair", $"new({T}0, {_other.Input}[i])",
            $"{T.Bits("pair.First")} - {_other.Bits("pair.Second")}"),
        new("object", "box", OneOf($"{T}1", "boxIn[i]"), $"box is {T} ? 1 : 0"),
    ];

    private string PairType => $"Pair<{T}, {_other}>";

    public override string Value(Scope scope)
    {
        Numeric any = Choices.OneOf(Numeric.All);
        return Choices.Weighted(
            (4, () => $"Blend({Operand(scope, any)}, {Operand(scope, any)})"),
            (3, () => $"Repeat<Policy{OneOf("A", "B")}, {T}>({Operand(scope)}, {Operand(scope)})"),
            (2, () => $"{Pair(scope)}.{OneOf("First", "Second", "Swap().First")}"),
            (1, () => $"{Pair(scope)} == pair ? 1 : 0"),
            (2, () => $"Sort({OneOf(Box(scope), Operand(scope, any), "pair", $"({T}?){T}0", "\"text\"")})"),
            (2, () => $"{Box(scope)} as {T}? ?? 3"),
            (1, () => $"Equals({Box(scope)}, {Operand(scope)}) ? 1 : 0"),
            (1, () => $"Comparer<{T}>.Default.Compare({Operand(scope)}, {Operand(scope)})"),
            (1, () => $"Scale<{any}>.Value"),
            (If(scope.MayThrow), () => $"({T}){Box(scope)}"));
    }

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted(
        (3, () => $"{Values.Place(scope, T)} += ({T})({Value(scope)});"),
        (1, () => $"pair = {Pair(scope)};"),
        (1, () => $"box = {OneOf(Box(scope), Operand(scope), Operand(scope, _other), "null")};"));

    private string Box(Scope scope) => OneOf("box", $"boxIn[{Values.Index(scope)}]");

    private string Pair(Scope scope) => Choices.Weighted(
        (3, () => "pair"),
        (1, () => $"(pair with {{ First = {Operand(scope)} }})"),
        (1, () => $"new {PairType}({Operand(scope)}, {Operand(scope, _other)})"),
        (1, () => $"Pick({Int(scope)} > 2, {Pair(scope)}, {Pair(scope)})"));

    private string Formula(int depth) => depth == 0 ? OneOf("p", "p", "q", "q", "U.One") : Choices.Weighted(
        (3, () => Formula(0)),
        (4, () => $"({Formula(depth - 1)} {OneOf("+", "-", "*")} {Formula(depth - 1)})"),
        (1, () => $"U.{OneOf("Min", "Max", "MaxMagnitude", "MinNumber")}({Formula(depth - 1)}, {Formula(0)})"),
        (1, () => $"U.Create{OneOf("Truncating", "Saturating")}({_other}.CreateSaturating({Formula(depth - 1)}))"),
        (1, () => $"({Test()} ? {Formula(depth - 1)} : {Formula(0)})"));

    private string Test() =>
        OneOf("p < q", "p.CompareTo(q) > 0", "p.Equals(q)", "U.IsZero(q)", $"typeof(U) == typeof({T})");
}
