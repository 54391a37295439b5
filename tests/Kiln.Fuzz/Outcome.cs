namespace Kiln.Fuzz;

/// <summary>How a kernel fared. <paramref name="Kind"/> is what the shrinker must preserve.</summary>
internal sealed record Outcome(string Kind, string Detail = "")
{
    /// <summary>A fault in the generator: no valid C#, or a program that throws outside its launch.</summary>
    public const string Invalid = "invalid program";

    /// <summary>At least one launch ended normally, and all that it wrote is as on the CLR.</summary>
    public static readonly Outcome SameResults = new("same results");

    /// <summary>Every launch threw, each what the same item throws on the CLR.</summary>
    public static readonly Outcome SameExceptions = new("same exceptions");

    /// <summary>For a cause that the manual lists. Any other refusal is a failure.</summary>
    public static readonly Outcome Refused = new("refused");

    public bool Agrees => this == SameResults || this == SameExceptions;

    public bool IsFailure => !Agrees && this != Refused;

    public override string ToString() => $"{Kind}: {Detail}";
}
