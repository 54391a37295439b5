using Kiln.Fuzz.Features;

namespace Kiln.Fuzz.Generation;

/// <summary>Makes the kernel of a seed: its types, its captures, its helper functions and its launch.</summary>
internal sealed class KernelGenerator
{
    private static readonly Declaration[] Captures =
    [
        new("int", "width", "data.Shape.Width"),
        new("int", "n", "data.Shape.Width * data.Shape.Height"),
        new("int", "slack", "data.Shape.Slack"),
        new("int", "u", "data.Small(\"u\", 5)"),
        new("int", "v", "data.Small(\"v\", 8)"),
        new("bool", "warps", "data.HasWarps"),
        new("int", "big", "data.Small(\"big\", int.MaxValue)"),
        new("int[]", "indices", "data.Indices(\"indices\")"),
        new("long[]", "totals", "data.Output<long>(\"totals\", 8)"),
        new("long[]", "hashes", "data.Output<long>(\"hashes\", n)"),
        .. Numeric.All.SelectMany(type => (Declaration[])
        [
            new($"{type}[]", type.Input, $"data.Input<{type}>(\"{type.Input}\")"),
            new($"{type}[]", type.Output, $"data.Output<{type}>(\"{type.Output}\")"),
            new($"{type}[]", $"{type}Seen", $"data.Output<{type}>(\"{type}Seen\", 2 * n)"),
        ]),
        .. IdiomGenerator.Captures,
    ];

    private readonly Generators _all;
    private readonly Choices _choose;

    private KernelGenerator(int seed) => _all = new(_choose = new Choices(seed));

    public static bool IsIdiom(int seed) => seed % 8 == 0;

    public static KernelSource Generate(int seed)
    {
        var generator = new KernelGenerator(seed);
        return new(seed, IsIdiom(seed)
            ? generator.Complete([new IdiomGenerator(generator._choose).Launch()], [], [])
            : generator.RandomKernel(hasGroups: seed % 32 == 4));
    }

    private Statement[] RandomKernel(bool hasGroups)
    {
        // Each kernel has few features, since one that is everywhere would hide the optimisations that it prevents.
        var scope = new Scope { MayThrow = _choose.Chance(40) && !hasGroups };
        for (int remaining = _choose.OneOf(0, 1, 1, 1, 1, 1, 1, 2, 2, 3); remaining > 0; remaining--)
        {
            Feature feature = Feature.Choose(_all, scope);
            if (scope.Features.All(other => other.GetType() != feature.GetType()))
                scope = scope with { Features = scope.Features.Add(feature) };
        }

        Helper[] helpers = [.. Enumerable.Range(0, _choose.Chance(15) ? _choose.Between(1, 2) : 0).Select(k =>
            new Helper($"Helper{k}", _all.Values.CommonType(), _all.Values.CommonType(), _all.Values.CommonType()))];
        bool recurses = _choose.Chance(40);
        Statement[] Definitions(string modifier) => [.. helpers.Select((helper, k) => Define(modifier, helper,
            recurses ? scope with { Cycle = [.. helpers] } : scope with { Helpers = [.. helpers[..k]] }))];

        Scope launch = scope with { Helpers = [.. helpers] };
        Statement code = hasGroups ? LaunchGroups(launch) : Launch(launch);
        return _choose.Chance(50)
            ? Complete([.. Definitions(""), code], [], scope.Features)
            : Complete([code], Definitions("static "), scope.Features);
    }

    /// <summary>Adds the members and the captures that the code needs.</summary>
    private Statement[] Complete(Statement[] code, Statement[] methods, IReadOnlyList<Feature> features)
    {
        List<Statement> members = [.. methods];
        List<Member> unused = [.. features.SelectMany(feature => feature.Members)];
        Declaration[] all = [.. Captures, .. features.SelectMany(feature => feature.Captures)], captures;
        var mentions = new Mentions([.. code, .. methods]);
        while (true)
        {
            captures = mentions.Select(all);
            if (unused.Find(member => mentions[member.Name]) is not { } needed)
                break;
            unused.Remove(needed);
            members.Insert(0, needed.Make());
            mentions.Add(members[0]);
        }

        // Members reach the captures as static fields.
        var inMembers = new Mentions(members);
        HashSet<Declaration> statics = [.. captures.Where(capture => inMembers[capture.Name] || _choose.Chance(5))];
        return
        [
            .. captures.Where(statics.Contains).Select(field => (Statement)$"static {field.Type} {field.Name};"),
            .. members,
            Statement.Block(KernelSource.Entry,
            [
                .. captures.Select(at => (Statement)(statics.Contains(at) ? $"{at.Name} = {at.Value};" : $"{at}")),
                .. code,
                .. from capture in captures
                   where capture.Result is not null
                   select (Statement)$"data.Record(\"{capture.Name}\", {capture.Result});",
            ]),
        ];
    }

    private Statement Define(string modifier, Helper helper, Scope outer) => _all.Functions.Define(
        $"{modifier}{helper.Result} {helper.Name}(int i, int depth, {helper.Value} a, ref {helper.Reference} b)",
        outer with { Result = helper.Result, Locals = [new(helper.Value, "a"), new(helper.Reference, "b")] });

    private Statement Launch(Scope scope)
    {
        (string Head, string? Index) launch = _choose.Weighted<(string, string?)>(
            (14, () => ("run.For(n, i =>", null)),
            (1, () => ("run.For((long)n, at =>", "(int)at")),
            (4, () => ("run.For(width, data.Shape.Height, (x, y) =>", "y * width + x")),
            (1, () => ("run.For(width, 1, data.Shape.Height, (x, z, y) =>", "(y + z) * width + x")));
        scope = scope with { HasCoordinates = launch.Head.Contains("(x,") };

        // Compile time grows faster than size, and most faults show in a few statements.
        int size = _choose.Weighted((700, () => _choose.Between(1, 2)), (220, () => _choose.Between(3, 4)),
            (65, () => _choose.Between(5, 9)), (13, () => _choose.Between(10, 24)), (2, () => _choose.Between(25, 80)));
        Statement[] body = _all.Functions.Body(
            scope, inner => [.. _all.Statements.Body(inner, size), .. CallOfHelpers(inner)], isObserved: true);

        // A launch that throws shows only one item's fate, so some kernels record each item's instead.
        if (scope.MayThrow && _choose.Chance(30))
        {
            body = [new(
                new Clause("try", body),
                new Clause("catch (ArithmeticException)", ["hashes[i] += 1;"]),
                new Clause("catch (Exception)", ["hashes[i] += 2;"]))];
        }
        if (launch.Index is not null)
            body = [$"int i = {launch.Index};", .. body];
        return new(new Clause(launch.Head, body), new Clause(");"));
    }

    private Statement LaunchGroups(Scope scope)
    {
        var groups = new GroupGenerator(_choose, _all.Values, _all.Statements);
        return groups.Launch(_all.Functions.Body(scope, groups.Body, isObserved: true));
    }

    private IEnumerable<Statement> CallOfHelpers(Scope scope) => scope.Helpers.TakeLast(1).Select(helper =>
        (Statement)$"{helper.Result}0 += {_all.Values.Call(scope, helper, "i % 3", depth: 0)};");
}
