using Kiln.Launching;

namespace Kiln.Groups;

/// <summary>
/// While this lasts, the thread builds the exception of an item that failed on a device, and so has its indices.
/// </summary>
internal sealed class FailedItem : IDisposable
{
    [ThreadStatic]
    private static FailedItem? current;

    private readonly FailedItem? outer = current;
    private readonly long[] index, items;
    private readonly int[] size;

    public FailedItem(in Extent extent, int subgroupSize, long x, long y, long z)
    {
        (index, items) = ([x, y, z], [extent.Width, extent.Height, extent.Depth]);
        size = [extent.GroupSize.X, extent.GroupSize.Y, extent.GroupSize.Z];
        SubgroupSize = subgroupSize;
        current = this;
    }

    public static FailedItem? Current => current;

    public int SubgroupSize { get; }

    public int LocalIndex(int axis) => (int)(index[axis] % size[axis]);

    public int GroupIndex(int axis) => (int)(index[axis] / size[axis]);

    public int GroupCount(int axis) => (int)(items[axis] / size[axis]);

    public int GroupSize(int axis) => size[axis];

    public void Dispose() => current = outer;
}
