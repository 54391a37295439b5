using System.Diagnostics;
using System.Reflection;
using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

/// <summary>
/// A process that runs kernels, so that a crash or a hang is an outcome like any other. Each request and each reply
/// is a line of fields with tabs between them.
/// </summary>
internal sealed class Worker(string deviceId, Machine machine) : IDisposable
{
    public const string Option = "--serve";

    // Drivers write to the same stream.
    private const string ReplyMark = "outcome\t";

    // A process never unloads its kernels.
    private const int MostKernels = 5000;

    private static readonly TimeSpan MostWork = TimeSpan.FromSeconds(60), MostWait = TimeSpan.FromMinutes(10);

    private Process? _process;
    private int _kernels;

    /// <summary>The worker's side.</summary>
    public static void Serve(Device device)
    {
        while (Console.ReadLine()?.Split('\t') is [var assembly, var seed, var width])
        {
            var program = Assembly.LoadFile(assembly).GetType(KernelSource.ClassPrefix + seed)!.GetMethod("Run")!
                .CreateDelegate<KernelProgram>();
            Device tuned = device.With(new KernelOptions { VectorWidth = int.Parse(width) });
            TimeSpan start = Environment.CpuUsage.TotalTime;
            Outcome outcome = new Comparison(tuned, program, int.Parse(seed)).Run();
            long ticks = (Environment.CpuUsage.TotalTime - start).Ticks;
            Console.WriteLine($"{ReplyMark}{ticks}\t{outcome.Kind}\t{outcome.Detail.ReplaceLineEndings("\t")}");
        }
    }

    /// <summary>Also gives the processor time that the kernel took, on the CLR and in Kiln.</summary>
    public (Outcome Outcome, TimeSpan Work) Run(string assembly, int seed, int width)
    {
        if (++_kernels % MostKernels == 0)
            Dispose();
        Process process = _process ??= Start();
        process.StandardInput.WriteLine($"{assembly}\t{seed}\t{width}");
        Task<string?> reply = Task.Run(() => ReadReply(process));
        bool hangs = Hangs(process, reply);
        if (!hangs && reply.Result?.Split('\t', 3) is [var ticks, var kind, var detail])
            return (new(kind, detail.Replace('\t', '\n')), TimeSpan.FromTicks(long.Parse(ticks)));

        process.WaitForExit();
        Outcome outcome = hangs ? new("hang", $"over {MostWork} of work") : new("crash", $"status {process.ExitCode}");
        Dispose();
        return (outcome, hangs ? MostWork : default);
    }

    public void Dispose()
    {
        // It ends with its input, and the validation layer may have something to say then.
        _process?.StandardInput.Close();
        Console.Write(_process?.StandardOutput.ReadToEnd());
        _process?.Dispose();
        _process = null;
    }

    private Process Start() => Process.Start(
        new ProcessStartInfo(Environment.ProcessPath!, [typeof(Worker).Assembly.Location, Option, deviceId])
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            Environment =
            {
                ["KILN_CPU"] = machine.Processor,
                ["KILN_TUNE"] = machine.Tuning,
                // In hexadecimal. By default the JIT would spend a quarter of a short run optimising.
                ["DOTNET_TC_CallCountThreshold"] = "4000",
            },
        })!;

    private static string? ReadReply(Process process)
    {
        string? line;
        while ((line = process.StandardOutput.ReadLine())?.StartsWith(ReplyMark, StringComparison.Ordinal) == false)
            Console.WriteLine(line);
        return line?[ReplyMark.Length..];
    }

    /// <summary>Goes by processor time, so that a busy machine is no failure.</summary>
    private static bool Hangs(Process process, Task reply)
    {
        var clock = Stopwatch.StartNew();
        TimeSpan? start = null;
        while (!reply.Wait(TimeSpan.FromSeconds(1)) && !process.HasExited)
        {
            start ??= process.TotalProcessorTime;
            if (process.TotalProcessorTime - start > MostWork || clock.Elapsed > MostWait)
            {
                process.Kill();
                reply.Wait();
                return true;
            }
        }
        return false;
    }
}
