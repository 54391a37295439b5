using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Kiln.Diagnostics;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln;

public sealed unsafe partial class Device
{
    /// <summary>
    /// A stand-in for hardware that this machine need not have. It inspects and refuses bodies as that would, and runs
    /// nothing.
    /// </summary>
    /// <param name="name">
    /// <c>cuda</c>, <c>cuda:sm_75</c>, <c>vulkan</c>, <c>opencl</c>, <c>cpu</c>, or a processor such as
    /// <c>cpu:x86-64-v3</c>.
    /// </param>
    /// <exception cref="ArgumentException">No target has that name.</exception>
    /// <exception cref="PlatformNotSupportedException">The package has no library for this platform.</exception>
    public static Device ForTarget(string name)
    {
        ArgumentNullException.ThrowIfNull(name);
        _ = Cpu; // Reports a missing library.
        nint target;
        Native.Check(Native.OpenTarget(name.Trim().ToLowerInvariant(), &target));
        return Canonical(target);
    }

    /// <summary>
    /// Compiles <paramref name="body"/> with what it captures now, and tells what came of it. No item runs.
    /// </summary>
    /// <exception cref="ArgumentNullException"><paramref name="body"/> is null.</exception>
    /// <exception cref="KernelCompileException">The body cannot run on this device.</exception>
    /// <exception cref="NotSupportedException">This is <see cref="Debug"/>, which compiles nothing.</exception>
    [OverloadResolutionPriority(1)]
    [RequiresDynamicCode(Inspector.NeedsIL), RequiresUnreferencedCode(Inspector.NeedsIL)]
    public KernelInspection Inspect(Action<int> body) => Inspector.Inspect(this, Extent.Of(1), body);

    /// <inheritdoc cref="Inspect(Action{int})"/>
    [RequiresDynamicCode(Inspector.NeedsIL), RequiresUnreferencedCode(Inspector.NeedsIL)]
    public KernelInspection Inspect(Action<long> body) => Inspector.Inspect(this, Extent.Of(1L), body);

    /// <inheritdoc cref="Inspect(Action{int})"/>
    [RequiresDynamicCode(Inspector.NeedsIL), RequiresUnreferencedCode(Inspector.NeedsIL)]
    public KernelInspection Inspect(Action<int, int> body) => Inspector.Inspect(this, Extent.Of(1, 1), body);

    /// <inheritdoc cref="Inspect(Action{int})"/>
    [RequiresDynamicCode(Inspector.NeedsIL), RequiresUnreferencedCode(Inspector.NeedsIL)]
    public KernelInspection Inspect(Action<int, int, int> body) => Inspector.Inspect(this, Extent.Of(1, 1, 1), body);

    /// <inheritdoc cref="Inspect(Action{int})"/>
    [RequiresDynamicCode(Inspector.NeedsIL), RequiresUnreferencedCode(Inspector.NeedsIL)]
    public KernelInspection Inspect(int groupSize, Action<Group> body) =>
        Inspector.Inspect(this, Extent.OfGroups(this, (1, 1, 1), (groupSize, 1, 1), rank: 1), body);

    /// <inheritdoc cref="Inspect(Action{int})"/>
    [RequiresDynamicCode(Inspector.NeedsIL), RequiresUnreferencedCode(Inspector.NeedsIL)]
    public KernelInspection Inspect((int X, int Y) groupSize, Action<Group2D> body) =>
        Inspector.Inspect(this, Extent.OfGroups(this, (1, 1, 1), (groupSize.X, groupSize.Y, 1), rank: 2), body);

    /// <inheritdoc cref="Inspect(Action{int})"/>
    [RequiresDynamicCode(Inspector.NeedsIL), RequiresUnreferencedCode(Inspector.NeedsIL)]
    public KernelInspection Inspect((int X, int Y, int Z) groupSize, Action<Group3D> body) =>
        Inspector.Inspect(this, Extent.OfGroups(this, (1, 1, 1), groupSize, rank: 3), body);
}
