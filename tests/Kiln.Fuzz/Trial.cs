namespace Kiln.Fuzz;

/// <summary>A disagreement with the CLR. <paramref name="Kind"/> is what the shrinker must preserve.</summary>
internal sealed record Failure(Trial Trial, Shape Shape, string Kind, string Detail)
{
    public override string ToString() => $"{Trial}, {Shape}: {Kind}: {Detail}";
}

/// <summary>One way of compiling a kernel, to be compared with the CLR.</summary>
internal sealed record Trial(Device Device, Configuration Configuration, int VectorWidth)
{
    // With slack the accesses near the bounds succeed, and without it they fail.
    private static readonly Shape[] Shapes = [new(67, 2, Slack: 600), new(9, 5, Slack: 0), new(16, 4, Slack: 2)];

    // Enough for the widest vectors, and for stacked rows.
    private static readonly Shape[] CpuShapes = [new(83, 5, Slack: 600), .. Shapes[1..]];

    // With eager tuning, the third launch runs code that is compiled for its constants, and the fourth
    // compiles a rival width. The trials at fixed widths run such code.
    private static readonly int Launches = Environment.GetEnvironmentVariable("KILN_TUNE") == "eager" ? 4 : 1;

    /// <summary>Debug IL differs only to the importer, so one vector width is enough for it.</summary>
    public static IEnumerable<Trial> All(Settings settings)
    {
        int[] widths = settings.Width is { } only ? [only]
            : settings.Device == Device.Cpu ? [1, 4, 8, 16, 32, 64, 0]
            : [0];
        return widths.Select(width => new Trial(settings.Device, Configuration.Release, width))
            .Append(new Trial(settings.Device, Configuration.Debug, widths[^1]));
    }

    /// <summary>The first disagreement, or null.</summary>
    public Failure? Run(Batch batch, int seed)
    {
        KernelProgram program = batch.ProgramOf(seed, Configuration);
        return (Device == Device.Cpu ? CpuShapes : Shapes).SelectMany(shape => Enumerable.Repeat(shape, Launches))
            .Select(shape => Compare(program, seed, shape)).FirstOrDefault(failure => failure != null);
    }

    public override string ToString() => $"{Device.Id}, {Configuration}, width {VectorWidth}";

    private Failure? Compare(KernelProgram program, int seed, Shape shape)
    {
        bool hasWarps = Device.Capabilities.SubgroupSize == Device.Debug.Capabilities.SubgroupSize;
        Workspace expected = new(seed, shape) { HasWarps = hasWarps }, actual = new(seed, shape) { HasWarps = hasWarps };
        var clr = new ClrLauncher();
        program(clr, expected);
        try
        {
            program(new DeviceLauncher(Device.With(new KernelOptions { VectorWidth = VectorWidth })), actual);
        }
        // The one refusal in docs/language.md that generated kernels can meet.
        catch (KernelCompileException refusal) when (refusal.Message.Contains("before the filter of this try block"))
        {
            return null;
        }
        catch (Exception thrown)
        {
            if (thrown.Data["Kiln.Index"] is not { } index)
                return new(this, shape, thrown.GetType().Name, thrown.Message);
            Exception? wanted = clr.Faults.GetValueOrDefault(index);
            return Describe(wanted) == Describe(thrown)
                ? null
                : new(this, shape, "wrong exception", $"item {index} threw {Describe(thrown)}, not {Describe(wanted)}");
        }

        if (clr.Faults.FirstOrDefault() is ({ } failing, { } missed))
            return new(this, shape, "missed exception", $"item {failing} throws {Describe(missed)}");
        string? difference = expected.Outputs
            .Select(output => Difference.Between(output.Value, actual.Outputs[output.Key], output.Key))
            .FirstOrDefault(found => found != null);
        return difference is null ? null : new(this, shape, "wrong result", difference);
    }

    private static string Describe(Exception? thrown) =>
        thrown is null ? "nothing" : $"{thrown.GetType().Name} ({thrown.Message})";
}
