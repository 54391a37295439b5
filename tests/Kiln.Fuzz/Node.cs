namespace Kiln.Fuzz;

/// <summary>An interface that only some nodes implement.</summary>
public interface IWeighted
{
    float Weight { get; }
}

/// <summary>The classes that generated kernels call, cast, make and change.</summary>
public abstract class Node(int value, Node? next)
{
    public int Value = value;
    public long Total;
    public Node? Next = next;

    /// <summary>Changes nothing but <paramref name="state"/>, and follows at most that many links.</summary>
    public abstract int Step(int links, ref int state);
}

public class Adder(int value, Node? next) : Node(value, next)
{
    public override int Step(int links, ref int state) => state += Value;
}

public sealed class Looper(int value, Node? next) : Adder(value, next), IWeighted
{
    private readonly short[] _terms = [(short)value, 3, -5];

    public float Weight => Value * 0.3f;

    public override int Step(int links, ref int state)
    {
        for (int k = 0; k < (Value & 3); k++)
            state = state * 3 + _terms[k];
        return ~base.Step(links, ref state);
    }
}

public sealed class Chain(int value, Node? next) : Node(value, next), IWeighted
{
    float IWeighted.Weight => Next is null ? -1 : Next.Value;

    public override int Step(int links, ref int state)
    {
        int own = state++;
        return links > 0 && Next != null ? Next.Step(links - 1, ref own) * 5 ^ own : Value;
    }
}
