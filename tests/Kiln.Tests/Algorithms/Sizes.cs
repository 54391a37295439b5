namespace Kiln.Tests.Algorithms;

internal static class Sizes
{
    /// <summary>The small sizes, and the large ones too unless an interpreter would have to run them.</summary>
    public static T[] Of<T>(Device device, T[] small, params T[] large) =>
        device.Id == Device.Debug.Id || device.Name.Contains("simulat", StringComparison.OrdinalIgnoreCase)
            ? small
            : [.. small, .. large];
}
