using Kiln;
using Kiln.Bench;
using Kiln.Bench.Blocks;
using Kiln.Bench.Compiling;
using Kiln.Bench.Contenders;
using Kiln.Bench.Instructions;
using Kiln.Bench.Reports;
using Kiln.Bench.Shaders;
using Kiln.Bench.Workloads;

const string Usage = """
    usage: Kiln.Bench cpu|gpu|blocks|images|objects|compile|instructions|radv|devices [OPTION...] [WORKLOAD...]

      cpu            Kiln beside Parallel.For, ISPC, Vector<T> and ILGPU's CPU accelerator
      gpu            Kiln beside nvcc and ILGPU on every GPU, and the building blocks beside CUB, cuBLAS and
                     ILGPU.Algorithms; with no WORKLOAD, also launch latency and transfers
      blocks         queries, algorithms and group kernels on the CPU, beside other libraries
      images         conversions of pixel formats beside a copy, on the default device
      objects        what capturing an object graph costs a launch, on the CPU and every GPU
      compile        how the time and memory of a compile grow with the program, for the CPU and for CUDA
      instructions   machine instructions, registers and spills for sm_90; runs in the simulator
      radv           instructions from AMD's Vulkan compiler, beside hand-written GLSL's
      devices        lists the devices

      --check        small inputs, run once: checks the results, but the times mean nothing
      --device=ID    for gpu: only this device, which may be a software driver; may be repeated
      --no-ilgpu     leaves ILGPU out
      --ispc=FOLDER  the shared libraries built from bench/ispc, one for each gang width
      --chart=FILE   draws the CPU results as SVG

    A WORKLOAD may also be a family: portable, trades, five-ways or blocks. GPUs run the first and the last.
    """;

if (args is [CompileGrowth.OneMode, var deviceId, var shape, var shapeSize])
    return CompileGrowth.PrintOne(Device.Get(deviceId), shape, int.Parse(shapeSize)) ? 0 : 1;

Family[] families = [Family.Portable, Family.Trades, Family.Everyday, Family.FiveWays];
string[] blockNames = ["blocks", .. Row.All.Select(row => row.Name)];
string[] workloadNames = [.. families.SelectMany(family => family.Members.Keys.Prepend(family.Name))];
string[] names = args.FirstOrDefault() switch
{
    "blocks" => blockNames,
    "compile" => [.. Shapes.All.Keys],
    "gpu" => [.. workloadNames, .. blockNames],
    _ => workloadNames,
};
string? ispc = null, chart = null;
bool ilgpu = true;
var timing = new Timing(Once: false);
List<string> chosen = [], deviceIds = [];
foreach (string argument in args.Skip(1))
{
    if (argument == "--check")
        timing = new Timing(Once: true);
    else if (argument == "--no-ilgpu")
        ilgpu = false;
    else if (argument.Split('=', 2) is ["--ispc", var folder])
        ispc = folder;
    else if (argument.Split('=', 2) is ["--chart", var file])
        chart = file;
    else if (argument.Split('=', 2) is ["--device", var id])
        deviceIds.Add(id);
    else if (names.Contains(argument))
        chosen.Add(argument);
    else
        return Refuse($"'{argument}' is no option and none of {string.Join(", ", names)}.\n\n{Usage}");
}
Size size = timing.Once ? Size.Small : Size.Full;
Row[] rows = [.. Row.All.Where(row => chosen.Count == 0 || chosen.Contains("blocks") || chosen.Contains(row.Name))];

switch (args.FirstOrDefault())
{
    case "cpu":
        return BenchmarkCpu() ? 0 : 1;
    case "gpu":
        Device[] gpus = deviceIds.Count > 0
            ? [.. deviceIds.Select(Device.Get)]
            : [.. Device.All.Where(device => IsCuda(device) || device.Capabilities.IsHardwareGpu)];
        if (gpus.Length == 0)
            return Refuse("This machine has no GPU.");
        return gpus.Count(BenchmarkGpu) == gpus.Length ? 0 : 1;
    case "blocks":
        DescribeCpu();
        return BlockTable.Print(rows, Device.Cpu, gpu: null, timing) ? 0 : 1;
    case "images":
        Console.WriteLine(Device.Default);
        return new PixelConversions(Device.Default, timing).Print() ? 0 : 1;
    case "objects":
        Device[] compiling = [.. Device.All.Where(device => device != Device.Debug)];
        return compiling.Count(device => CaptureCost.Print(device, timing)) == compiling.Length ? 0 : 1;
    case "compile":
        Device[] targets = [Device.Cpu, .. Device.All.Where(IsCuda).Take(1)];
        return targets.Count(device => CompileGrowth.Print(device, chosen.Count > 0 ? chosen : names, timing.Once))
            == targets.Length ? 0 : 1;
    case "instructions":
        InstructionTable.Print(Family.Portable.Only(chosen));
        return 0;
    case "radv":
        RadvTable.Print(Family.Portable.Only(chosen));
        return 0;
    case "devices":
        ListDevices();
        return 0;
    default:
        return Refuse(Usage);
}

