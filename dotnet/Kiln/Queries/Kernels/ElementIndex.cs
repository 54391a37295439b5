namespace Kiln.Queries;

/// <summary>Makes an exception name the element that caused it, and not the item that was working on many.</summary>
internal static class ElementIndex
{
    /// <summary>
    /// The most elements of a query. Indices marked with this bit are reported as longs, however small.
    /// </summary>
    public const long Limit = 1L << 62;

    /// <summary>Set in the site of a fault whose first word is a marked index. See src/ir/element_index.h.</summary>
    public const ulong SiteFlag = 1 << 30;

    [ThreadStatic]
    private static long latest;

    /// <summary>The item's later exceptions belong to this element. The importer replaces it.</summary>
    public static void Mark(long index) => latest = index;

    /// <summary>A marked index as a launch reports it.</summary>
    public static object Box(long marked) => marked <= int.MaxValue ? (object)(int)marked : marked & ~Limit;

    /// <summary>
    /// For an exception filter on the CLR. It catches nothing, so that a debugger stops at the throw.
    /// </summary>
    public static bool Label(Exception thrown)
    {
        thrown.Data[Launching.Extent.IndexKey] = Box(latest);
        return false;
    }
}
