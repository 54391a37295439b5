// What the examples of a page use without declaring it, under the names that they give it.
namespace Kiln.Manual.Given;

public static class ReadmePage
{
    public static readonly float[] input = Ramp(100);
}

public static class GettingStartedPage
{
    public static readonly float[] heights = new float[100], angles = Ramp(100);
}

public static class FromIlgpuPage
{
    public static readonly float[] values = Ramp(100);
}

public static class FromComputesharpOrCudaPage
{
    public static readonly float time = 1;
    public static readonly float[] data = Ramp(512);
}
