using System.Collections.Immutable;
using Kiln.Fuzz.Features;

namespace Kiln.Fuzz.Generation;

internal sealed record Variable(Numeric Type, string Name);

/// <summary>A generated function, <c>Result Name(int i, int depth, Value a, ref Reference b)</c>.</summary>
internal sealed record Helper(string Name, Numeric Result, Numeric Value, Numeric Reference);

/// <summary>What code at some point of a kernel may use and do. The item's number, i, is always there.</summary>
internal sealed record Scope
{
    /// <summary>What may be assigned: none, or at least one of each of the kernel's types.</summary>
    public ImmutableArray<Variable> Locals { get; init; } = [];

    /// <summary>What may only be read, such as the fields of an object that items share.</summary>
    public ImmutableArray<Variable> Constants { get; init; } = [];

    /// <summary>The counters of the enclosing loops. They stay below 8.</summary>
    public ImmutableArray<string> Counters { get; init; } = [];

    public ImmutableArray<string> Labels { get; init; } = [];

    /// <summary>Functions that never lead back to this one.</summary>
    public ImmutableArray<Helper> Helpers { get; init; } = [];

    /// <summary>Functions that do, and are called only while depth is positive.</summary>
    public ImmutableArray<Helper> Cycle { get; init; } = [];

    public ImmutableArray<Feature> Features { get; init; } = [];

    /// <summary>Of the enclosing function, if it has one.</summary>
    public Numeric? Result { get; init; }

    /// <summary>A statement that is allowed here only, such as a throw that the enclosing try block expects.</summary>
    public string? Exit { get; init; }

    /// <summary>Whether there are the coordinates x and y.</summary>
    public bool HasCoordinates { get; init; }

    /// <summary>Whether to generate operations that can throw.</summary>
    public bool MayThrow { get; init; }

    public bool MayBreak { get; init; }

    public bool MayReturn { get; init; } = true;

    public bool MayRethrow { get; init; }

    public int Depth { get; init; }
}
