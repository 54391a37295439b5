using System.Diagnostics;

namespace Kiln.Bench;

/// <summary>Programs on the PATH.</summary>
internal static class Tool
{
    public static bool Exists(string name) => Find(name) is not null;

    public static string? Find(string name) => (Environment.GetEnvironmentVariable("PATH") ?? "").Split(':')
        .Select(folder => Path.Combine(folder, name)).FirstOrDefault(File.Exists);

    /// <summary>Its standard output, followed by its standard error.</summary>
    public static string Run(string name, params string[] arguments)
    {
        var start = new ProcessStartInfo(name, arguments)
        {
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        using Process process = Process.Start(start)!;
        Task<string> errors = process.StandardError.ReadToEndAsync();
        string output = process.StandardOutput.ReadToEnd() + errors.Result;
        process.WaitForExit();
        return process.ExitCode == 0 ? output : throw new InvalidOperationException($"{name} failed:\n{errors.Result}");
    }
}

/// <summary>A temporary folder, deleted with its contents.</summary>
internal sealed class Scratch : IDisposable
{
    public DirectoryInfo Folder { get; } = Directory.CreateTempSubdirectory("kiln-bench-");

    public string PathOf(string name) => Path.Combine(Folder.FullName, name);

    public void Dispose() => Folder.Delete(recursive: true);
}
