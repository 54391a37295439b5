using Kiln.Bench.Workloads;

namespace Kiln.Bench.Blocks;

/// <summary>Uniform floats in 256 bins of equal width, with the counts left on the device.</summary>
internal sealed class FloatHistogram : Row
{
    private const int Bins = 256;

    public override void Run(Heat heat)
    {
        float[] x = new Random(1).Many(heat.Size, random => random.Next(1 << 20) / (float)(1 << 20));
        int[] expected = Count(), found = [];
        DeviceArray<float> samples = heat.Own(heat.Device.Upload(x));
        DeviceArray<int> counts = heat.Own(heat.Device.Allocate<int>(Bins));
        heat.Kiln(() => new(() => samples.Histogram(counts, sample => (int)(sample * Bins)),
            () => counts.ToArray().SequenceEqual(expected)));
        heat.CpuPeer("plain loop", () => new(() => found = Count(), () => found.Sum() == x.Length));
        heat.CudaPeer("CUB", "algorithms", library =>
        {
            var bins = heat.CudaCopy(new int[Bins]);
            return new(library.Bind("histogram", heat.CudaCopy(x).Address, x.Length, bins.Address, Bins),
                () => bins.ToArray().SequenceEqual(expected));
        });

        int[] Count()
        {
            var bins = new int[Bins];
            foreach (float sample in x)
                bins[(int)(sample * Bins)]++;
            return bins;
        }
    }
}

internal sealed class UniformFloats : Row
{
    public override void Run(Heat heat)
    {
        DeviceArray<float> array = heat.Own(heat.Device.Allocate<float>(heat.Size));
        var host = new float[heat.Size];
        heat.Kiln(() => new(() => array.FillUniform(seed: 1), () => IsUniform(array.ToArray())));
        heat.CpuPeer("Random.NextSingle", () => new(() =>
        {
            Random random = new();
            for (int i = 0; i < host.Length; i++)
                host[i] = random.NextSingle();
        }, () => IsUniform(host)));

        static bool IsUniform(float[] x) => Math.Abs(x.Average() - 0.5) < 0.1;
    }
}

internal sealed class NormalFloats : Row
{
    public override void Run(Heat heat)
    {
        DeviceArray<float> array = heat.Own(heat.Device.Allocate<float>(heat.Size));
        var host = new float[heat.Size];
        heat.Kiln(() => new(() => array.FillNormal(seed: 1), () => HasUnitVariance(array.ToArray())));
        heat.CpuPeer("Random and MathF", () => new(() =>
        {
            Random random = new();
            for (int i = 0; i + 1 < host.Length; i += 2)
            {
                float radius = MathF.Sqrt(-2 * MathF.Log(1 - random.NextSingle()));
                (float sin, float cos) = MathF.SinCos(MathF.Tau * random.NextSingle());
                (host[i], host[i + 1]) = (radius * cos, radius * sin);
            }
        }, () => HasUnitVariance(host)));

        static bool HasUnitVariance(float[] x) => Math.Abs(x.Average(value => value * value) - 1) < 0.3;
    }
}

/// <summary>Adds one field of a struct of eight floats to another.</summary>
internal sealed class SoaFieldUpdate : Row
{
    public override void Run(Heat heat)
    {
        Body[] bodies = [.. Enumerable.Repeat(default(Body) with { Vx = 1 }, heat.Size)];
        Device device = heat.Device;
        heat.Kiln(() =>
        {
            DeviceSoaArray<Body> p = heat.Own(device.UploadSoa(bodies));
            Action<int> step = i => p[i] = p[i] with { X = p[i].X + p[i].Vx };
            return new(() => device.For(p.Length, step), () => HaveMoved(p.Slice(p.Length - 100).ToArray()));
        });
        heat.Peer("DeviceArray", () =>
        {
            DeviceArray<Body> p = heat.Own(device.Upload(bodies));
            Action<int> step = i => p[i].X += p[i].Vx;
            return new(() => device.For(p.Length, step), () => HaveMoved(p.Slice(p.Length - 100).ToArray()));
        });

        static bool HaveMoved(Body[] found) => found[0].X >= 1 && found.All(body => body == found[0]);
    }

    private record struct Body(float X, float Y, float Z, float Vx, float Vy, float Vz, float Mass, float Charge);
}
