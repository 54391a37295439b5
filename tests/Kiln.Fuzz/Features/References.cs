using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>Ref locals, returns and fields, pointers, and two names for one captured array.</summary>
internal sealed class References(Generators all, Scope outer) : Feature(all, outer)
{
    public override IEnumerable<Member> Members =>
    [
        new("Larger", () => $"static ref {T} Larger(ref {T} p, ref {T} q) => ref p > q ? ref p : ref q;"),
        new("Both", () => Method($"static void Both(int i, ref {T} p, ref {T} q)", null, [new(T, "p"), new(T, "q")])),
        new("Split", () =>
            $"static bool Split(in {T} whole, out {T} half) {{ half = ({T})(whole / 2); return whole > 3; }}"),
        new("Cursor", () => $"ref struct Cursor(ref {T} start) {{ public ref {T} At = ref start; public int Moves; " +
            $"public {T} Take() {{ Moves++; return At++; }} }}"),
    ];

    public override IEnumerable<Declaration> Captures =>
        [new($"{T}[]", "twin", $"{OneOf("true", "slack > 0")} ? {T.Output} : data.Output<{T}>(\"twin\")")];

    public override IEnumerable<Declaration> Fixtures =>
    [
        new($"ref {T}", "alias", $"ref {T}0", T.Bits("alias")),
        new("Cursor", "cursor", $"new(ref {T}1)", "cursor.Moves"),
    ];

    public override string Value(Scope scope) => Choices.Weighted(
        (3, () => Place(scope, T)!),
        (1, () => "cursor.Take()"),
        (1, () => $"Split({Operand(scope)}, out {Plain(scope)}) ? 1 : 0"),
        (1, () => $"Unsafe.AreSame(ref alias, ref {Plain(scope)}) ? 1 : 0"),
        (1, () => $"Unsafe.Add(ref {T.Input}[i], {Values.Column(scope, mayMiss: false)})"),
        (If(T.IsInteger), () => $"Unsafe.As<{T}, sbyte>(ref {Plain(scope)})"),
        (1, () => $"Unsafe.ReadUnaligned<{OneOf("short", "int", "long")}>(ref byteIn[{OneOf("i", "3 * i")}])"));

    public override string? Place(Scope scope, Numeric type) => type != T ? null : Choices.Weighted(
        (5, () => "alias"),
        (1, () => "cursor.At"),
        (1, () => Values.Owned(scope, T, "twin")),
        (2, () => $"Larger(ref {Plain(scope)}, ref {Plain(scope)})"));

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted(
        (4, () => $"alias = ref {Values.Condition(scope)} ? ref {Plain(scope)} : ref {Plain(scope)};"),
        (3, () => $"{Place(scope, T)} += {Values.Operand(scope, T, 1)};"),
        (1, () => $"cursor.At = ref {Plain(scope)};"),
        (2, () => $"Both(i, ref {Plain(scope)}, ref {Place(scope, T)});"),
        (If(T.IsInteger), () => $"Unsafe.As<{T}, byte>(ref {Plain(scope)})++;"),
        (1, () => Pinned(scope, Statements.Fresh("to"), Statements.Fresh("from"))));

    private string Pinned(Scope scope, string to, string from) =>
        $"fixed ({T}* {to} = &{Values.Owned(scope, T, T.Output)}, {from} = {T.Input}) " +
        $"*{to} += {from}[i + ({Int(scope)} & 3)];";

    /// <summary>A place that is not one of this feature's.</summary>
    private string Plain(Scope scope) => Values.Place(scope with { Features = scope.Features.Remove(this) }, T);
}
