using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace Kiln.Stress.Harness;

/// <summary>A process that runs one static method, so that a crash or a hang is a result like any other.</summary>
internal sealed class Child : IDisposable
{
    public const string Switch = "--child";

    /// <summary>The variable that makes a child's exit take that many microseconds longer.</summary>
    public const string Lingering = "KILN_STRESS_LINGER";

    public const int Skipped = 77, Killed = 128 + 9;

    private readonly Process process;
    private readonly Task<string> errors;
    private readonly TimeSpan patience;

    public Child(Action<Run> method, Run run, params string[] environment) : this(method.Method, run, environment)
    {
    }

    /// <summary>With a <paramref name="launcher"/>, such as taskset and its options, that starts the process.</summary>
    public Child(MethodInfo method, Run run, string[] environment, params string[] launcher)
    {
        string host = Environment.ProcessPath!;
        string[] program = Path.GetFileNameWithoutExtension(host) == "dotnet" ? [typeof(Child).Assembly.Location] : [];
        string[] command =
            [.. launcher, host, .. program, Switch, $"{method.MetadataToken}", run.Device.Id, $"{run.IsFull}"];
        var start = new ProcessStartInfo(command[0], command[1..])
        {
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        foreach (string[] setting in environment.Select(setting => setting.Split('=', 2)))
            start.Environment[setting[0]] = setting[1];
        process = Process.Start(start)!;
        errors = process.StandardError.ReadToEndAsync();
        patience = TimeSpan.FromMinutes(run.Size(5, 60));
    }

    public string? ReadLine() => process.StandardOutput.ReadLine();

    public void Kill() => process.Kill(entireProcessTree: true);

    /// <summary>The exit status, and all that was printed and not yet read.</summary>
    public (int Status, string Output) Wait()
    {
        Task<string> output = process.StandardOutput.ReadToEndAsync();
        bool hangs = !process.WaitForExit(patience);
        if (hangs)
            Kill();
        process.WaitForExit();
        return (process.ExitCode, output.Result + errors.Result + (hangs ? $"It had not ended after {patience}." : ""));
    }

    /// <summary>Fails unless the process ends with that status, and gives what it printed.</summary>
    public string Expect(int status = 0)
    {
        (int actual, string output) = Wait();
        Assert.True(actual == status, $"A child ended with {actual} instead of {status}:\n{output}");
        return output;
    }

    public void Dispose()
    {
        Kill();
        process.Dispose();
    }

    /// <summary>Ends a scenario for which this machine lacks something.</summary>
    [DoesNotReturn]
    public static void Skip(string reason)
    {
        Console.WriteLine(reason);
        Environment.Exit(Skipped);
    }

    /// <summary>The child's side.</summary>
    public static int Serve(string[] request)
    {
        // Before Kiln is loaded, so that a thread which outlives the destructors of its statics has time to crash.
        if (Environment.GetEnvironmentVariable(Lingering) is { } microseconds)
            Host.LingerAtExit(int.Parse(microseconds));
        var method = (MethodInfo)typeof(Child).Module.ResolveMethod(int.Parse(request[0]))!;
        method.CreateDelegate<Action<Run>>()(new Run(Device.Get(request[1]), bool.Parse(request[2])));
        return 0;
    }
}
