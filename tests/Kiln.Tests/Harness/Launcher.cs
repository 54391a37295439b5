namespace Kiln.Tests.Harness;

/// <summary>Where a test program runs its loops: on a device, or as plain loops on the CLR.</summary>
public abstract class Launcher
{
    /// <summary>Where launches with groups run.</summary>
    public abstract Device Device { get; }

    public abstract void For(int count, Action<int> body);

    public abstract void For(long count, Action<long> body);

    public abstract void For(int width, int height, Action<int, int> body);

    public abstract void For(int width, int height, int depth, Action<int, int, int> body);
}

internal sealed class DeviceLauncher(Device device) : Launcher
{
    public override Device Device => device;

    public override void For(int count, Action<int> body) => device.For(count, body);

    public override void For(long count, Action<long> body) => device.For(count, body);

    public override void For(int width, int height, Action<int, int> body) => device.For(width, height, body);

    public override void For(int width, int height, int depth, Action<int, int, int> body) =>
        device.For(width, height, depth, body);
}

/// <summary>The reference. It runs every item, since a device may report any one of those that throw.</summary>
internal sealed class ClrLauncher : Launcher
{
    /// <summary>What each failing item threw, by its index in the form that a launch reports.</summary>
    public Dictionary<object, Exception> Faults { get; } = [];

    public override Device Device => Device.Debug;

    public override void For(int count, Action<int> body) => Run(Range(count), body);

    public override void For(long count, Action<long> body) =>
        Run(Range(checked((int)count)).Select(i => (long)i), body);

    public override void For(int width, int height, Action<int, int> body) =>
        Run(from y in Range(height) from x in Range(width) select (x, y), at => body(at.x, at.y));

    public override void For(int width, int height, int depth, Action<int, int, int> body) =>
        Run(from z in Range(depth) from y in Range(height) from x in Range(width) select (x, y, z),
            at => body(at.x, at.y, at.z));

    private static IEnumerable<int> Range(int count) => Enumerable.Range(0, count);

    private void Run<TIndex>(IEnumerable<TIndex> indices, Action<TIndex> body) where TIndex : notnull
    {
        foreach (TIndex index in indices)
        {
            try
            {
                body(index);
            }
            catch (Exception thrown)
            {
                Faults[index] = thrown;
            }
        }
    }
}
