using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Kiln.Tests.Harness;

/// <summary>Judges a program on a device by what the same program does on the CLR.</summary>
public static class DeviceAssertions
{
    /// <summary>The key in <see cref="Exception.Data"/> under which a launch reports the failing item.</summary>
    public const string IndexKey = "Kiln.Index";

    /// <summary>
    /// The program, which makes its own inputs and returns its outputs, gives the CLR's bits: when its kernels are
    /// compiled, and again when they are reused with new captures.
    /// </summary>
    public static void MatchesClr(this Device device, Func<Launcher, object> program)
    {
        // The device goes first, so that it meets static constructors that have not run yet.
        object first = program(new DeviceLauncher(device)), second = program(new DeviceLauncher(device));

        var clr = new ClrLauncher();
        object expected = program(clr);
        Assert.Empty(clr.Faults);
        Difference.AssertNone(expected, first, "result");
        Difference.AssertNone(expected, second, "second result");
    }

    /// <summary>The function gives the CLR's bits for the first few indices, called through its delegate.</summary>
    public static void MapsLikeClr<T>(this Device device, Func<int, T> function) => device.MatchesClr(run =>
    {
        var results = new T[Few];
        run.For(Few, i => results[i] = function(i));
        return results;
    });

    /// <summary>The launch throws what the reported item throws on the CLR, and no harm is done.</summary>
    public static TException ThrowsLikeClr<TException>(this Device device, Action<Launcher> program)
        where TException : Exception
    {
        TException actual = Assert.Throws<TException>(() => program(new DeviceLauncher(device)));

        var clr = new ClrLauncher();
        program(clr);
        object? index = actual.Data[IndexKey];
        Assert.NotNull(index);
        Assert.True(clr.Faults.ContainsKey(index), $"Item {index} does not throw on the CLR.");
        TException expected = Assert.IsType<TException>(clr.Faults[index]);
        Assert.Equal(expected.Message, actual.Message);
        Assert.Equal((expected as ArgumentException)?.ParamName, (actual as ArgumentException)?.ParamName);
        device.IsUsable();
        return actual;
    }

    /// <summary>The body is refused, also on a second attempt, and the message names the line of this call.</summary>
    public static string Refuses(
        this Device device, Action<int> body, [CallerFilePath] string path = "", [CallerLineNumber] int line = 0) =>
        device.Refuses(Source.Here(0, path, line), body);

    /// <summary>The body is refused, also on a second attempt, and the message names the given line.</summary>
    public static string Refuses(this Device device, Source cause, Action<int> body)
    {
        string Attempt() => Assert.Throws<KernelCompileException>(() => device.For(N, body)).Message;

        string message = Attempt();
        Assert.True(Regex.IsMatch(message, cause.Pattern), $"{cause} is not named in: {message}");
        Assert.Equal(message, Attempt());
        device.IsUsable();
        return message;
    }

    /// <summary>Skips a test that has too many items for an interpreter.</summary>
    public static void RequireHardware(this Device device) => Assert.SkipWhen(
        device.Name.Contains("simulat", StringComparison.OrdinalIgnoreCase), "Too many items for the simulator.");

    /// <summary>A plain kernel still runs.</summary>
    public static void IsUsable(this Device device)
    {
        var squares = new int[5];
        device.For(squares.Length, i => squares[i] = i * i);
        Assert.Equal([0, 1, 4, 9, 16], squares);
    }
}
