// What the examples of a page use without declaring it, under the names that they give it.
using System.Numerics;
using System.Runtime.InteropServices;

namespace Kiln.Manual.Given;

[NotRun("cublas")]
public static class MemoryPage
{
    public record struct Particle(float X, float Vx, float Mass);

    public static readonly float[] samples = Ramp(100), a = Ramp(100), b = Ramp(100), c = new float[100];
    public static readonly Particle[] particles = new Particle[100];
    public static readonly DeviceArray<float> x = device.Upload(samples), y = device.Upload(samples);
    public static readonly DeviceStream stream = device.CreateStream();
    public static readonly nint cublas = 1;
    public static readonly float alpha = 2;

    [DllImport("cublas")]
    public static extern int cublasSetStream_v2(nint handle, nint stream);

    [DllImport("cublas")]
    public static extern int cublasSaxpy_v2(nint handle, int n, in float alpha, nint x, int xStep, nint y, int yStep);
}

public static class ObjectsPage
{
    public sealed record Sphere(Vector3 Centre, float Radius);

    public sealed class Scene
    {
        public List<Sphere> Shapes { get; } = [new(Vector3.One, 2)];

        public float Trace(Vector3 camera, int x, int y) =>
            Shapes.Count(shape => Vector3.Distance(shape.Centre, camera + new Vector3(x, y, 0)) < shape.Radius);
    }

    public static readonly int frames = 2, width = 8, height = 4;
    public static readonly Scene scene = new();
    public static readonly Vector3[] cameras = new Vector3[frames];
    public static readonly float[] pixels = new float[width * height];
    public static readonly Vector3 centre = Vector3.Zero;
    public static readonly float radius = 1;
}

public static class QueriesPage
{
    public sealed record Order(double Price);

    public static readonly DeviceArray<float> x = device.Upload(Ramp(4)), y = device.Upload(Ramp(4));
    public static readonly DeviceArray<float> weights = device.Upload(Ramp(4)), dot = device.Allocate<float>(1);
    public static readonly DeviceStream stream = device.CreateStream();
    public static readonly DeviceArray<int> counts = device.Upload([1, 2, 3]), offsets = device.Allocate<int>(3);
    public static readonly DeviceArray<int> columns = device.Upload([0, 1, 2, 3]);
    public static readonly DeviceArray<int> rowStarts = device.Upload([0, 1, 2, 3, 4]);
    public static readonly DeviceArray2D<float> scores = device.Upload<float>(Ramp(12), 4, 3);
    public static readonly Vector3[] points = [Vector3.Zero, Vector3.One];
    public static readonly Vector3 target = Vector3.UnitX;
    public static readonly Order[] orders = [new(1), new(5)];
    public static readonly double[] values = [1, 2, 3];
    public static readonly double limit = 2;
}

public static class GroupsPage
{
    public static readonly int n = 40;
    public static readonly float[] a = Ramp(n * n), b = Ramp(n * n), c = new float[n * n];
}

public static class AlgorithmsPage
{
    public record struct Order(int Customer, long Time);

    public static readonly Order[] orders = [new(2, 1), new(1, 7), new(1, 3)];
    public static readonly float[] paths = Ramp(100);
    public static readonly long seed = 1;
    public static readonly float volatility = 0.01f;
}

public static class GpuTuningPage
{
    public static readonly int n = 32, m = 32, depth = 16;
    public static readonly DeviceArray2D<Half> a = device.Allocate<Half>(depth, m), b = device.Allocate<Half>(n, depth);
    public static readonly DeviceArray2D<float> c = device.Allocate<float>(n, m);
    public static readonly uint bits = 1;

    public static uint ReverseByHand(uint bits) =>
        Enumerable.Range(0, 32).Aggregate(0u, (reversed, bit) => (reversed << 1) | ((bits >> bit) & 1));
}

public static class DebuggingPage
{
    public sealed class ProgressBar
    {
        public double Value { get; set; }
    }

    public static readonly int width = 8, height = 4;
    public static readonly float[] o = new float[width * height], table = Ramp(8);
    public static readonly int[] index = new int[8];
    public static readonly float k = 2;
    public static readonly ProgressBar bar = new();
    public static readonly CancellationToken cancellationToken = new CancellationTokenSource().Token;

    public static void Trace(int x, int y) => o[y * width + x] = x;
}

public static class DeploymentPage
{
    public static readonly float[] x = Ramp(100), y = Ramp(100);
}
