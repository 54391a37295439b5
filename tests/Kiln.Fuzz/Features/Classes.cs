using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>
/// A random hierarchy of classes, with virtual, generic virtual and interface methods. Only Put changes an object, and
/// it is called only on those of the item.
/// </summary>
internal sealed class Classes : Feature
{
    private readonly Variable[] _fields;
    private readonly int _count;

    public Classes(Generators all, Scope outer) : base(all, outer) =>
        (_fields, _count) = (RandomFields("G", 3, Numeric.All), Choices.OneOf(1, 2, 2, 3));

    public override IEnumerable<Member> Members =>
    [
        new("IProbe", () => "interface IProbe { int Probe(int i); int Twice(int i) => Probe(i) - 2 * Probe(i); }"),
        new("Counter", () => "struct Counter(int count) : IProbe { public int Probe(int i) => count += i; }"),
        new("Thing", () => Statement.Block("class Thing",
        [
            .. _fields.Select(each => (Statement)$"public {each.Type} {each.Name};"),
            "public Thing Peer;",
            $"public Thing(long seed) {{ {Fill(_fields)}}}",
            $"public virtual {T} Get(int i, {T} a) => ({T})(a + G0);",
            $"public virtual void Put(int i, {T} a) => G0 = a;",
            "public virtual U Map<U>(U a) where U : INumber<U> => a + U.One;",
            "public virtual Thing Copy() => (Thing)MemberwiseClone();",
        ])),
        .. Enumerable.Range(0, _count).Select(k => new Member($"Kind{k}", () => Subclass(k))),
        new("MakeThing", () => "static Thing MakeThing(long seed) => (seed & 3) switch { " +
            string.Concat(Enumerable.Range(0, _count).Select(k => $"{k} => new Kind{k}(seed), ")) +
            $"_ => new {OneOf("Thing", "Kind0")}(seed) }};"),
    ];

    public override IEnumerable<Declaration> Captures =>
    [
        new("Thing[]", "thingIn", "data.Make(\"thingIn\", MakeThing)"),
        new("Thing[]", "thingOut", "data.Make(\"thingOut\", MakeThing, n)", Result: "thingOut"),
        new("Thing", "chosen", "MakeThing(big)"),
    ];

    public override IEnumerable<Declaration> Fixtures =>
    [
        new("Thing", "thing", OneOf("thingOut[i]", "MakeThing(int0)", "new Kind0(i)"), T.Bits("thing.G0")),
        new("IProbe", "probe", OneOf("new Counter(int0)", "thingIn[i] as IProbe ?? new Counter(i)")),
    ];

    public override string Value(Scope scope) => Choices.Weighted(
        (2, () => $"{Any(scope)}.{Choices.OneOf(_fields).Name}"),
        (6, () => $"{Any(scope)}.Get(i, {Operand(scope)})"),
        (2, () => $"{Any(scope)}.Map({Operand(scope, Values.CommonType())})"),
        (2, () => $"({Any(scope)} as IProbe)?.{OneOf("Probe", "Twice")}(i) ?? 5"),
        (2, () => $"probe.{OneOf("Probe", "Twice")}(i)"),
        (1, () => $"({Any(scope)} as {Kind()})?.G0 ?? 1"),
        (1, () => $"{Any(scope)}.GetType() == typeof({Kind()}) ? 1 : 2"),
        (1, () => $"((Func<int, {T}, {T}>){Any(scope)}.Get)(i, {Operand(scope)})"),
        (If(scope.MayThrow, 2), () => OneOf($"(({Kind()}){Any(scope)}).G0", $"((IProbe){Any(scope)}).Probe(i)")));

    public override string? Place(Scope scope, Numeric type) =>
        _fields.FirstOrDefault(field => field.Type == type) is { } field ? $"{Own()}.{field.Name}" : null;

    public override Statement Effect(Scope scope, bool mayNest) => Choices.Weighted(
        (4, () => $"{Own()}.Put(i, {Operand(scope)});"),
        (4, () => $"{Values.Local(scope, T)} += ({T})({Value(scope)});"),
        (2, () => $"{Own()} = {New(scope)};"),
        (1, () => OneOf("thingOut[i] = thing;", "thing = thingOut[i];")),
        (1, () => $"{Own()}.Peer = {Any(scope)};"));

    private Statement Subclass(int k)
    {
        Variable[] own = RandomFields($"K{k}", 2, Numeric.All), all = [.. _fields, .. own];
        Variable a = new(T, "a");
        bool probes = Choices.Chance(50);
        List<Statement> members =
        [
            .. own.Select(field => (Statement)$"public {field.Type} {field.Name};"),
            $"public Kind{k}(long seed) : base(seed) {{ {Fill(own)}}}",
        ];
        void Perhaps(int percent, Func<Statement> make) => members.AddRange(Choices.Chance(percent) ? [make()] : []);

        Perhaps(70, () => Choices.Chance(70)
            ? Method($"public override {T} Get(int i, {T} a)", T, [a], all)
            : $"public override {T} Get(int i, {T} a) => ({T})(base.Get(i, a) * 3 + ({T}){own[0].Name});");
        Perhaps(40, () => Method($"public override void Put(int i, {T} a)", null, [a, .. all]));
        Perhaps(40, () => $"public override U Map<U>(U a) => base.Map(a) * U.CreateTruncating({own[0].Name});");
        Perhaps(30, () => $"public override Kind{k} Copy() => new({T.Bits("G0")});");
        Perhaps(probes ? 100 : 0, () => $"int IProbe.Probe(int i) => (int){own[0].Name} + i;");
        Perhaps(probes ? 30 : 0, () => $"int IProbe.Twice(int i) => {k} - i;");
        string parent = k > 0 && Choices.Chance(40) ? $"Kind{k - 1}" : "Thing";
        string modifier = k == _count - 1 ? OneOf("sealed ", "") : "";
        return Statement.Block($"{modifier}class Kind{k} : {parent}{(probes ? ", IProbe" : "")}", [.. members]);
    }

    private string Kind() => $"Kind{Choices.Between(0, _count - 1)}";

    private string Own() => OneOf("thing", "thingOut[i]");

    private string New(Scope scope) => OneOf($"MakeThing({Int(scope)})", $"((Thing)new {Kind()}(i))", "thing.Copy()");

    private string Any(Scope scope) => Choices.Weighted(
        (4, Own),
        (4, () => $"thingIn[{Values.Index(scope)}]"),
        (2, () => "chosen"),
        (1, () => $"({Own()}.Peer ?? chosen)"),
        (1, () => New(scope)));
}
