using System.Collections.Immutable;

namespace Kiln.Fuzz.Generation;

internal sealed record Variable(Numeric Type, string Name);

/// <summary>
/// A generated function, <c>Result Name(int i, int depth, Value a, ref Reference b)</c>. It calls itself only while
/// depth is positive.
/// </summary>
internal sealed record Helper(string Name, Numeric Result, Numeric Value, Numeric Reference);

/// <summary>What code at some point of a kernel may use and do. The item's number, i, is always there.</summary>
internal sealed record Scope
{
    /// <summary>Locals that may be assigned, at least one of each type.</summary>
    public ImmutableArray<Variable> Locals { get; init; } = [];

    /// <summary>The counters of the enclosing loops. They stay below 8.</summary>
    public ImmutableArray<string> Counters { get; init; } = [];

    public ImmutableArray<string> Labels { get; init; } = [];

    public ImmutableArray<Helper> Helpers { get; init; } = [];

    /// <summary>The enclosing helper; null in the kernel itself.</summary>
    public Helper? Function { get; init; }

    /// <summary>Whether there are the coordinates x and y.</summary>
    public bool HasCoordinates { get; init; }

    /// <summary>Whether to generate objects, virtual calls, delegates, recursion and exception filters.</summary>
    public bool HasObjects { get; init; }

    /// <summary>Whether to generate operations that can throw.</summary>
    public bool MayThrow { get; init; }

    public bool MayBreak { get; init; }

    public bool MayReturn { get; init; } = true;

    public bool MayRethrow { get; init; }

    public int Depth { get; init; }
}
