using Kiln.Bench.Contenders;
using Kiln.Bench.Reports;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Shaders;

/// <summary>The portable workloads on a Vulkan or OpenCL device; on OpenCL, beside ILGPU on the same driver.</summary>
internal static class ShaderTimes
{
    /// <summary>Whether every result was right.</summary>
    public static bool Print(Device device, Family workloads, bool withIlgpu, bool withLatency, Timing timing)
    {
        string sort = device.Capabilities.IsHardwareGpu ? "" : ", a software driver";
        Console.WriteLine($"{device.Id}: {device.Name}{sort}");
        using DeviceStream stream = device.CreateStream();
        List<Contender> contenders = [new ResidentKilnContender(device, stream, gpu: null)];
        if (withIlgpu && device.Id.StartsWith("opencl", StringComparison.Ordinal))
        {
            if (IlgpuContender.OnOpenCl(device.Name) is { } ilgpu)
                contenders.Add(ilgpu);
            else
                Console.WriteLine("Skipped ILGPU: it does not support this driver.");
        }

        var race = new Race(contenders, timing.Once ? Size.Small : Size.Full, timing);
        TimeTable.Print([workloads], race);
        if (withLatency)
            LaunchLatency.Print(device, contenders, timing);
        Console.WriteLine();
        return race.Failures.Count == 0;
    }
}
