namespace Kiln.Fuzz.Generation;

/// <summary>
/// Short kernels of the shapes that the CPU's tunings look for, which random statements hardly ever make. Types,
/// arithmetic, bounds and the order of accesses are random.
/// </summary>
internal sealed class IdiomGenerator(Choices choose)
{
    private readonly Numeric _type = choose.OneOf([Numeric.Float, Numeric.Int, .. Numeric.All]);

    /// <summary>Declarations beside those that all kernels share.</summary>
    public static IEnumerable<Declaration> Captures =>
    [
        new("int", "pitch", $"data.Small(\"pitch\", {Workspace.RowLength + 1})"),
        new("int", "entries", "1 + data.Small(\"entries\", 1 << data.Small(\"bits\", 10))"),
        new("int[]", "starts", "data.Starts(\"starts\")"),
        new("int[]", "targets", "data.Permutation(\"targets\")"),
        new("Cell[]", "cellTable", "data.Make(\"cellTable\", Cell.From, Math.Min(entries, n))"),
        .. Numeric.All.SelectMany(type => (Declaration[])
        [
            new($"{type}[]", $"{type}Table", $"data.Input<{type}>(\"table\", entries)"),
            new($"{type}[]", $"{type}Rows", $"data.Input<{type}>(\"rows\", {Workspace.RowLength} * n + slack)"),
            new($"{type}[]", $"{type}RowsOut", $"data.Output<{type}>(\"rowsOut\", {Workspace.RowLength} * n + slack)"),
        ]),
    ];

    public Statement Launch() => choose.Weighted(
        (4, () => Items(RowLoops())),
        (3, () => Items(Fields())),
        (3, () => Items(Tables())),
        (2, () => Items(Divisions())),
        (1, () => Items([$"{_type.Output}[i] = {Formula($"{_type.Input}[i]", $"{_type.Input}[i + u]")};"])),
        (1, () => Items(SparseRow())),
        (1, () => Items(Counts())),
        (1, () => Items(RepeatedGather())),
        (1, () => Items(Rounds())),
        (2, () => Cells(Product())),
        (2, () => Cells(Neighbours())));

    private static Statement Items(Statement[] body) => new(new Clause("run.For(n, i =>", body), new Clause(");"));

    private static Statement Cells(Statement[] body) =>
        new(new Clause("run.For(width, data.Shape.Height, (x, y) =>", body), new Clause(");"));

    private Statement[] Some(int most, Func<Statement> make) =>
        [.. Enumerable.Range(0, choose.Between(1, most)).Select(_ => make())];

    private Statement[] Summed(string item, params Statement[] code) =>
        [$"{_type} sum = {_type.Input}[{item}];", .. code, $"{_type.Output}[{item}] = sum;"];

    private string Formula(string a, string b) => $"({_type})(" + choose.Weighted(
        (4, () => $"{a} {choose.OneOf("+", "-", "*")} {b}"),
        (1, () => $"Math.{choose.OneOf("Min", "Max")}({a}, {b})"),
        (1, () => $"{a} < {b} ? {a} : ({_type})({choose.OneOf(_type.Literals)})"),
        (1, () => _type.IsInteger ? $"{a} ^ {b} >> 3" : $"{a} / {b}"),
        (1, () => $"{Formula(a, b)} * ({_type})({choose.OneOf(_type.Literals)})")) + ")";

    private string Accumulate(string value) => $"sum = {Formula("sum", value)};";

    /// <summary>Loops along a row that the item owns. They may read what earlier iterations wrote.</summary>
    private Statement[] RowLoops()
    {
        string pitch = choose.OneOf("pitch", "pitch", $"{choose.Between(5, Workspace.RowLength)}");
        string row = choose.OneOf("i", "i", "i", "targets[i]");
        return Summed("i", Some(2, () =>
        {
            int margin = choose.OneOf(0, 0, 1, 2);
            string Own(string array) => $"{_type}{array}[{row} * {pitch} + k + {choose.Between(-margin, margin)}]";
            string Read() => choose.OneOf(Own("Rows"), Own("Rows"), Own("RowsOut"), $"{_type.Input}[k]");
            return Statement.Block($"for (int k = {margin}; k < {pitch} - {margin}; k++)", Some(3, () => choose.OneOf(
                Accumulate(Read()),
                $"{Own("RowsOut")} = {Formula(Read(), Read())};",
                $"{Own("RowsOut")} = {Formula(Read(), "sum")};")));
        }));
    }

