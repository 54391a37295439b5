namespace Kiln.Stress.Harness;

/// <summary>Where a scenario runs, and at what size.</summary>
/// <param name="Device">The device under test.</param>
/// <param name="IsFull">Whether the sizes are the full ones, or those that every test run can afford.</param>
public sealed record Run(Device Device, bool IsFull)
{
    public bool IsCpu => Device == Device.Cpu;

    /// <summary>Whether a Vulkan or OpenCL driver compiles each kernel, which is slow.</summary>
    public bool IsShaderDevice => Device.Id.Split(':')[0] is "vulkan" or "opencl";

    public int Size(int quick, int full) => IsFull ? full : quick;
}

/// <summary>Marks a public static method that takes a <see cref="Run"/> and gets a process of its own.</summary>
/// <param name="environment">Variables of that process, each as NAME=VALUE.</param>
[AttributeUsage(AttributeTargets.Method)]
public sealed class ScenarioAttribute(params string[] environment) : Attribute
{
    public string[] Environment { get; } = environment;

    /// <summary>Whether no other device could behave differently.</summary>
    public bool CpuOnly { get; set; }

    /// <summary>Whether it has no small size.</summary>
    public bool FullOnly { get; set; }

    /// <summary>Whether its small size is worth the time on devices other than the CPU.</summary>
    public bool QuickEverywhere { get; set; }

    public bool Suits(Run run) => run.IsFull ? run.IsCpu || !CpuOnly : !FullOnly && (run.IsCpu || QuickEverywhere);
}
