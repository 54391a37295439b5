using Kiln.Bench.Contenders;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Reports;

/// <summary>Bandwidth between host and GPU, beside the driver's own copies of the same memory.</summary>
internal static class TransferRates
{
    public static void Print(Device device, CudaGpu gpu, Timing timing)
    {
        int count = timing.Once ? 1 << 10 : 64 << 20;
        gpu.MakeCurrent();
        float[] pageable = new Random(1).Floats(count, 0, 1);
        using HostArray<float> locked = device.AllocateHost<float>(count);
        using DeviceArray<float> resident = device.Allocate<float>(count);
        using var raw = new CudaGpu.Memory<float>(gpu, count);

        Markdown.Header("Transfer", "Kiln GB/s", "Driver GB/s");
        Markdown.Row("Pageable, up", Rate(() => resident.CopyFrom(pageable)), Rate(() => raw.CopyFrom(pageable)));
        Markdown.Row("Page-locked, down",
            Rate(() => resident.CopyTo(locked)), Rate(() => raw.CopyTo(locked.Span)));
        Markdown.Row("Page-locked, up",
            Rate(() => resident.CopyFrom(locked)), Rate(() => raw.CopyFrom(locked.Span)));
        var copy = new float[count];
        Markdown.Row("Pageable, down", Rate(() => resident.CopyTo(copy)), Rate(() => raw.CopyTo(copy)));
        resident.CopyTo(copy);
        Require(copy.AsSpan().SequenceEqual(pageable));

        // Counts the bytes that have to cross: one array each way.
        Markdown.Row("Launch on arrays", Rate(() => device.For(count, i => copy[i] = 2 * pageable[i]), arrays: 2), "");
        Require(copy.SequenceEqual(pageable.Select(value => 2 * value)));

        string Rate(Action transfer, int arrays = 1) =>
            Markdown.Number(1e-9 * arrays * count * sizeof(float) / timing.LeastSeconds(transfer, Timing.OnHost));
    }

    private static void Require(bool intact)
    {
        if (!intact)
            throw new InvalidDataException("Data changed on its way through the GPU.");
    }
}
