using System.Runtime.InteropServices;

namespace Kiln.Fuzz;

/// <summary>A generated program: it takes its arrays from the workspace and makes one launch.</summary>
internal delegate void KernelProgram(Launcher run, Workspace data);

/// <summary>Runs a program on the CLR and on a device, at several sizes.</summary>
internal sealed class Comparison(Device device, KernelProgram program, int seed)
{
    // With slack the accesses near the bounds succeed, and without it they fail.
    private static readonly Shape[] Shapes = [new(67, 2, Slack: 600), new(9, 5, Slack: 0), new(16, 4, Slack: 2)];

    // Enough for the widest vectors, and for stacked rows.
    private static readonly Shape[] CpuShapes = [new(83, 5, Slack: 600), .. Shapes[1..]];

    // With eager tuning, the third launch runs code that is compiled for its constants, and the fourth
    // compiles a rival width. The trials at fixed widths run such code.
    private static readonly int Launches = Environment.GetEnvironmentVariable("KILN_TUNE") == "eager" ? 4 : 1;

    public Outcome Run()
    {
        Outcome best = Outcome.SameExceptions;
        Shape[] shapes = device.Id == "cpu" ? CpuShapes : Shapes;
        foreach (Shape shape in (Shape[])[.. Enumerable.Repeat(shapes[0], Launches), .. shapes[1..]])
        {
            Outcome outcome = Run(shape);
            if (!outcome.Agrees)
                return outcome.IsFailure ? outcome with { Detail = $"{shape}: {outcome.Detail}" } : outcome;
            if (outcome == Outcome.SameResults)
                best = outcome;
        }
        return best;
    }

    private Outcome Run(Shape shape)
    {
        bool warps = device.Capabilities.SubgroupSize == Device.Debug.Capabilities.SubgroupSize;
        Workspace expected = new(seed, shape) { HasWarps = warps }, actual = new(seed, shape) { HasWarps = warps };
        var clr = new ClrLauncher();
        try
        {
            program(clr, expected);
        }
        catch (Exception thrown)
        {
            return new(Outcome.Invalid, $"{thrown}");
        }

        try
        {
            program(new DeviceLauncher(device), actual);
        }
        // The one refusal in docs/language.md that generated kernels can meet.
        catch (KernelCompileException refusal) when (refusal.Message.Contains("before the filter of this try block"))
        {
            return Outcome.Refused;
        }
        catch (Exception thrown)
        {
            if (thrown.Data["Kiln.Index"] is not { } index)
                return new(thrown.GetType().Name, thrown.Message);
            Exception? wanted = clr.Faults.GetValueOrDefault(index);
            return Describe(wanted) == Describe(thrown)
                ? Outcome.SameExceptions
                : new("wrong exception", $"item {index} threw {Describe(thrown)}, not {Describe(wanted)}");
        }

        if (clr.Faults.FirstOrDefault() is ({ } failing, { } missed))
            return new("missed exception", $"item {failing} throws {Describe(missed)}");
        string? difference = expected.Outputs
            .Where(output => !HaveSameBytes(output.Value, actual.Outputs[output.Key]))
            .Select(output => Difference.Between(output.Value, actual.Outputs[output.Key], output.Key))
            .FirstOrDefault(found => found != null);
        return difference is null ? Outcome.SameResults : new("wrong result", difference);
    }

    /// <summary>A quick way out of <see cref="Difference"/>, which takes a microsecond for each element.</summary>
    private static bool HaveSameBytes(Array first, Array second) =>
        first.GetType().GetElementType()!.IsPrimitive && BytesOf(first).SequenceEqual(BytesOf(second));

    private static ReadOnlySpan<byte> BytesOf(Array array) =>
        MemoryMarshal.CreateReadOnlySpan(ref MemoryMarshal.GetArrayDataReference(array), Buffer.ByteLength(array));

    private static string Describe(Exception? thrown) =>
        thrown is null ? "nothing" : $"{thrown.GetType().Name} ({thrown.Message})";
}
