namespace Kiln.Bench.Blocks;

/// <summary>The bandwidth against which the other rows can be read: each element is read once and written once.</summary>
internal sealed class FloatCopy : Row
{
    public override void Run(Heat heat)
    {
        float[] x = [.. Enumerable.Range(0, heat.Size).Select(i => (float)i)], y = new float[heat.Size];
        DeviceArray<float> source = heat.Own(heat.Device.Upload(x)), copy = heat.Own(heat.Device.Allocate<float>(x.Length));
        Action<int> body = i => copy[i] = source[i];
        heat.Kiln(() => new(() => heat.Device.For(x.Length, body), () => copy.ToArray().SequenceEqual(x)));
        heat.CpuPeer("Array.Copy", () => new(() => x.CopyTo(y, 0), () => y.SequenceEqual(x)));
    }
}
