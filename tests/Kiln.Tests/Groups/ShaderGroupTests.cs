namespace Kiln.Tests.Groups;

/// <summary>Groups on Vulkan and OpenCL.</summary>
public class ShaderGroupTests
{
    [Theory, EachDevice]
    public void AWaitForAGroupThatHasThrownEnds(Device device)
    {
        Assert.SkipUnless(device.IsShaderDevice(), "The device prints no shaders.");
        int[] flags = [0, 0];
        void Wait() => device.Launch(3, 9, g =>
        {
            if (g.GlobalIndex == 8)
                Volatile.Write(ref flags[0], 1 / flags[1]);
            while (g.Index > 0 && Volatile.Read(ref flags[0]) == 0)
            {
            }
            g.Barrier();
        });

        Assert.Equal(8, Assert.Throws<DivideByZeroException>(Wait).Data[DeviceAssertions.IndexKey]);
        flags[1] = 1;
        Wait();
        Assert.Equal(1, flags[0]);
    }

    private static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    private static readonly Source Recursion = Source.Here(below: -2);

    [Theory, EachDevice]
    public void AGroupWhoseStacksExceedAThreadsIsRefusedWithTheLine(Device device)
    {
        Assert.SkipUnless(
            device.Kind == DeviceKind.OpenCL && !device.Capabilities.IsHardwareGpu,
            "The items of a group have stacks of their own.");
        int[] results = new int[1024];
        void AssertRefused(Source line, Action<Group> body) => Assert.Matches(
            line.Pattern + ": Each item has .* bytes of stack",
            Assert.Throws<KernelCompileException>(() => device.Launch(1, results.Length, body)).Message);

        AssertRefused(Recursion, g => results[g.LocalIndex] = Fibonacci(g.LocalIndex % 9));
        AssertRefused(Source.Here(below: 3), g =>
        {
            Span<int> few = stackalloc int[500];
            Span<int> many = stackalloc int[7000];
            (few[g.LocalIndex % 500], many[g.LocalIndex]) = (1, 2);
            results[g.LocalIndex] = few[results[0]] + many[results[1]];
        });
    }
}
