using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>The ports in workloads.cu, launched through the driver in blocks of a given size.</summary>
internal sealed class NvccContender(CudaGpu gpu, nint module, int blockSize) : PortableContender("nvcc")
{
    private const int WarpSize = 32;

    /// <summary>The PTX of all ports. Multiplies and adds stay apart, as they do in .NET.</summary>
    public static string Compile(int architecture)
    {
        using var scratch = new Scratch();
        string source = Path.Combine(AppContext.BaseDirectory, "workloads.cu"), ptx = scratch.PathOf("workloads.ptx");
        Tool.Run("nvcc", "-O3", "-fmad=false", "-ptx", $"-arch=compute_{architecture}", source, "-o", ptx);
        return File.ReadAllText(ptx);
    }

    /// <summary>One contender for each block size that a CUDA programmer would try.</summary>
    public static Contender[] Variants(CudaGpu gpu)
    {
        gpu.MakeCurrent();
        nint module = CudaGpu.LoadModule(Compile(gpu.Architecture));
        return Array.ConvertAll([64, 128, 256], blockSize => new NvccContender(gpu, module, blockSize));
    }

    public override Placement Place<T>(T[] array)
    {
        var memory = new CudaGpu.Memory<T>(gpu, array.Length);
        memory.CopyFrom(array);
        return new(memory.Address, Fetch, memory);

        T[] Fetch()
        {
            var contents = new T[array.Length];
            memory.CopyTo(contents);
            return contents;
        }
    }

    public override Action Bind(Launch launch, OrderedDictionary<string, object> arguments)
    {
        nint function = CudaGpu.GetFunction(module, launch.Name);
        nint[] parameters = [.. arguments.Values.Select(PinnedArguments.AddressOf)];
        (int X, int Y) block = launch.Height is null ? (blockSize, 1) : (WarpSize, blockSize / WarpSize);
        (int X, int Y) grid = ((launch.Width + block.X - 1) / block.X, ((launch.Height ?? 1) + block.Y - 1) / block.Y);
        return () => gpu.Launch(function, grid, block, parameters);
    }

    public override void Enter() => gpu.MakeCurrent();

    public override void Finish() => gpu.Synchronize();

    public override TimeSpan Time(Action work) => CudaGpu.TimeWithEvents(gpu.Stream, work);
}
