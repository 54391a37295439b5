using System.Diagnostics;
using System.Reflection;
using System.Runtime.InteropServices;
using Kiln.Tests.FSharp;
using Run = System.Action<int, System.Action<int>>;

namespace Kiln.Tests.Language;

/// <summary>Drives the programs of Kiln.Tests.FSharp.</summary>
public class FSharpTests
{
    public static IEnumerable<TheoryDataRow<Device, MethodInfo>> EachDeviceAndProgram =>
        from device in EachDeviceAttribute.Devices
        from module in new[] { typeof(Imperative), typeof(Functional) }
        from method in module.GetMethods(BindingFlags.Public | BindingFlags.Static)
        where !method.Name.StartsWith('<') // A Debug build adds a method for each use of an inline function.
        select new TheoryDataRow<Device, MethodInfo>(device, method) { Label = $"{device.Id}, {method.Name}" };

    [Theory, MemberData(nameof(EachDeviceAndProgram), DisableDiscoveryEnumeration = true)]
    public void AProgramMatchesTheClr(Device device, MethodInfo program) =>
        device.MatchesClr(run => program.CreateDelegate<Func<Run, object>>()(run.For));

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

    [Theory, EachDevice]
    public void FSharpInteractiveLaunchesKernels(Device device)
    {
        string root = Path.GetFullPath(Path.Combine(RuntimeEnvironment.GetRuntimeDirectory(), "../../.."));
        Assert.SkipUnless(Directory.Exists(Path.Combine(root, "sdk")), "F# Interactive comes with the .NET SDK.");
        string script = Path.Combine(AppContext.BaseDirectory, "Session.fsx"), kiln = typeof(Device).Assembly.Location;
        var start = new ProcessStartInfo(Path.Combine(root, "dotnet"), ["fsi", $"--reference:{kiln}", script])
        {
            Environment = { ["KILN_DEVICE"] = device.Id },
        };
        Assert.Equal("[|0.0; 4.0; 3.0; 12.0|] [|0.0; 10.0; 7.5; 30.0|]", ChildProcess.OutputOf(start));
    }
}
