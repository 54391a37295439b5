namespace Kiln;

/// <summary>
/// With <see cref="KernelOptions.Verify"/>: a launch's result depends on the order of its items, or is not the CLR's.
/// </summary>
/// <remarks>The launch has run, and its variables hold what the device gave.</remarks>
public sealed class KernelVerifyException : Exception
{
    private readonly Action<long, long, long> replay;

    internal KernelVerifyException(string message, Exception? inner, Action<long, long, long> replay)
        : base(message, inner) => this.replay = replay;

    /// <summary>Whether two orders of the items differ on the CLR itself, so that the body has a race.</summary>
    public bool DependsOnOrder { get; internal init; }

    /// <summary>The first variable that differs, such as <c>world.Particles</c>; null if only one run threw.</summary>
    public string? Variable { get; internal init; }

    /// <summary>The element, counted in the order of memory, or null if the variable is no array.</summary>
    public long? Index { get; internal init; }

    /// <summary>The field within that, such as <c>Position.X</c>, or an empty string.</summary>
    public string Field { get; internal init; } = "";

    /// <summary>The value on the CLR, with the items in rising order.</summary>
    public object? Expected { get; internal init; }

    /// <summary>The value on the device, or in the other order.</summary>
    public object? Actual { get; internal init; }

    internal (long X, long Y, long Z) Suspect { get; init; }

    /// <summary>
    /// Runs the item that wrote the value or threw, alone and on the CLR, so that breakpoints in the body work. It sees
    /// a copy of the variables as they were before the launch, and changes nothing.
    /// </summary>
    /// <remarks>
    /// In a launch with groups, the item's whole group runs. <c>Data["Kiln.Index"]</c> names the item.
    /// </remarks>
    public void Replay() => replay(Suspect.X, Suspect.Y, Suspect.Z);

    /// <summary>Does what <see cref="Replay()"/> does for any item of the launch.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The launch has no such item.</exception>
    public void Replay(long x, long y = 0, long z = 0) => replay(x, y, z);
}
