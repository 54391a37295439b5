namespace Kiln.Bench.Blocks;

/// <summary>
/// One building block beside its peers. Each class derived from this is a row, named after the class.
/// </summary>
internal abstract class Row
{
    public static Row[] All { get; } =
    [
        .. typeof(Row).Assembly.GetTypes().Where(type => type.IsSubclassOf(typeof(Row)) && !type.IsAbstract)
            .Select(type => (Row)Activator.CreateInstance(type)!).OrderBy(row => row.Name, StringComparer.Ordinal),
    ];

    public string Name => GetType().Name;

    /// <summary>The size for <c>--check</c>, which the simulator must manage in a moment.</summary>
    public virtual int CheckSize => 5_003;

    /// <summary>The sizes to time, on a GPU or on the CPU. None leaves the row out there.</summary>
    public virtual int[] Sizes(bool onGpu) => [10_000_000, 1_000];

    /// <summary>Makes the inputs, and enters Kiln and then its peers.</summary>
    public abstract void Run(Heat heat);
}

/// <summary>One contender's way to do a row's work.</summary>
/// <param name="Work">What is timed, by the host's clock. The heat waits for a GPU peer after each call.</param>
/// <param name="IsRight">Whether the last call gave the right result.</param>
/// <param name="Reset">Runs before each call and is not timed, for work in place such as a sort.</param>
internal sealed record Entry(Action Work, Func<bool> IsRight, Action? Reset = null);

/// <summary>A peer that this machine lacks. It is reported, and fails nothing.</summary>
internal sealed class SkippedException(string reason) : Exception(reason);
