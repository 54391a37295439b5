using System.Diagnostics.CodeAnalysis;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln;

public sealed partial class DeviceStream
{
    /// <summary>Queues what <see cref="Device.Launch(int, int, Action{Group})"/> runs.</summary>
    /// <inheritdoc cref="For(int, Action{int})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch(int groups, int groupSize, Action<Group> body) =>
        Queue(Extent.OfGroups(Device, (groups, 1, 1), (groupSize, 1, 1), rank: 1), body);

    /// <inheritdoc cref="Launch(int, int, Action{Group})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y) groups, (int X, int Y) groupSize, Action<Group2D> body) =>
        Queue(Extent.OfGroups(Device, (groups.X, groups.Y, 1), (groupSize.X, groupSize.Y, 1), rank: 2), body);

    /// <inheritdoc cref="Launch(int, int, Action{Group})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, Action<Group3D> body) =>
        Queue(Extent.OfGroups(Device, groups, groupSize, rank: 3), body);
}
