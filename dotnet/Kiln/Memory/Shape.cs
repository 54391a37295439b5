namespace Kiln;

/// <summary>Checks the sizes of arrays and slices.</summary>
internal static class Shape
{
    public static Int128 Count(int width, int height, int depth = 1)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(width);
        ArgumentOutOfRangeException.ThrowIfNegative(height);
        ArgumentOutOfRangeException.ThrowIfNegative(depth);
        return (Int128)width * height * depth;
    }

    public static void CheckHolds(long length, int width, int height, int depth = 1)
    {
        Int128 count = Count(width, height, depth);
        if (count != length)
            throw new ArgumentException($"The lengths differ: the shape has {count} elements, not {length}.");
    }

    public static void CheckSlice(long start, long length, long whole)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(start);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(start, whole);
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, whole - start);
    }
}
