using System.Diagnostics.CodeAnalysis;
using System.Globalization;

namespace Kiln.Overrides;

/// <summary>
/// In .NET's invariant globalization mode, all cultures compare and case text alike, without native code.
/// </summary>
[SuppressMessage("Naming", "CA1707", Justification = "An override has the name of the getter that it stands for.")]
[SuppressMessage("Style", "IDE1006", Justification = "An override has the name of the getter that it stands for.")]
internal static class CultureOverrides
{
    private static readonly CompareInfo Comparison = CultureInfo.InvariantCulture.CompareInfo;
    private static readonly TextInfo Casing = CultureInfo.InvariantCulture.TextInfo;

    /// <summary>Only in that mode does "a" come after "B".</summary>
    public static bool Apply => Comparison.Compare("a", "B") > 0;

    /// <summary>Its formats may differ from the current culture's, but reading those is refused.</summary>
    public static CultureInfo get_CurrentCulture() => CultureInfo.InvariantCulture;

    public static CompareInfo get_CompareInfo(object _) => Comparison;

    public static TextInfo get_TextInfo(object _) => Casing;
}
