namespace Kiln;

/// <summary>How exact floating-point results are.</summary>
public enum MathMode
{
    /// <summary>
    /// Arithmetic and square roots give .NET's bits. Other functions are within 1 ULP on the CPU and 3 on GPUs.
    /// </summary>
    Precise,

    /// <summary>Operations may be fused and reordered, and functions may be the hardware's approximations.</summary>
    Fast,
}

/// <summary>How a <see cref="Device"/> compiles loop bodies. See <see cref="Device.With"/>.</summary>
public sealed record KernelOptions
{
    private const int MostStackBytes = 256 * 1024, MostLanes = 64;
    private const long MostHeapBytes = 2L << 30;

    private static readonly bool VerifiesByDefault =
        Environment.GetEnvironmentVariable("KILN_VERIFY") is not (null or "" or "0");

    /// <summary>
    /// Whether each launch also runs on the CLR, on a copy and in several orders, and throws a
    /// <see cref="KernelVerifyException"/> if the results differ. This is slow. The default is false, unless the
    /// environment variable <c>KILN_VERIFY</c> is 1.
    /// </summary>
    public bool Verify { get; init; } = VerifiesByDefault;

    /// <summary>How exact floating-point results are. The default is <see cref="MathMode.Precise"/>.</summary>
    public MathMode Math
    {
        get;
        init => field = value is MathMode.Precise or MathMode.Fast ? value
            : throw new ArgumentOutOfRangeException(nameof(Math), value, "This is no MathMode.");
    }

    /// <summary>
    /// Whether indices into arrays and spans are checked, as they are by default. Without checks, a bad index
    /// corrupts memory.
    /// </summary>
    public bool BoundsChecks { get; init; } = true;

    /// <summary>
    /// The bytes that one <c>stackalloc</c> may take, up to 256 KiB; 32 KiB by default. A larger one fails the
    /// launch with an <see cref="InsufficientExecutionStackException"/>.
    /// </summary>
    public int StackLimit
    {
        get;
        init => field = value is >= 0 and <= MostStackBytes ? value
            : throw new ArgumentOutOfRangeException(
                nameof(StackLimit), value, $"The limit is 0 to {MostStackBytes} bytes.");
    } = 32 * 1024;

    /// <summary>
    /// The bytes that the objects which one launch makes may take at once, up to 2 GiB; 1 GiB by default, or what the
    /// device has. More fail the launch with an <see cref="InsufficientMemoryException"/>. Changing this compiles
    /// nothing again.
    /// </summary>
    public long HeapLimit
    {
        get;
        init => field = value is >= 0 and <= MostHeapBytes ? value
            : throw new ArgumentOutOfRangeException(
                nameof(HeapLimit), value, $"The limit is 0 to {MostHeapBytes} bytes.");
    } = 1L << 30;

    /// <summary>
    /// The items that a CPU thread runs at once: a power of two up to 64. The default, 0, lets the compiler choose.
    /// Results do not depend on it.
    /// </summary>
    public int VectorWidth
    {
        get;
        init => field = value == 0 || (value <= MostLanes && int.IsPow2(value)) ? value
            : throw new ArgumentOutOfRangeException(
                nameof(VectorWidth), value, $"The width is 0, or a power of two up to {MostLanes}.");
    }

    /// <summary>
    /// Stops launches, which then throw an <see cref="OperationCanceledException"/>. Items that have started run to
    /// their end, and the others do not run.
    /// </summary>
    public CancellationToken CancellationToken { get; init; }

    /// <summary>
    /// Gets the share of each launch's items that have run: rising, at most about 50 times a second, and 1 at the end.
    /// It is called on the launching thread, or for a stream on one of Kiln's, which waits for it.
    /// </summary>
    public IProgress<double>? Progress { get; init; }

    internal bool IsWatched => CancellationToken.CanBeCanceled || Progress != null;

    /// <summary>Whether the two give the same code.</summary>
    internal bool CompilesLike(KernelOptions other) =>
        Math == other.Math && BoundsChecks == other.BoundsChecks && StackLimit == other.StackLimit &&
            VectorWidth == other.VectorWidth;
}
