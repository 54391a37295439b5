using System.Diagnostics.CodeAnalysis;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln;

public sealed partial class Device
{
    /// <summary>Runs <paramref name="body"/> for each item of each group, and waits.</summary>
    /// <remarks>
    /// The items of one group can share memory and wait for each other. Groups run in any order. An exception that
    /// leaves the body ends its group and is thrown here, with the item's global index in <c>Data["Kiln.Index"]</c>.
    /// </remarks>
    /// <param name="groups">The number of groups.</param>
    /// <param name="groupSize">The items in each group. The body is compiled once for each size.</param>
    /// <param name="body">What each item does.</param>
    /// <exception cref="ArgumentOutOfRangeException">
    /// A count is negative, or a group would be empty or above <see cref="DeviceCapabilities.MaxGroupSize"/>.
    /// </exception>
    /// <exception cref="ArgumentNullException"><paramref name="body"/> is null.</exception>
    /// <exception cref="KernelCompileException">
    /// The body cannot run here, or needs more than <see cref="DeviceCapabilities.MaxSharedBytes"/>. Nothing has run.
    /// </exception>
    /// <exception cref="DeviceException">The driver failed or the device's memory is full.</exception>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch(int groups, int groupSize, Action<Group> body) =>
        Run(Extent.OfGroups(this, (groups, 1, 1), (groupSize, 1, 1), rank: 1), body);

    /// <inheritdoc cref="Launch(int, int, Action{Group})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y) groups, (int X, int Y) groupSize, Action<Group2D> body) =>
        Run(Extent.OfGroups(this, (groups.X, groups.Y, 1), (groupSize.X, groupSize.Y, 1), rank: 2), body);

    /// <inheritdoc cref="Launch(int, int, Action{Group})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, Action<Group3D> body) =>
        Run(Extent.OfGroups(this, groups, groupSize, rank: 3), body);
}
