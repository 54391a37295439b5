namespace Kiln.Tests.Tuning;

public class TargetTests
{
    [Theory, EachDevice, Memory.DebugDevice]
    public void AKernelKnowsItsDevice(Device device)
    {
        var seen = new (DeviceKind, bool, bool, bool, bool)[1];
        device.For(1, i => seen[i] = (Target.Kind, Target.IsDebug, Target.IsCpu, Target.IsCuda, Target.IsGpu));

        var kind = Enum.Parse<DeviceKind>(device.Id.Split(':')[0], ignoreCase: true);
        bool isGpu = kind is DeviceKind.Cuda or DeviceKind.Vulkan or DeviceKind.OpenCL;
        Assert.Equal((kind, kind == DeviceKind.Debug, kind == DeviceKind.Cpu, kind == DeviceKind.Cuda, isGpu), seen[0]);
    }

    [Theory, EachDevice]
    public void ABranchForAnotherDeviceRefusesNothing(Device device)
    {
        var results = new int[3];
        device.For(3, i => results[i] = Target.Kind switch
        {
            DeviceKind.Debug => File.ReadAllBytes("absent").Length,
            _ => Target.IsDebug ? Console.Read() : i + 1,
        });
        Assert.Equal([1, 2, 3], results);
    }
}
