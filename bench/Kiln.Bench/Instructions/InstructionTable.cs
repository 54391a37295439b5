using Kiln.Bench.Contenders;
using Kiln.Bench.Reports;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Instructions;

/// <summary>Compares the machine code of Kiln, nvcc and ILGPU for sm_90.</summary>
internal static class InstructionTable
{
    private const string Multiply = "^(FMUL|FFMA)", SquareRoot = @"^MUFU\.RSQ";

    /// <summary>Null for the kernels that have no loop.</summary>
    private static SourceLoop? HotLoopOf(string workload) => workload switch
    {
        nameof(Convolution) => new(Multiply, Trips: 7),
        nameof(Hash) => new("-0x2ecbdabd|0xd1342543", Trips: 24), // the upper half of the 64-bit multiplier
        nameof(KMeans) => new(Multiply, Trips: 8),
        nameof(Mandelbrot) => new("^FSETP", Trips: 256),
        nameof(MatMul) => new(Multiply, Trips: 600),
        nameof(MonteCarlo) => new(SquareRoot, Trips: 64),
        nameof(NBody) => new(SquareRoot, Trips: 8192),
        nameof(RayTracer) => new(SquareRoot, Trips: 32),
        nameof(SpMV) => new(Multiply, Trips: 63),
        _ => null,
    };

    public static void Print(Family workloads)
    {
        var dump = new DirectoryInfo(Environment.GetEnvironmentVariable("KILN_DUMP")
            ?? throw new InvalidOperationException("KILN_DUMP is not set. Run ./build.sh bench instructions."));
        Device device = Device.Get("cuda:0");
        using DeviceStream stream = device.CreateStream();
        var kiln = new ResidentKilnContender(device, stream, new CudaGpu(0));
        string nvcc = NvccContender.Compile(architecture: 90);

        Markdown.Header("Workload",
            "Kiln", "nvcc", "ILGPU", "Kiln / nvcc", "ILGPU / nvcc", "Registers", "Spilled bytes");
        List<(double Kiln, double Ilgpu)> ratios = [];
        foreach (var (name, create) in workloads.Members)
        {
            Workload workload = create(Size.Small);
            string ptx = PtxOf(workload, kiln, dump);
            MachineCode[] code =
            [
                MachineCode.Assemble(ptx),
                MachineCode.Assemble(nvcc, name),
                MachineCode.Assemble(IlgpuContender.Compile(workload.Launches[0])),
            ];
            double[] counts = [.. code.Select(kernel => new HotPath(kernel.Instructions))
                .Select(path => HotLoopOf(name) is { } loop ? path.PerIteration(loop) : path.PerItem())];
            counts[0] /= ItemsPerThread(ptx);
            ratios.Add((counts[0] / counts[1], counts[2] / counts[1]));
            Markdown.Row(name,
            [
                .. counts.Append(ratios[^1].Kiln).Append(ratios[^1].Ilgpu).Select(value => Markdown.Number(value)),
                string.Join(" / ", code.Select(kernel => kernel.Registers)),
                string.Join(" / ", code.Select(kernel => kernel.SpilledBytes)),
            ]);
        }
        Markdown.Row("Geometric mean", "", "", "", Markdown.Number(Markdown.GeometricMean(ratios.Select(r => r.Kiln))),
            Markdown.Number(Markdown.GeometricMean(ratios.Select(r => r.Ilgpu).Where(double.IsFinite))), "", "");
    }

    /// <summary>Kiln gives a thread several items of a kernel without loops, and says so in the first line.</summary>
    private static int ItemsPerThread(string ptx) => int.Parse(ptx[(ptx.IndexOf(':') + 1)..ptx.IndexOf('\n')]);

    private static string PtxOf(Workload workload, Contender kiln, DirectoryInfo dump)
    {
        using ISession session = kiln.Open(workload)!;
        session.Evaluate();
        return File.ReadAllText(dump.GetFiles("*-tuned.ptx").MaxBy(file => file.LastWriteTimeUtc)!.FullName);
    }
}
