using Kiln.Launching;
using Kiln.Structs;

namespace Kiln;

public sealed partial class Device
{
    /// <summary>
    /// Runs a kernel that is written as a struct for each index below <paramref name="count"/>, and waits.
    /// </summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(int count, TKernel kernel) where TKernel : struct, IKernel =>
        Run(Extent.Of(count), Body1D<TKernel>.Rent(kernel));

    /// <summary>
    /// Runs a kernel that is written as a struct for each index below <paramref name="count"/>, and waits.
    /// </summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(long count, TKernel kernel) where TKernel : struct, IKernel64 =>
        Run(Extent.Of(count), Body64<TKernel>.Rent(kernel));

    /// <summary>Runs a kernel that is written as a struct for each cell, and waits.</summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(int width, int height, TKernel kernel) where TKernel : struct, IKernel2D =>
        Run(Extent.Of(width, height), Body2D<TKernel>.Rent(kernel));

    /// <summary>Runs a kernel that is written as a struct for each cell, and waits.</summary>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception|/remarks"/>
    public void For<TKernel>(int width, int height, int depth, TKernel kernel) where TKernel : struct, IKernel3D =>
        Run(Extent.Of(width, height, depth), Body3D<TKernel>.Rent(kernel));

    /// <summary>Runs a kernel that is written as a struct for each item of each group, and waits.</summary>
    /// <inheritdoc cref="Launch(int, int, Action{Group})" path="/exception|/remarks"/>
    public void Launch<TKernel>(int groups, int groupSize, TKernel kernel) where TKernel : struct, IGroupKernel =>
        Run(Extent.OfGroups(this, (groups, 1, 1), (groupSize, 1, 1), rank: 1), GroupBody1D<TKernel>.Rent(kernel));

    /// <summary>Runs a kernel that is written as a struct for each item of each group, and waits.</summary>
    /// <inheritdoc cref="Launch(int, int, Action{Group})" path="/exception|/remarks"/>
    public void Launch<TKernel>((int X, int Y) groups, (int X, int Y) groupSize, TKernel kernel)
        where TKernel : struct, IGroupKernel2D =>
        Run(Extent.OfGroups(this, (groups.X, groups.Y, 1), (groupSize.X, groupSize.Y, 1), rank: 2),
            GroupBody2D<TKernel>.Rent(kernel));

    /// <summary>Runs a kernel that is written as a struct for each item of each group, and waits.</summary>
    /// <inheritdoc cref="Launch(int, int, Action{Group})" path="/exception|/remarks"/>
    public void Launch<TKernel>((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, TKernel kernel)
        where TKernel : struct, IGroupKernel3D =>
        Run(Extent.OfGroups(this, groups, groupSize, rank: 3), GroupBody3D<TKernel>.Rent(kernel));

    private void Run(in Extent extent, StructBody body)
    {
        Run(extent, body.Delegate);
        body.Return();
    }
}