    /// <summary>Neighbouring elements, read and written in any order, at evenly spaced or unrelated places.</summary>
    private Statement[] Fields()
    {
        int count = choose.Between(2, 6);
        string Field(string span) => $"{span}[{choose.Between(0, count - 1)}]";
        string Read() => Field(choose.OneOf("source", "own"));
        // Spans of a constant length need no checks, which would keep the accesses apart.
        return Summed("i",
        [
            $"int start = {choose.OneOf("i", "targets[i]")} * {count};",
            $"Span<{_type}> source = {_type}Rows.AsSpan(start, {count}), own = {_type}RowsOut.AsSpan(start, {count});",
            .. Some(6, () => choose.OneOf(Accumulate(Read()), $"{Field("own")} = {Formula(Read(), "sum")};")),
            .. Enumerable.Range(0, choose.OneOf(0, count))
                .Select(k => (Statement)$"own[{k}] = {Formula($"source[{k}]", "sum")};"),
        ]);
    }

    private Statement[] Tables() => Summed("i", Some(3, () =>
    {
        string Entry(string table) => choose.Weighted(
            (6, () => $"{table}[(uint)(intIn[i] + (int)sum) % (uint){table}.Length]"),
            (3, () => $"{table}[indices[i] % {table}.Length]"),
            (1, () => $"{table}[byteIn[i] & {choose.OneOf(1, 15, 255)}]"));
        string read = choose.Weighted(
            (4, () => Accumulate(Entry($"{_type}Table"))),
            (1, () => Accumulate($"({_type})\"a constant table\"u8[intIn[i] & 15]")),
            (2, () => $"{{ Cell cell = {Entry("cellTable")}; " + Accumulate(
                $"({_type})(cell.{choose.OneOf("Tag", "Id")} + cell.{choose.OneOf("Rank", "Weight")})") + " }"));
        return choose.OneOf("", "", "if (i % 3 > 0) ", "for (int k = 0; k < i % 3; k++) ") + read;
    }));

    private Statement[] Divisions() => Some(3, () =>
    {
        string type = choose.OneOf("long", "ulong");
        string Any(string at) =>
            $"({type}In[{at}] * ({type})0x1E3779B97F4A7C15 >> (intIn[{at}] & {choose.OneOf(0, 63)}))";
        string divisor = choose.OneOf(
            $"({Any("i + n")} | 2)", $"({Any("u")} | 2)", $"({type}In[i + n] | 2)", $"(({type})big + 1)",
            $"({type}){choose.OneOf("3", "1000000007", "864000000000", "long.MaxValue")}");
        string dividend = choose.OneOf(
            Any("i"), $"{type}In[i]", $"({Any("i")} / {divisor} * {divisor} - ({type})(i & 1))");
        return $"if (~{divisor} != 0) hashes[i] += (long)({dividend} {choose.OneOf("/", "%")} {divisor});";
    });

    private Statement[] SparseRow() => Summed("i", Statement.Block(
        "for (int j = starts[i]; j < starts[i + 1]; j++)",
        Accumulate(Formula($"{_type.Input}[j]", $"{_type}Rows[indices[j]]"))));

    private Statement[] Counts() => Some(2, () => choose.OneOf("", "if (intIn[i] > 2) ") + choose.OneOf(
        "Interlocked.Increment(ref intOut[indices[i]]);",
        "Interlocked.Add(ref intOut[byteIn[i] & 31], intIn[i]);",
        "Interlocked.Add(ref totals[u], longIn[i]);"));

    private Statement[] RepeatedGather() => Summed("i", Statement.Block("for (int c = 0; c < v; c++)", Statement.Block(
        "for (int k = 0; k < pitch; k++)",
        Accumulate(Formula($"{_type}Rows[i * pitch + k]", $"{_type}Rows[c * pitch + k]")))));

    private Statement[] Rounds() => Summed("i", Statement.Block(
        "for (int k = 0; k < pitch; k++)", Some(3, () => Accumulate($"({_type}){choose.OneOf("k", "i", "big")}"))));

    private Statement[] Product() => Summed("y * width + x", Statement.Block(
        "for (int k = 0; k < pitch; k++)",
        Accumulate(Formula($"{_type}Rows[y * pitch + k]", $"{_type}Rows[k * width + x]"))));

    private Statement[] Neighbours()
    {
        string column =
            choose.OneOf("Math.Clamp(x + d, 0, width - 1)", "(x + d + 8 * width) % width", "Math.Abs(x + d)");
        return Summed("y * width + x",
            $"if (x {choose.OneOf("== 0", "== width - 1", "< u", ">= width - u")}) return;",
            Statement.Block("for (int d = -u; d <= u; d++)",
                Accumulate($"{_type.Input}[Math.Clamp(y + d, 0, 3) * width + {column}]")));
    }
}
