using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Kiln.Cli.Loading;

internal static class NativeFiles
{
    /// <summary>Both packages have the tool somewhere under tools/, and the native files under runtimes/.</summary>
    public static void LookInPackage() => AssemblyLoadContext.Default.ResolvingUnmanagedDll += (_, name) =>
    {
        var tools = new DirectoryInfo(AppContext.BaseDirectory);
        while (tools is { Name: not "tools" })
            tools = tools.Parent;
        string platform = $"linux-{RuntimeInformation.ProcessArchitecture}".ToLowerInvariant();
        string file = Path.Join(tools?.Parent?.FullName, "runtimes", platform, "native", $"lib{name}.so");
        return tools is not null && NativeLibrary.TryLoad(file, out nint library) ? library : 0;
    };
}
