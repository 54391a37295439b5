namespace Kiln.Tests.Cuda;

/// <summary>
/// What depends on the driver and the cards of a machine. The simulator plays the machines that differ.
/// </summary>
public class CudaTests
{
    private static Device? Cuda => EachDeviceAttribute.Devices.FirstOrDefault(device => device.Id.StartsWith("cuda"));

    private static string InSimulator(Func<string, string> method, string setting, string value)
    {
        Assert.SkipUnless(Cuda is { Capabilities.IsHardwareGpu: false }, "Needs the simulator.");
        return ChildProcess.Run(method, "", ($"KILN_SIMULATOR_{setting}", value));
    }

    private static string ExplainAbsence(string unused)
    {
        // The machine may have drivers for Vulkan or OpenCL.
        Assert.Equal([Device.Cpu, Device.Debug], Device.All.Where(device => !device.IsShaderDevice()));
        Assert.True(Device.Gpu?.IsShaderDevice() ?? true);
        return Assert.Throws<DeviceException>(() => Device.Get("cuda")).Message;
    }

    [Fact]
    public void WithoutADriverThereIsNoDevice()
    {
        using var folder = new TemporaryFolder();
        File.WriteAllText(Path.Combine(folder.Path, "libcuda.so.1"), "");
        string message = ChildProcess.Run(ExplainAbsence, "", ("LD_LIBRARY_PATH", folder.Path));
        Assert.Contains("NVIDIA's driver could not be loaded", message);
    }

    [Fact]
    public void ADriverWithoutAGpuSaysSo() =>
        Assert.Contains("CUDA_ERROR_NO_DEVICE", InSimulator(ExplainAbsence, "DEVICES", "0"));

    [Fact]
    public void AnOldGpuIsNamedAndNotListed() =>
        Assert.Contains("compute capability 6.1", InSimulator(ExplainAbsence, "ARCH", "61"));

    private static string RunOnEachGpu(string unused)
    {
        Device[] gpus = [.. Device.All.Except([Device.Cpu, Device.Debug])];
        Assert.Null(Device.Gpu);
        var shares = new float[gpus.Length * N];
        Parallel.For(0, gpus.Length, gpu =>
            gpus[gpu].For(N, i => shares[gpu * N + i] = MathF.Max(MathF.Cbrt(8), gpu * N + i)));
        Assert.Equal(Enumerable.Range(0, shares.Length).Select(i => MathF.Max(2, i)), shares);
        return string.Join(' ', gpus.Select(gpu => gpu.Id));
    }

    [Fact]
    public void SeveralGpusShareAnArray() =>
        Assert.Equal("cuda:0 cuda:1 cuda:2", InSimulator(RunOnEachGpu, "DEVICES", "3"));

    [Fact]
    public void AGpuNewerThanKilnRuns() => Assert.Equal("cuda:0", InSimulator(RunOnEachGpu, "ARCH", "250"));

    private static string CaptureTooMuch(string unused)
    {
        Device device = Device.Get("cuda");
        void Fill(byte[] bytes) => device.For(1, i => bytes[bytes.Length - 1 - i] = 7);

        byte[] tooLarge = new byte[20 << 20];
        string message = Assert.Throws<DeviceException>(() => Fill(tooLarge)).Message;
        Assert.Equal(0, tooLarge[^1]);

        // Each of these fits only once the pool has given up the block of the one before.
        foreach (int kibibytes in (int[])[900, 7800, 600, 7900])
        {
            var bytes = new byte[kibibytes << 10];
            Fill(bytes);
            Assert.Equal(7, bytes[^1]);
        }
        return message;
    }

    [Fact]
    public void ACaptureLargerThanTheCardLeavesItUsable() =>
        Assert.Contains("cuda:0 is out of memory", InSimulator(CaptureTooMuch, "MEMORY", $"{16 << 20}"));

    [Fact]
    public unsafe void AHostPointerIsRefused()
    {
        Assert.SkipWhen(Cuda is null, "Needs a CUDA device.");
        int* numbers = stackalloc int[1];
        string message = Assert.Throws<KernelCompileException>(() => Cuda.For(1, i => numbers[i] = 1)).Message;
        Assert.StartsWith($"This kernel cannot run on {Cuda.Id}.", message);
        Assert.Contains("pointer", message);
    }
}
