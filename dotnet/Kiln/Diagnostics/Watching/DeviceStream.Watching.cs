using System.Diagnostics.CodeAnalysis;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln;

public sealed partial class DeviceStream
{
    /// <summary>Queues a launch that can be cancelled, or that tells how far it is.</summary>
    /// <remarks>
    /// The <see cref="OperationCanceledException"/> of a cancelled launch is thrown by the next wait for the stream.
    /// See <see cref="KernelOptions.CancellationToken"/> and <see cref="KernelOptions.Progress"/>.
    /// </remarks>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int count, Action<int> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Queue(Extent.Of(count), body, Device.Watched(cancellationToken, progress));

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(long count, Action<long> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Queue(Extent.Of(count), body, Device.Watched(cancellationToken, progress));

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, Action<int, int> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Queue(Extent.Of(width, height), body, Device.Watched(cancellationToken, progress));

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, int depth, Action<int, int, int> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Queue(Extent.Of(width, height, depth), body, Device.Watched(cancellationToken, progress));

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch(int groups, int groupSize, Action<Group> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Queue(Extent.OfGroups(Device, (groups, 1, 1), (groupSize, 1, 1), rank: 1), body,
            Device.Watched(cancellationToken, progress));

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y) groups, (int X, int Y) groupSize, Action<Group2D> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Queue(Extent.OfGroups(Device, (groups.X, groups.Y, 1), (groupSize.X, groupSize.Y, 1), rank: 2), body,
            Device.Watched(cancellationToken, progress));

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, Action<Group3D> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Queue(Extent.OfGroups(Device, groups, groupSize, rank: 3), body,
            Device.Watched(cancellationToken, progress));
}
