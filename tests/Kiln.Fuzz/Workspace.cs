using System.Numerics;

namespace Kiln.Fuzz;

/// <summary>An entry of a table. Its fields are of mixed sizes, with padding between them.</summary>
public record struct Cell(byte Tag, float Weight, short Rank, long Id)
{
    public static Cell From(long value) => new((byte)value, value * 0.25f, (short)(value >> 1), value);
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

    /// <summary>The bits of a NaN are unspecified, so all count as one.</summary>
    public static long Bits(double value) => value is double.NaN ? 1 : BitConverter.DoubleToInt64Bits(value);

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

    /// <summary>Values of any type, each made from a number of the kind that inputs have.</summary>
    public T[] Make<T>(string name, Converter<long, T> make, int? length = null) =>
        Array.ConvertAll(Input<long>(name, length), make);

    /// <summary>Nodes of mixed classes. Those that are linked may form cycles.</summary>
    public Node[] Nodes(string name, bool linked)
    {
        Random random = RandomFor(name);
        int[] values = Input<int>(name, linked ? Length : shape.Width * shape.Height);
        Node[] nodes = Array.ConvertAll<int, Node>(values, value => random.Next(3) switch
        {
            0 => new Adder(value, null),
            1 => new Looper(value, null),
            _ => new Chain(value, null),
        });
        foreach (Node node in nodes.Where(_ => linked && random.Next(40) > 0))
            node.Next = nodes[random.Next(nodes.Length)];
        return nodes;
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

    /// <summary>An array of any rank, with the elements of an input.</summary>
    public Array Block<T>(string name, params int[] lengths) where T : INumber<T>
    {
        var block = Array.CreateInstance(typeof(T), lengths);
        Buffer.BlockCopy(Input<T>(name, block.Length), 0, block, 0, Buffer.ByteLength(block));
        _outputs[name] = block;
        return block;
    }

    /// <summary>Makes the array one of the outputs.</summary>
    public T[] Record<T>(string name, T[] array)
    {
        _outputs[name] = array;
        return array;
    }

    // By name, so that the values stay the same when the shrinker removes other declarations.
    private Random RandomFor(string name) => new(name.Aggregate(seed * 31 + shape.Width, (hash, c) => hash * 131 + c));
}
