using System.CommandLine;
using Kiln.Cli.Emitting;
using Kiln.Cli.Exporting;
using Kiln.Cli.Finding;
using Kiln.Precompiled;

namespace Kiln.Cli.Commands;

internal sealed class CompileCommand : AppCommand
{
    private const string AssemblyFormat = "assembly";

    private static readonly Dictionary<string, (string Device, string Extension)> Exports = new()
    {
        ["object"] = ("cpu", ".o"),
        ["ptx"] = ("cuda:sm_75", ".ptx"),
        ["spirv"] = ("vulkan", ".spv"),
        ["opencl"] = ("opencl", ".cl"),
    };

    private readonly Option<string> format = new Option<string>("--format", "-f")
    {
        Description = "What to write. Each comes with a C header, but for the assembly, which NativeAOT builds use.",
        DefaultValueFactory = _ => "object",
    }.AcceptOnlyFromAmong([.. Exports.Keys, AssemblyFormat]);

    private readonly Option<DirectoryInfo> output = new("--output", "-o")
    {
        Description = "The folder to write to.",
        DefaultValueFactory = _ => new DirectoryInfo("."),
    };

    public CompileCommand()
        : base("compile", "Compile the kernels that are written as structs, for hosts without .NET.")
    {
        Add(format);
        Add(output);
    }

    protected override ExitCode Run(ParseResult command, Job job)
    {
        string folder = command.GetRequiredValue(output).FullName;
        List<Written> written = command.GetRequiredValue(format) == AssemblyFormat
            ? Precompile(command, job, folder)
            : Export(command, job, folder);
        return job.Finish(command, written,
            written.Select(kernel => $"{kernel.Name} for {kernel.Device}: {string.Join(", ", kernel.Files)}"));
    }

    private List<Written> Precompile(ParseResult command, Job job, string folder)
    {
        Device[] targets = Targets(command);
        List<FoundKernel> kernels = KernelFinder.Find(job.App, job.App.UsersOfKiln())
            .FindAll(kernel => kernel is { Struct: not null, HasUnknownSize: false });
        string path = Path.Join(folder, Catalogue.AssemblyName + ".dll");
        var world = new ClosedWorld(job.App);
        var assembly = new PrecompiledAssembly();
        List<Written> written = [];
        foreach (CompiledImage image in job.ForEach(Selected(command, kernels), targets, world.Compile))
        {
            assembly.Add(image);
            written.Add(new Written(image.Found.Name, image.Target.Id, [path]));
        }
        Directory.CreateDirectory(folder);
        assembly.Save(path);
        return written;
    }

    private List<Written> Export(ParseResult command, Job job, string folder)
    {
        (string device, string extension) = Exports[command.GetRequiredValue(format)];
        string kind = Device.ForTarget(device).KindName;
        if (Targets(command, device) is not [var target] || target.KindName != kind)
            throw new UsageException($"That format takes one set of options and one device of the kind {kind}.");
        List<FoundKernel> kernels = Selected(command, [.. KernelFinder.Find(job.App, [job.App.Main])
            .Where(kernel => kernel.Struct != null).DistinctBy(kernel => kernel.Body)
            .Select(kernel => kernel with { IsForCpu = false })]);
        if (kernels.Count == 0 && job.App.Gaps.Count == 0)
            throw new UsageException(
                "There is no kernel to compile. Write it as a struct that implements Kiln.IKernel.");

        var names = new CNames();
        Dictionary<FoundKernel, string> nameOf =
            kernels.ToDictionary(kernel => kernel, kernel => names.Take(kernel.Name));
        List<Written> written = [];
        foreach (var export in job.ForEach(kernels, [target],
            (kernel, _) => new { kernel, Files = Exporter.Export(kernel, target, nameOf[kernel]) }))
        {
            string path = Path.Join(Directory.CreateDirectory(folder).FullName, nameOf[export.kernel]);
            File.WriteAllBytes(path + extension, export.Files.Code);
            File.WriteAllText(path + ".h", export.Files.Header);
            written.Add(new Written(export.kernel.Name, target.Id, [path + extension, path + ".h"]));
        }
        return written;
    }

    private sealed record Written(string Name, string Device, string[] Files);
}