static void ListDevices()
{
    foreach (Device device in Device.All)
        Console.WriteLine($"- {device.Id}: {device.Name}{(device.Capabilities.IsHardwareGpu ? " [hardware]" : "")}");
    foreach (string kind in (string[])["cuda", "vulkan", "opencl"])
    {
        try
        {
            Device.Get(kind);
        }
        catch (DeviceException absence)
        {
            Console.WriteLine($"- No {kind}. {absence.Message}");
        }
    }
}

static bool IsCuda(Device device) => device.Id.StartsWith("cuda:", StringComparison.Ordinal);

static void DescribeCpu() =>
    Console.WriteLine($"{Device.Cpu.Name}, {Environment.ProcessorCount} threads, .NET {Environment.Version}");

bool BenchmarkCpu()
{
    DescribeCpu();
    List<Contender> contenders = [new KilnContender(Device.Cpu), new ParallelContender()];
    if (ispc is null)
        Console.WriteLine("Skipped ISPC: its ports are not built.");
    else
        contenders.AddRange(Directory.GetFiles(ispc, "*.so").Select(path => new IspcContender(path)));
    Race large = new([.. contenders, new ByHandContender()], size, timing);
    Race small = new(ilgpu ? [.. contenders[..2], IlgpuContender.OnCpu()] : contenders[..2], Size.Small, timing);

    var seconds = TimeTable.Print(families.Select(family => family.Only(chosen)), large, small);
    if (chart is not null)
        Chart.Write(chart, large.Names, baseline: contenders[1].Name, seconds);
    return large.Failures.Count + small.Failures.Count == 0;
}

bool BenchmarkGpu(Device device)
{
    if (!IsCuda(device))
        return ShaderTimes.Print(device, Family.Portable.Only(chosen), ilgpu, withLatency: chosen.Count == 0, timing);
    var gpu = new CudaGpu(int.Parse(device.Id["cuda:".Length..]));
    Console.WriteLine($"{device.Id}: {device.Name}, sm_{gpu.Architecture}");
    GpuPeers? peers = rows.Length == 0 ? null : new(device, gpu, ilgpu);
    bool right = (chosen.Count > 0 && chosen.All(blockNames.Contains)) || BenchmarkLoops(device, gpu);
    return (peers is null || BlockTable.Print(rows, device, peers, timing)) && right;
}

bool BenchmarkLoops(Device device, CudaGpu gpu)
{
    using DeviceStream stream = device.CreateStream();
    List<Contender> contenders = [new ResidentKilnContender(device, stream, gpu)];
    bool right = true;

    if (Tool.Exists("nvcc"))
        Enlist("nvcc", () => NvccContender.Variants(gpu));
    else
        Console.WriteLine("Skipped CUDA C: nvcc is not on the PATH.");
    if (ilgpu)
        Enlist("ILGPU", () => [IlgpuContender.OnGpu(gpu.Ordinal)]);
    else
        Console.WriteLine("Skipped ILGPU, as asked.");

    var race = new Race(contenders, size, timing);
    TimeTable.Print([Family.Portable.Only(chosen)], race);
    if (chosen.Count == 0)
    {
        LaunchLatency.Print(device, contenders, timing);
        TransferRates.Print(device, gpu, timing);
    }
    return right && race.Failures.Count == 0;

    // A rival that cannot start fails the run, but must not cost the other figures.
    void Enlist(string name, Func<Contender[]> create)
    {
        try
        {
            contenders.AddRange(create());
        }
        catch (Exception failure)
        {
            Console.WriteLine($"FAILED: {name} does not start: {failure.GetBaseException().Message}");
            right = false;
        }
    }
}

static int Refuse(string message)
{
    Console.Error.WriteLine(message);
    return 2;
}
