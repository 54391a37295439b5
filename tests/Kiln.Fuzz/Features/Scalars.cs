using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>Bools, chars, enums, strings, nuint, Half, 128-bit integers and small vectors.</summary>
internal sealed class Scalars(Generators all, Scope outer) : Feature(all, outer)
{
    private readonly int _kind = all.Choose.Between(0, 5);
    private readonly string _wide = all.Choose.OneOf("Int128", "UInt128");
    private readonly string _vector = $"Vector{all.Choose.Between(2, 4)}";

    public override IEnumerable<Member> Members =>
    [
        new("Mode", () => $"enum Mode : {OneOf("byte", "sbyte", "short", "uint", "long")} {{ A, B, C = 4, D = 100 }}"),
    ];

    public override IEnumerable<Declaration> Captures =>
    [
        new("bool[]", "flags", "data.Make(\"flags\", seed => seed % 2 == 0, n)", Result: "flags"),
        new("Mode[]", "modes", "data.Make(\"modes\", seed => (Mode)seed, n)", Result: "modes"),
        new("string", "text", "\"a\\u00e9\\uffff Z09\"[(u & 1)..]"),
        new("string[]", "words",
            "data.Make(\"words\", seed => (seed & 3) switch { 0 => \"\", 1 => \"one\", _ => text })"),
        new("Half[]", "halves", "data.Make(\"halves\", seed => (Half)(seed * 0.3f), n)",
            "Array.ConvertAll(halves, each => (float)each)"),
        new($"{_vector}[]", "points", $"data.Make(\"points\", seed => new {_vector}(seed) + {_vector}.UnitY, n)",
            "points"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
    [
        new("bool", "flag", "int0 > 2", "flag ? 1 : 0"),
        new("char", "letter", "(char)int0", "letter"),
        new(_wide, "wide", $"({_wide})longIn[i]", "(long)(wide ^ wide >> 61)"),
        new(_vector, "point", "points[i]", "Workspace.Bits(point.X - point.Y)"),
    ];

    public override string Value(Scope scope) => _kind switch
    {
        0 => $"{Flag(scope)} ? {Int(scope)} : 2",
        1 => OneOf("(long)modes[i]", "modes[i].HasFlag(Mode.C) ? 1 : 0",
            $"(Mode){Int(scope)} switch {{ Mode.A => 3, Mode.B or Mode.D => 5, < Mode.C => 7, _ => 1 }}"),
        2 => OneOf($"text[{Column(scope)}]", $"{Word(scope)}.Length", "char.IsAsciiDigit(letter) ? letter - '0' : 1",
            $"{Word(scope)} switch {{ \"one\" => 1, \"\" => 2, _ => 3 }}", "text.IndexOf(letter)"),
        3 => OneOf("(float)halves[i]", $"(float)(Half){Values.Value(scope, Numeric.Float, 0)}",
            $"(nuint){Values.Value(scope, T, 0)} / ((nuint){Int(scope)} | 1)"),
        4 => OneOf($"(long)(wide >> {Int(scope)})", $"wide < ({_wide}){Int(scope)} ? 1 : 0",
            $"Math.BigMul({Operand(scope, Numeric.Long)}, longIn[i], out _)"),
        _ => OneOf("point.X", "point.Y", $"{_vector}.Dot(point, {Point(scope)})", $"point[{Int(scope)} & 1]"),
    };

    public override Statement Effect(Scope scope, bool mayNest) => _kind switch
    {
        _ when Choices.Chance(30) => $"{Values.Place(scope, T)} += ({T})({Value(scope)});",
        0 => $"{OneOf("flag", "flags[i]")} {OneOf("=", "&=", "|=", "^=")} {Flag(scope)};",
        1 => $"modes[i] {OneOf("=", "|=", "^=")} {OneOf("~", "")}(Mode)({Values.Value(scope, Numeric.Int, 1)});",
        2 => OneOf("letter++;", $"letter = text[{Column(scope)}];",
            $"foreach (char each in {Word(scope)}) letter += each;"),
        3 => $"halves[i] {OneOf("=", "+=", "*=")} (Half)({Values.Value(scope, Numeric.Float, 1)});",
        4 => OneOf($"wide {OneOf("+=", "-=", "*=", "^=")} ({_wide})({Values.Value(scope, Numeric.Long, 1)});",
            $"wide {OneOf("<<=", ">>=", ">>>=")} {Operand(scope, Numeric.Int)};"),
        _ => $"{OneOf("point", "points[i]")} {OneOf("=", "+=", "*=")} {Point(scope)};",
    };

    private string Word(Scope scope) => $"words[{Values.Index(scope)}]";

    private string Flag(Scope scope) => Choices.Weighted(
        (4, () => OneOf("flag", "flags[i]", "!flag")),
        (2, () => $"({Values.Condition(scope with { Features = [] })})"),
        (2, () => $"({Flag(scope)} {OneOf("&", "|", "^", "==", "&&", "||")} {Flag(scope)})"));

    private string Point(Scope scope) => Choices.Weighted(
        (4, () => OneOf("point", "points[i]")),
        (1, () => $"new {_vector}({Operand(scope, Numeric.Float)})"),
        (2, () => $"({Point(scope)} {OneOf("+", "-", "*", "/")} {Point(scope)})"),
        (1, () => $"{_vector}.{OneOf("Min", "Max")}({Point(scope)}, {Point(scope)})"));
}
