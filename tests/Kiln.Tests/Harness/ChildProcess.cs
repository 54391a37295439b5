using System.Diagnostics;
using System.Reflection;

namespace Kiln.Tests.Harness;

/// <summary>Runs part of a test in a fresh process, for what depends on the environment or on start-up.</summary>
public static class ChildProcess
{
    /// <summary>The first argument of a child.</summary>
    public const string Switch = "--child";

    /// <summary>Calls a static method in a child with the given environment variables, and gives its answer.</summary>
    public static string Run(
        Func<string, string> method, string argument, params (string Name, string? Value)[] environment)
    {
        Assert.True(method.Method.IsStatic, "A child process can only call a static method.");
        bool sharedHost = Path.GetFileNameWithoutExtension(Environment.ProcessPath) == "dotnet";
        string host = (sharedHost ? Environment.GetEnvironmentVariable("DOTNET_HOST_PATH") : null) ??
            Environment.ProcessPath!;
        string[] program = sharedHost ? [typeof(ChildProcess).Assembly.Location] : [];
        string[] request = [method.Method.DeclaringType!.FullName!, method.Method.Name, argument];
        var start = new ProcessStartInfo(host, [.. program, Switch, .. request]);
        foreach ((string name, string? value) in environment)
            start.Environment[name] = value;
        return OutputOf(start);
    }

    /// <summary>Runs any program, which must succeed.</summary>
    public static string OutputOf(ProcessStartInfo start)
    {
        start.RedirectStandardOutput = start.RedirectStandardError = true;
        using Process child = Process.Start(start)!;
        Task<string> errors = child.StandardError.ReadToEndAsync();
        string answer = child.StandardOutput.ReadToEnd();
        child.WaitForExit();
        Assert.True(child.ExitCode == 0, $"The child process ended with {child.ExitCode}: {errors.Result}");
        return answer;
    }

    /// <summary>The child's side of <see cref="Run"/>.</summary>
    internal static int Serve(string[] request)
    {
        const BindingFlags AnyStatic = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        MethodInfo method = Type.GetType(request[0])!.GetMethod(request[1], AnyStatic)!;
        Console.Write(method.Invoke(null, [request[2]]));
        return 0;
    }
}
