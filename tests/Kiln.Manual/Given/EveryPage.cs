global using static Kiln.Manual.Given.EveryPage;

namespace Kiln.Manual.Given;

public static class EveryPage
{
    public static readonly Device device = Device.Default;

    public static float[] Ramp(int length) => [.. Enumerable.Range(0, length).Select(i => (float)i)];
}
