namespace Kiln.Fuzz.Generation;

/// <summary>The parts that make one kernel, all from the same choices.</summary>
internal sealed class Generators(Choices choose)
{
    public Choices Choose => choose;

    public ExpressionGenerator Values => field ??= new(choose);

    public StatementGenerator Statements => field ??= new(choose, Values);

    public FunctionGenerator Functions => field ??= new(choose, Values, Statements);
}
