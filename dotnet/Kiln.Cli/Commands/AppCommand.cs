using System.CommandLine;
using System.ComponentModel;
using System.Reflection;
using Kiln.Cli.Finding;
using Kiln.Cli.Loading;

namespace Kiln.Cli.Commands;

/// <summary>A command that works on the kernels of a program.</summary>
internal abstract class AppCommand : Command
{
    private readonly Argument<FileInfo> assembly = new("app.dll")
    {
        Description = "A .NET program or library. None of its code is run.",
    };

    private readonly Option<string[]> devices = new("--device", "-d")
    {
        Description = "What to compile for, which this machine need not have: cpu, cpu:x86-64-v3, cuda, cuda:sm_90, " +
            "vulkan or opencl. May be repeated.",
    };

    private readonly Option<string[]> options = new("--options")
    {
        Description = "KernelOptions, as in Math=Fast,BoundsChecks=false. May be repeated.",
    };

    private readonly Option<string?> filter = new("--kernel", "-k")
    {
        Description = "Only the kernels with this name, or else those whose name or File.cs:LINE contains this.",
    };

    private readonly Option<FileInfo[]> references = new("--reference", "-r")
    {
        Description = "An assembly that the program needs and that does not lie beside it. May be repeated.",
    };

    protected AppCommand(string name, string description) : base(name, description)
    {
        Add(assembly);
        foreach (Option option in (Option[])[devices, options, filter, references])
            Add(option);
        SetAction(command => (int)Run(
            command, new Job(new App(command.GetRequiredValue(assembly), command.GetValue(references) ?? []))));
    }

    protected abstract ExitCode Run(ParseResult command, Job job);

    /// <summary>Each device that was named, with each set of options.</summary>
    protected Device[] Targets(ParseResult command, string usualDevice = "cpu") =>
    [
        .. from name in command.GetValue(devices) is [_, ..] named ? named.Distinct() : [usualDevice]
           from settings in command.GetValue(options) is [_, ..] given ? given : [""]
           select Device.ForTarget(name).With(Parse(settings)),
    ];

    protected List<FoundKernel> Selected(ParseResult command, List<FoundKernel> kernels)
    {
        if (command.GetValue(filter) is not { } wanted)
            return kernels;
        List<FoundKernel> selected = kernels.FindAll(kernel => kernel.Name == wanted) is [_, ..] named
            ? named
            : kernels.FindAll(kernel => kernel.Name.Contains(wanted, StringComparison.Ordinal) ||
                $"{kernel.Position.File}:{kernel.Position.Line}".Contains(wanted, StringComparison.Ordinal));
        IEnumerable<string> names = kernels.Select(kernel => kernel.Name).Distinct().DefaultIfEmpty("none");
        return selected.Count > 0
            ? selected
            : throw new UsageException($"No kernel matches '{wanted}'. There are: {string.Join("; ", names)}.");
    }

    private static KernelOptions Parse(string settings)
    {
        var parsed = new KernelOptions();
        const StringSplitOptions Tidily = StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries;
        const BindingFlags InAnyCase = BindingFlags.Public | BindingFlags.Instance | BindingFlags.IgnoreCase;
        foreach (string setting in settings.Split(',', Tidily))
        {
            if (setting.Split('=', StringSplitOptions.TrimEntries) is not [var name, var value] ||
                typeof(KernelOptions).GetProperty(name, InAnyCase) is not { } property)
                throw new UsageException(
                    $"'{setting}' is not of the form NAME=VALUE, for a property of KernelOptions.");
            try
            {
                property.SetValue(
                    parsed, TypeDescriptor.GetConverter(property.PropertyType).ConvertFromInvariantString(value));
            }
            catch (Exception bad)
                when (bad is FormatException or ArgumentException or NotSupportedException or TargetInvocationException)
            {
                throw new UsageException(
                    $"'{value}' is no value for {property.Name}: {bad.GetBaseException().Message}");
            }
        }
        return parsed;
    }
}
