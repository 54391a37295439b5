using System.CommandLine;
using Kiln.Cli.Finding;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Cli.Commands;

internal sealed class CheckCommand() : AppCommand(
    "check", "Report the kernels that a launch would refuse, with their lines. Exits with 1 if there is one.")
{
    protected override ExitCode Run(ParseResult command, Job job)
    {
        Device[] targets = Targets(command);
        List<FoundKernel> kernels = Selected(command, KernelFinder.Find(job.App, [job.App.Main]));
        int passed = job.ForEach(kernels, targets, Compile).Count;
        return job.Finish(
            command,
            kernels.Select(kernel => new { kernel.Name, kernel.Position.File, kernel.Position.Line }),
            [$"Found {Report.Count(kernels.Count, "kernel")}; {Report.Count(passed, "compile")} passed."]);
    }

    private static unsafe Kernel Compile(FoundKernel found, Device target)
    {
        var kernel = new Kernel(target, found.Body, found.Shape, found.Classes);
        // A back end has refusals of its own.
        NativeBytes code;
        Native.Check(Native.KernelCode(kernel.Handle, 0, &code));
        return kernel;
    }
}
