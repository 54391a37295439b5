using System.Numerics;

namespace Kiln.Fuzz;

/// <summary>The struct that generated kernels use. Its fields are of mixed sizes, with padding between them.</summary>
public struct Cell(byte tag, float weight, short rank, long id)
{
    public byte Tag = tag;
    public float Weight = weight;
    public short Rank = rank;
    public long Id = id;

    public readonly Cell Flipped() => new((byte)Rank, -Weight, Tag, ~Id);

    public int Advance(int step) => Rank += (short)step;
}

/// <summary>The sizes of one launch. Arrays have four elements for each item, and the slack.</summary>
public readonly record struct Shape(int Width, int Height, int Slack);

/// <summary>The captured values of one run of a generated kernel. Equal seeds and shapes give equal values.</summary>
public sealed class Workspace(int seed, Shape shape)
{
    /// <summary>The elements for each item in the arrays that row loops walk along.</summary>
    public const int RowLength = 40;

    private readonly Dictionary<string, Array> _outputs = [];

    public Shape Shape => shape;

    /// <summary>Whether subgroups are as large as on the debug device, which is the reference for groups.</summary>
    public bool HasWarps { get; init; }

    /// <summary>The arrays that the kernel may write, by name.</summary>
    public IReadOnlyDictionary<string, Array> Outputs => _outputs;

    private int Length => 4 * shape.Width * shape.Height + shape.Slack;

    /// <summary>Folds a value into a running hash.</summary>
    public static void Mix(ref long hash, long value) => hash = (hash ^ value) * 0x100000001B3 + (hash >> 29);

    /// <summary>Folds a value into a running hash.</summary>
    public static void Mix(ref long hash, ulong value) => Mix(ref hash, (long)value);

    /// <summary>Folds a value into a running hash. The bits of a NaN are unspecified, so all count as one.</summary>
    public static void Mix(ref long hash, double value) =>
        Mix(ref hash, value is double.NaN ? 1 : BitConverter.DoubleToInt64Bits(value));

    /// <summary>A number below <paramref name="limit"/>.</summary>
    public int Small(string name, int limit) => RandomFor(name).Next(limit);

    /// <summary>Mostly small numbers, so that comparisons go both ways, and some at the limits of the type.</summary>
    public T[] Input<T>(string name, int? length = null) where T : INumber<T>
    {
        Random random = RandomFor(name);
        (long[] integers, double[] reals) = (Inputs.EdgeLongs, Inputs.EdgeDoubles);
        return Inputs.Make(length ?? Length, _ => random.Next(16) switch
        {
            0 => T.CreateTruncating(integers[random.Next(integers.Length)]),
            1 => T.CreateSaturating(reals[random.Next(reals.Length)]),
            2 or 3 => T.CreateTruncating(random.NextInt64()),
            < 8 => T.CreateSaturating(random.NextDouble() * 200 - 50),
            _ => T.CreateTruncating(random.Next(-4, 12)),
        });
    }

    public T[] Output<T>(string name, int? length = null) where T : INumber<T> => Record(name, Input<T>(name, length));

    public Cell[] Cells(string name) => Record(name, Array.ConvertAll(Input<long>(name), value =>
        new Cell((byte)value, value * 0.25f, (short)(value >> 1), value)));

    /// <summary>Nodes of mixed classes. Those that are linked may form cycles.</summary>
    public Node[] Nodes(string name, bool linked)
    {
        Random random = RandomFor(name);
        Node[] nodes = Array.ConvertAll<int, Node>(Input<int>(name), value => random.Next(3) switch
        {
            0 => new Adder(value, null),
            1 => new Looper(value, null),
            _ => new Chain(value, null),
        });
        foreach (Node node in nodes.Where(_ => linked && random.Next(40) > 0))
            node.Next = nodes[random.Next(nodes.Length)];
        return linked ? nodes : Record(name, nodes);
    }

    /// <summary>Valid indices of the other arrays.</summary>
    public int[] Indices(string name) => Inputs.Ints(Length, RandomFor(name).Next(), 0, Length);

    /// <summary>The items' numbers, shuffled.</summary>
    public int[] Permutation(string name)
    {
        int[] items = [.. Enumerable.Range(0, shape.Width * shape.Height)];
        RandomFor(name).Shuffle(items);
        return items;
    }

    /// <summary>Where each item's part of the other arrays begins, and where the last one's ends.</summary>
    public int[] Starts(string name) => [.. Indices(name).Take(shape.Width * shape.Height + 1).Order()];

    /// <summary>A row of four for each item.</summary>
    public int[,] Grid(string name)
    {
        var grid = new int[shape.Width * shape.Height, 4];
        Buffer.BlockCopy(Input<int>(name), 0, grid, 0, Buffer.ByteLength(grid));
        _outputs[name] = grid;
        return grid;
    }

    private T[] Record<T>(string name, T[] array)
    {
        _outputs[name] = array;
        return array;
    }

    // By name, so that the values stay the same when the shrinker removes other declarations.
    private Random RandomFor(string name) => new(name.Aggregate(seed * 31 + shape.Width, (hash, c) => hash * 131 + c));
}
