namespace Kiln.Queries;

/// <summary>Makes the launches of one result report their progress as one.</summary>
internal static class Passes
{
    /// <summary>For a pass over a few totals, which takes no time to speak of.</summary>
    public static Device WithoutProgress(this Device device) =>
        device.Options.Progress == null ? device : device.With(device.Options with { Progress = null });

    /// <summary>For the first (0) or the second (1) of two passes over the elements.</summary>
    public static Device ForHalf(this Device device, int half) => device.Options.Progress is { } whole
        ? device.With(device.Options with { Progress = new HalfProgress(whole, half) })
        : device;

    private sealed class HalfProgress(IProgress<double> whole, int half) : IProgress<double>
    {
        public void Report(double value) => whole.Report((half + value) / 2);
    }
}
