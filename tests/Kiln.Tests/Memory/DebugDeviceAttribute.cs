using System.Reflection;
using Xunit.Sdk;
using Xunit.v3;

namespace Kiln.Tests.Memory;

/// <summary>Runs a theory on the debug device too, whose arrays and streams must behave like the others.</summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class DebugDeviceAttribute : DataAttribute
{
    public override bool SupportsDiscoveryEnumeration() => false;

    public override ValueTask<IReadOnlyCollection<ITheoryDataRow>> GetData(
        MethodInfo testMethod, DisposalTracker disposalTracker) =>
        new([new TheoryDataRow(Device.Debug) { Label = Device.Debug.Id }]);
}
