using System.CommandLine;
using Kiln.Cli.Finding;
using Kiln.Cli.Loading;
using Kiln.Clr;

namespace Kiln.Cli.Commands;

/// <summary>Compiles a program's kernels, and gathers what goes wrong.</summary>
internal sealed class Job(App app)
{
    private readonly List<Problem> problems = [];
    private readonly SortedSet<string> missingLines = new(StringComparer.Ordinal);

    public App App => app;

    /// <summary>The results for each kernel and target, in order, but for those that are refused.</summary>
    public List<T> ForEach<T>(IEnumerable<FoundKernel> kernels, Device[] targets, Func<FoundKernel, Device, T> work)
        where T : class
    {
        var tasks = from kernel in kernels
                    from target in kernel.IsForCpu
                        ? targets.Select(OnCpu).DistinctBy(cpu => (cpu.Id, cpu.Options))
                        : targets
                    select (Kernel: kernel, Target: target);
        return [.. tasks.ToList().AsParallel().AsOrdered()
            .Select(task => Try(task.Kernel, task.Target, work)).OfType<T>()];
    }

    public ExitCode Finish(ParseResult command, object results, IEnumerable<object> lines)
    {
        List<Problem> errors = [.. problems
            .OrderBy(problem => (problem.File, problem.Line, problem.Device != "cpu", problem.Device, problem.Message))
            .DistinctBy(problem => (problem.File, problem.Line, problem.Message))];
        string[] warnings = [.. app.Gaps, .. missingLines];
        Report.Print(command, new { kernels = results, errors, warnings },
            [.. warnings.Select(warning => $"kiln : warning KILN002: {warning}"), .. errors, .. lines]);
        return errors.Count > 0 ? ExitCode.Refused : app.Gaps.Count > 0 ? ExitCode.Incomplete : ExitCode.Success;
    }

    private static Device OnCpu(Device target) =>
        target.Kind == DeviceKind.Cpu ? target : Device.Cpu.With(target.Options);

    private T? Try<T>(FoundKernel kernel, Device target, Func<FoundKernel, Device, T> work) where T : class
    {
        try
        {
            return work(kernel, target);
        }
        catch (Exception failure) when (app.NoteGap(failure.InnerException) || app.NoteGap(failure))
        {
            return null;
        }
        catch (Exception refusal) when (refusal is KernelCompileException or DeviceException)
        {
            lock (problems)
            {
                problems.AddRange(Problem.In(refusal, kernel, target.Id));
                if (SourceLines.WhyNone(kernel.Source.Module) is { } cause)
                    missingLines.Add(cause);
            }
            return null;
        }
    }
}
