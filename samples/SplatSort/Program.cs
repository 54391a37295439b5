// Sorts Gaussian splats from back to front for each frame of a circling camera, as a renderer must before it blends.
using System.Numerics;
using Kiln;

var arguments = new Arguments(args, "SplatSort [SPLATS]");
int count = arguments.Number("SPLATS", 1_000_000, max: 50_000_000);
arguments.End();

var random = new Random(1);
Splat[] scene = [.. Enumerable.Range(0, count).Select(_ => Splat.Create(random))];

Matrix4x4 view = default;
int frame = 0;
void MoveCamera()
{
    (float sin, float cos) = MathF.SinCos(0.02f * frame++);
    view = Matrix4x4.CreateLookAt(new Vector3(30 * cos, 5, 30 * sin), Vector3.Zero, Vector3.UnitY);
}

var expectedDepths = new float[count];
var expectedOrder = new int[count];
void SortWithDotnet()
{
    Parallel.For(0, count, i => (expectedDepths[i], expectedOrder[i]) = (scene[i].Depth(view), i));
    Array.Sort(expectedDepths, expectedOrder);
}

// The splats go to the device once, and the order stays there for the renderer.
Device device = Device.Default;
using DeviceArray<Splat> splats = device.Upload(scene);
using DeviceArray<float> depths = device.Allocate<float>(count);
using DeviceArray<int> order = device.Allocate<int>(count);
void SortWithKiln()
{
    device.For(count, i => (depths[i], order[i]) = (splats[i].Depth(view), i));
    depths.Sort(order);
}

Report.Compare($"Sorting {count:N0} splats for one frame on {device.Name}",
    dotnet: () => { MoveCamera(); SortWithDotnet(); },
    kiln: () => { MoveCamera(); SortWithKiln(); });

// Array.Sort leaves splats of equal depth in any order. Kiln's sort is stable, as OrderBy is, so they do not flicker.
IEnumerable<int> stable = Enumerable.Range(0, count).OrderBy(i => scene[i].Depth(view));
return Report.Check(order.ToArray().SequenceEqual(stable), "the last frame's order is that of a stable sort");

internal readonly record struct Splat(Vector3 Position, Vector3 Scale, Quaternion Rotation, uint Colour)
{
    /// <summary>The camera looks down its negative z axis, so the farthest splat has the least depth.</summary>
    public float Depth(Matrix4x4 view) => Vector3.Transform(Position, view).Z;

    public static Splat Create(Random random)
    {
        Vector3 Next() => new(random.NextSingle(), random.NextSingle(), random.NextSingle());
        return new Splat(20 * Next() - new Vector3(10), 0.1f * Next(), Quaternion.Identity, (uint)random.Next());
    }
}
