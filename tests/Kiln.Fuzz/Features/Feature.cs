using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz.Features;

/// <summary>
/// A part of the language, as random expressions and statements and the declarations that they need. Its methods have
/// random bodies, which may use the features of <paramref name="outer"/>, so features nest but never recurse.
/// </summary>
internal abstract class Feature(Generators all, Scope outer)
{
    /// <summary>Types and methods.</summary>
    public virtual IEnumerable<Member> Members => [];

    /// <summary>Variables of the host. A result is an array to compare.</summary>
    public virtual IEnumerable<Declaration> Captures => [];

    /// <summary>Variables of each function. They may mention its locals. A result is a long.</summary>
    public virtual IEnumerable<Declaration> Fixtures => [];

    protected Choices Choices { get; } = all.Choose;

    protected ExpressionGenerator Values { get; } = all.Values;

    protected StatementGenerator Statements { get; } = all.Statements;

    /// <summary>The type that the feature mostly works with.</summary>
    protected Numeric T { get; } = all.Values.CommonType();

    public static Feature Choose(Generators all, Scope outer) => all.Choose.Weighted<Feature>(
        (5, () => new Structs(all, outer)),
        (4, () => new Classes(all, outer)),
        (2, () => new Nodes(all, outer)),
        (3, () => new Generics(all, outer)),
        (3, () => new Delegates(all, outer)),
        (4, () => new Spans(all, outer)),
        (3, () => new References(all, outer)),
        (3, () => new Arrays(all, outer)),
        (4, () => new Tuples(all, outer)),
        (3, () => new Handlers(all, outer)),
        (3, () => new Scalars(all, outer)));

    /// <summary>A number of any type, which is no constant.</summary>
    public abstract string Value(Scope scope);

    /// <summary>A variable of the type that belongs to the item, if the feature has one.</summary>
    public virtual string? Place(Scope scope, Numeric type) => null;

    public abstract Statement Effect(Scope scope, bool mayNest);

    protected static int If(bool condition, int weight = 1) => condition ? weight : 0;

    protected string OneOf(params string[] options) => Choices.OneOf(options);

    /// <summary>A variable that may be assigned.</summary>
    protected string Int(Scope scope) => Values.Local(scope, Numeric.Int);

    protected string Operand(Scope scope, Numeric? type = null) => Values.Operand(scope, type ?? T, 0);

    protected string Column(Scope scope) => Values.Column(scope, scope.MayThrow);

    /// <summary>A method whose parameters include i, with a random body.</summary>
    protected Statement Method(string head, Numeric? result, Variable[] locals, params Variable[] constants) =>
        all.Functions.Define(head, outer with { Result = result, Locals = [.. locals], Constants = [.. constants] });

    protected Statement[] FunctionBody(Func<Scope, Statement[]> make) =>
        all.Functions.Body(new Scope { MayThrow = outer.MayThrow, MayReturn = false }, make);

    protected Variable[] RandomFields(string prefix, int most, Numeric[] types) =>
        [.. Enumerable.Range(0, Choices.Between(1, most)).Select(k =>
            new Variable(k == 0 && types.Contains(T) ? T : Choices.OneOf(types), $"{prefix}{k}"))];

    /// <summary>Assignments of all the fields from a long called seed.</summary>
    protected static string Fill(IEnumerable<Variable> fields) =>
        string.Concat(fields.Select((field, k) => $"{field.Name} = ({field.Type})(seed + {k}); "));

    protected static string Hash(IEnumerable<Variable> fields) =>
        string.Join(" + ", fields.Select((field, k) => $"({field.Type.Bits(field.Name)} << {k})"));
}
