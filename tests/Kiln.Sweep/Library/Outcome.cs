namespace Kiln.Sweep.Library;

/// <summary>What one call gave: a row of results, or an exception.</summary>
internal readonly record struct Outcome(ReadOnlyMemory<ulong> Row, Exception? Thrown)
{
    public bool IsIdenticalTo(Outcome other) => Thrown is null && other.Thrown is null
        ? Row.Span.SequenceEqual(other.Row.Span)
        : Thrown?.GetType() == other.Thrown?.GetType() && MessageOf(Thrown!) == MessageOf(other.Thrown!);

    /// <summary>The exception that left the call, or the type of the one that was caught around it.</summary>
    public string? Failure => Thrown is not null ? $"{Thrown.GetType().Name} \"{Thrown.Message}\""
        : Row.Span[^1] is not 0 and var caught ? $"a caught {Batch.Caught[caught - 1].Name}" : null;

    public string Describe(Subject subject) => Failure ?? string.Join(", ", Rows.Parts(Row.Span, subject.Outputs));

    /// <summary>The JIT's own test of a lane's index does not name the parameter, as the method's IL does.</summary>
    private static string MessageOf(Exception thrown) => thrown.Message.Replace(" (Parameter 'index')", "");
}
