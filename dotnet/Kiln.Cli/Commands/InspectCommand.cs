using System.CommandLine;
using Kiln.Cli.Finding;
using Kiln.Diagnostics;

namespace Kiln.Cli.Commands;

internal sealed class InspectCommand : AppCommand
{
    private readonly Option<bool> showsIr = new("--ir") { Description = "Also print the LLVM IR of one item." };
    private readonly Option<bool> showsCode = new("--code") { Description = "Also print the assembly, PTX or shader." };

    public InspectCommand()
        : base("inspect", "Show what each kernel reads and writes, and the compiler's remarks on its lines.")
    {
        Add(showsIr);
        Add(showsCode);
    }

    protected override ExitCode Run(ParseResult command, Job job)
    {
        Device[] targets = Targets(command);
        // A query's lambda is only a part of the kernel that runs it.
        List<FoundKernel> kernels = KernelFinder.Find(job.App, [job.App.Main]).FindAll(kernel => kernel.Probed == null);
        List<KernelInspection> found = job.ForEach(
            Selected(command, kernels), targets,
            (kernel, target) => Inspector.Inspect(target, kernel.Shape, kernel.Body));

        string? Ir(KernelInspection kernel) => command.GetValue(showsIr) ? kernel.Ir : null;
        string? Code(KernelInspection kernel) => command.GetValue(showsCode) ? kernel.Code : null;
        return job.Finish(
            command,
            found.Select(kernel => new
            {
                kernel.Name,
                kernel.Target,
                kernel.Variables,
                kernel.Remarks,
                kernel.Warnings,
                Ir = Ir(kernel),
                Code = Code(kernel),
            }),
            kernels.Count == 0 ? ["Found no kernel."] : found.Select(kernel => $"{kernel}{Ir(kernel)}{Code(kernel)}"));
    }
}
