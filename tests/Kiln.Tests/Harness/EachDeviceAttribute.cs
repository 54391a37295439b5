using System.Reflection;
using Xunit.Sdk;
using Xunit.v3;

namespace Kiln.Tests.Harness;

/// <summary>
/// Runs a theory once for each device under test. The device is the first argument, and
/// <paramref name="arguments"/> are the rest.
/// </summary>
[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public sealed class EachDeviceAttribute(params object[] arguments) : DataAttribute
{
    /// <summary>The devices named in KILN_TEST_DEVICES, or else all that compile kernels.</summary>
    public static IReadOnlyList<Device> Devices { get; } =
        Environment.GetEnvironmentVariable("KILN_TEST_DEVICES") is { Length: > 0 } names
            ? [.. names.Split(',', StringSplitOptions.TrimEntries).Select(Device.Get)]
            : [.. Device.All.Where(device => device.Id != Device.Debug.Id)];

    /// <summary>The arguments that follow the device.</summary>
    public IReadOnlyList<object> Arguments { get; } = arguments;

    public override bool SupportsDiscoveryEnumeration() => false;

    public override ValueTask<IReadOnlyCollection<ITheoryDataRow>> GetData(
        MethodInfo testMethod, DisposalTracker disposalTracker) => new([.. Devices.Select(RowFor)]);

    private TheoryDataRow RowFor(Device device) =>
        new([device, .. Arguments]) { Label = string.Join(", ", [device.Id, .. Arguments]) };
}
