using Kiln.Launching;
using Kiln.Structs;

namespace Kiln;

public sealed partial class DeviceStream
{
    /// <summary>Queues a kernel that is written as a struct for each index below <paramref name="count"/>.</summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(int count, TKernel kernel) where TKernel : struct, IKernel =>
        Queue(Extent.Of(count), Body1D<TKernel>.Of(kernel).Delegate);

    /// <summary>Queues a kernel that is written as a struct for each index below <paramref name="count"/>.</summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(long count, TKernel kernel) where TKernel : struct, IKernel64 =>
        Queue(Extent.Of(count), Body64<TKernel>.Of(kernel).Delegate);

    /// <summary>Queues a kernel that is written as a struct for each cell.</summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(int width, int height, TKernel kernel) where TKernel : struct, IKernel2D =>
        Queue(Extent.Of(width, height), Body2D<TKernel>.Of(kernel).Delegate);

    /// <summary>Queues a kernel that is written as a struct for each cell.</summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(int width, int height, int depth, TKernel kernel) where TKernel : struct, IKernel3D =>
        Queue(Extent.Of(width, height, depth), Body3D<TKernel>.Of(kernel).Delegate);

    /// <summary>Queues a kernel that is written as a struct for each item of each group.</summary>
    /// <inheritdoc cref="Launch(int, int, Action{Group})" path="/exception|/remarks"/>
    public void Launch<TKernel>(int groups, int groupSize, TKernel kernel) where TKernel : struct, IGroupKernel =>
        Queue(Extent.OfGroups(Device, (groups, 1, 1), (groupSize, 1, 1), rank: 1),
            GroupBody1D<TKernel>.Of(kernel).Delegate);

    /// <summary>Queues a kernel that is written as a struct for each item of each group.</summary>
    /// <inheritdoc cref="Launch(int, int, Action{Group})" path="/exception|/remarks"/>
    public void Launch<TKernel>((int X, int Y) groups, (int X, int Y) groupSize, TKernel kernel)
        where TKernel : struct, IGroupKernel2D =>
        Queue(Extent.OfGroups(Device, (groups.X, groups.Y, 1), (groupSize.X, groupSize.Y, 1), rank: 2),
            GroupBody2D<TKernel>.Of(kernel).Delegate);

    /// <summary>Queues a kernel that is written as a struct for each item of each group.</summary>
    /// <inheritdoc cref="Launch(int, int, Action{Group})" path="/exception|/remarks"/>
    public void Launch<TKernel>((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, TKernel kernel)
        where TKernel : struct, IGroupKernel3D =>
        Queue(Extent.OfGroups(Device, groups, groupSize, rank: 3), GroupBody3D<TKernel>.Of(kernel).Delegate);
}
