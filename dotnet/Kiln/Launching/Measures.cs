namespace Kiln.Launching;

/// <summary>
/// What a Measure slot may ask of an object; see src/ir/markers.h. Lengths and lower bounds follow in turn.
/// </summary>
internal static class Measures
{
    public const int HashCode = -1, Count = 0, Rank = 1;
}
