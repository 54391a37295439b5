using System.Reflection;
using Kiln.Clr;

namespace Kiln.Diagnostics;

/// <summary>The text of a kernel's source files, as far as they are still what was compiled.</summary>
internal sealed class SourceTexts
{
    private readonly Module[] modules;
    private readonly Dictionary<string, string[]> files = [];

    public SourceTexts(Handles handles)
    {
        modules =
            [.. handles.All.OfType<MethodBase>().Where(SourceLines.IsUsers).Select(method => method.Module).Distinct()];
        Warnings = [.. modules.Select(SourceLines.WhyNone).OfType<string>()];
    }

    public List<string> Warnings { get; }

    /// <summary>A colon and the line's text, or nothing.</summary>
    public string Quote(string path, int line)
    {
        if (!files.TryGetValue(path, out string[]? lines))
            files[path] = lines = Read(path);
        return line <= lines.Length ? ": " + lines[line - 1].Trim() : "";
    }

    private string[] Read(string path)
    {
        try
        {
            byte[] contents = File.ReadAllBytes(path);
            using var reader = new StreamReader(new MemoryStream(contents));
            if (modules.Any(module => SourceLines.WasCompiledFrom(module, path, contents)))
                return reader.ReadToEnd().Replace("\r\n", "\n").Split('\n', '\r', '\u0085', '\u2028', '\u2029');
            Warnings.Add($"{path} is not quoted: it has changed since it was compiled.");
        }
        catch (Exception unreadable) when (unreadable is IOException or UnauthorizedAccessException)
        {
            Warnings.Add(
                $"{path} is not quoted: it {(File.Exists(path) ? "cannot be read" : "is not on this machine")}.");
        }
        return [];
    }
}
