using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Kiln.Cli.Loading;

internal static class NativeFiles
{
    /// <summary>The copy of this tool that builds run lies in the library's package, and shares its native files.</summary>
    public static void LookInPackage() => AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) =>
    {
        var runtimes = new DirectoryInfo(Path.Join(AppContext.BaseDirectory, "..", "..", "runtimes"));
        return (runtimes.Exists ? runtimes.EnumerateFiles($"lib{name}.so", SearchOption.AllDirectories) : [])
            .Select(file => NativeLibrary.TryLoad(file.FullName, out nint library) ? library : 0).FirstOrDefault(library => library != 0);
    };
}
