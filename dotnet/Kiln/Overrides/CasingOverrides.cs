using System.Globalization;
using System.Reflection;

namespace Kiln.Overrides;

/// <summary>
/// Case mappings that .NET gets from a native library. A kernel gets them as tables, made on first use.
/// </summary>
internal static class CasingOverrides
{
    /// <summary>OrdinalCasing, which comparisons that ignore case use.</summary>
    public static char ToUpper(char c) => Ordinal.Table[c];

    /// <summary>TextInfo.</summary>
    public static char ToUpperInvariant(char c) => Upper.Table[c];

    /// <summary>TextInfo.</summary>
    public static char ToLowerInvariant(char c) => Lower.Table[c];

    private static char[] Tabulate(Func<char, char> map) =>
        [.. Enumerable.Range(0, char.MaxValue + 1).Select(c => map((char)c))];

    private static class Upper
    {
        public static readonly char[] Table = Tabulate(char.ToUpperInvariant);
    }

    private static class Lower
    {
        public static readonly char[] Table = Tabulate(char.ToLowerInvariant);
    }

    private static class Ordinal
    {
        // The public ways to this mapping only compare. This one also knows when there is no native library.
        public static readonly char[] Table = Tabulate(typeof(TextInfo)
            .GetMethod("ToUpperOrdinal", BindingFlags.Static | BindingFlags.NonPublic, [typeof(char)])!
            .CreateDelegate<Func<char, char>>());
    }
}
