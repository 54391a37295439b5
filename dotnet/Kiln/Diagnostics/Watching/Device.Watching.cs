using System.Diagnostics.CodeAnalysis;
using Kiln.Precompiled;

namespace Kiln;

public sealed partial class Device
{
    /// <summary>Runs a launch that can be cancelled, or that tells how far it is, and waits.</summary>
    /// <remarks>See <see cref="KernelOptions.CancellationToken"/> and <see cref="KernelOptions.Progress"/>.</remarks>
    /// <exception cref="OperationCanceledException">The token was cancelled before all items had run.</exception>
    /// <inheritdoc cref="For(int, Action{int})" path="/exception"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int count, Action<int> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Watched(cancellationToken, progress).For(count, body);

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(long count, Action<long> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Watched(cancellationToken, progress).For(count, body);

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, Action<int, int> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Watched(cancellationToken, progress).For(width, height, body);

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void For(int width, int height, int depth, Action<int, int, int> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Watched(cancellationToken, progress).For(width, height, depth, body);

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch(int groups, int groupSize, Action<Group> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Watched(cancellationToken, progress).Launch(groups, groupSize, body);

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y) groups, (int X, int Y) groupSize, Action<Group2D> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Watched(cancellationToken, progress).Launch(groups, groupSize, body);

    /// <inheritdoc cref="For(int, Action{int}, CancellationToken, IProgress{double})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public void Launch((int X, int Y, int Z) groups, (int X, int Y, int Z) groupSize, Action<Group3D> body,
        CancellationToken cancellationToken = default, IProgress<double>? progress = null) =>
        Watched(cancellationToken, progress).Launch(groups, groupSize, body);

    /// <summary>What is not given stays as the options have it.</summary>
    internal Device Watched(CancellationToken token, IProgress<double>? progress) =>
        !token.CanBeCanceled && progress == null ? this : With(Options with
        {
            CancellationToken = token.CanBeCanceled ? token : Options.CancellationToken,
            Progress = progress ?? Options.Progress,
        });
}
