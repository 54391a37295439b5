using System.Reflection;
using Kiln.Tests.FSharp;
using Run = System.Action<int, System.Action<int>>;

namespace Kiln.Tests.Language;

/// <summary>Drives the programs of Kiln.Tests.FSharp.</summary>
public class FSharpTests
{
    public static IEnumerable<TheoryDataRow<Device, string>> EachDeviceAndProgram =>
        from device in EachDeviceAttribute.Devices
        from method in typeof(Returning).GetMethods(BindingFlags.Public | BindingFlags.Static)
        select new TheoryDataRow<Device, string>(device, method.Name) { Label = $"{device.Id}, {method.Name}" };

    [Theory, MemberData(nameof(EachDeviceAndProgram), DisableDiscoveryEnumeration = true)]
    public void AProgramMatchesTheClr(Device device, string name)
    {
        var program = typeof(Returning).GetMethod(name)!.CreateDelegate<Func<Run, object>>();
        device.MatchesClr(run => program(run.For));
    }

    [Theory, EachDevice]
    public void FailwithThrowsItsMessage(Device device)
    {
        Exception thrown = device.ThrowsLikeClr<Exception>(run => Throwing.Failwith(run.For));
        Assert.Contains("Throwing.fs", thrown.StackTrace);
    }

    [Theory, EachDevice]
    public void FailwithfFormatsItsMessage(Device device) =>
        device.ThrowsLikeClr<Exception>(run => Throwing.Failwithf(run.For));

    [Theory, EachDevice]
    public void InvalidArgNamesTheArgument(Device device) =>
        device.ThrowsLikeClr<ArgumentException>(run => Throwing.InvalidArg(run.For));

    [Theory, EachDevice]
    public void CheckedOperatorsThrow(Device device) =>
        device.ThrowsLikeClr<OverflowException>(run => Throwing.CheckedOperators(run.For));

    [Theory, EachDevice]
    public void AnUnmatchedExceptionIsRethrown(Device device) =>
        device.ThrowsLikeClr<IndexOutOfRangeException>(run => Throwing.UnmatchedHandler(run.For));

    [Theory, EachDevice]
    public void PrintingIsRefusedAtItsLine(Device device) =>
        device.Refuses(new Source("Throwing.fs", Throwing.PrintingLine), Throwing.Printing());
}
