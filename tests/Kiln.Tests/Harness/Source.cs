using System.Runtime.CompilerServices;

namespace Kiln.Tests.Harness;

/// <summary>A line of a test's own source, to be looked for in refusals and stack traces.</summary>
public readonly record struct Source(string File, int Line)
{
    /// <summary>The line of the call, or one that many lines below it.</summary>
    public static Source Here(int below = 0, [CallerFilePath] string path = "", [CallerLineNumber] int line = 0) =>
        new(Path.GetFileName(path), line + below);

    /// <summary>Matches the line as a refusal or a stack trace names it.</summary>
    public string Pattern => $@"{File.Replace(".", @"\.")}:(line )?{Line}\b";
}
