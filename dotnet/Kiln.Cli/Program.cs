using System.CommandLine;
using Kiln;
using Kiln.Cli;
using Kiln.Cli.Commands;
using Kiln.Cli.Loading;
using Kiln.Clr;

NativeFiles.LookInPackage();
SourceLines.ShowsFolders = true;

var root = new Command("kiln", "Lists Kiln's devices, and checks, inspects and compiles the kernels of a .NET program.")
{
    new DevicesCommand(), new CheckCommand(), new InspectCommand(), new CompileCommand(), new CacheCommand(),
    new System.CommandLine.Help.HelpOption { Recursive = true }, new VersionOption(), Report.Json,
};
ParseResult parsed = root.Parse(args);
try
{
    int status = parsed.Invoke(new InvocationConfiguration { EnableDefaultExceptionHandler = false });
    return parsed.Errors.Count > 0 ? (int)ExitCode.BadInput : status;
}
catch (Exception failure)
{
    bool isExpected = failure is UsageException or ArgumentException or IOException or UnauthorizedAccessException
        or DeviceException or PlatformNotSupportedException;
    string message = isExpected ? failure.Message : $"Kiln found a fault in itself: {failure}";
    Console.Error.WriteLine($"kiln : error KILN003: {message.ReplaceLineEndings(" ")}");
    return (int)ExitCode.BadInput;
}
