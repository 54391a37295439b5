namespace Kiln;

/// <summary>
/// Vulkan's matrix units, as a <see cref="MatrixTile"/> uses them. The importer replaces each member by an operation of
/// src/ir/tile.h, which says what they mean. On the CLR only the first is called.
/// </summary>
internal static class CooperativeMatrices
{
    public static bool AreOffered => false;

    public static bool AreDealtEvenly => false;

    public static int Row(int index) => index;

    public static int Column(int index) => index;

    public static void Put(int index, float sum) => _ = (index, sum);

    public static float Take(int index) => index;

    public static void MultiplyAdd(ref Half left, int leftStride, ref Half right, int rightStride) =>
        _ = (left, leftStride, right, rightStride);
}
