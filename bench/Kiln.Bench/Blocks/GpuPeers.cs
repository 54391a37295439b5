using System.Runtime.InteropServices;
using ILGPU.Runtime;
using Kiln.Bench.Contenders;

namespace Kiln.Bench.Blocks;

/// <summary>The other libraries on one GPU. nvcc compiles every file of bench/cuda/blocks in the background.</summary>
internal sealed class GpuPeers
{
    private readonly Dictionary<string, Task<nint>> libraries;
    private readonly Lazy<Accelerator> ilgpu;

    public GpuPeers(Device device, CudaGpu gpu, bool withIlgpu)
    {
        Gpu = gpu;
        ilgpu =
            new(() => withIlgpu ? IlgpuContender.NewAccelerator(gpu.Ordinal) : throw new SkippedException("as asked."));
        libraries = Directory.GetFiles(Path.Combine(AppContext.BaseDirectory, "blocks"), "*.cu").ToDictionary(
            source => Path.GetFileNameWithoutExtension(source),
            source => Task.Factory.StartNew(() => Compile(source, device), TaskCreationOptions.LongRunning));
    }

    public CudaGpu Gpu { get; }

    public CudaLibrary EnterCuda(string file)
    {
        Gpu.MakeCurrent();
        return new(libraries[file].GetAwaiter().GetResult(), Gpu);
    }

    public Accelerator EnterIlgpu()
    {
        CudaGpu.MakeCurrent(ilgpu.Value.NativePtr);
        return ilgpu.Value;
    }

    public void FinishIlgpu() => ilgpu.Value.DefaultStream.Synchronize();

    /// <summary>Whether a kernel's fault has ended the context that Kiln and CUB share, or ILGPU's.</summary>
    public bool IsLost()
    {
        try
        {
            if (ilgpu.IsValueCreated)
                EnterIlgpu().Synchronize();
            Gpu.MakeCurrent();
            Gpu.Synchronize();
            return false;
        }
        catch (Exception failure) when (failure is InvalidOperationException or AcceleratorException)
        {
            return true;
        }
    }

    private nint Compile(string source, Device device)
    {
        if (!device.Capabilities.IsHardwareGpu)
            throw new SkippedException("the CUDA runtime needs a hardware GPU.");
        if (Tool.Find("nvcc") is not { } nvcc)
            throw new SkippedException("nvcc is not on the PATH.");

        string toolkit = Path.Combine(Path.GetDirectoryName(nvcc)!, "..");
        bool usesCublas = File.ReadAllText(source).Contains("<cublas", StringComparison.Ordinal);
        using var scratch = new Scratch();
        string library = scratch.PathOf("peer.so");
        try
        {
            Tool.Run(nvcc,
            [
                "-O3", "-std=c++17", $"-arch=sm_{Gpu.Architecture}", "-shared", "-Xcompiler=-fPIC", source, "-o",
                    library,
                .. usesCublas ? ["-lcublas", $"-Xlinker=-rpath={toolkit}/lib64:{toolkit}/lib"] : Array.Empty<string>(),
            ]);
        }
        catch (InvalidOperationException failure)
            when (failure.Message.Contains("cublas_v2.h: No such file", StringComparison.Ordinal))
        {
            throw new SkippedException("this CUDA toolkit has no cuBLAS.");
        }
        return NativeLibrary.Load(library);
    }
}

/// <summary>A compiled file of bench/cuda/blocks.</summary>
internal sealed unsafe class CudaLibrary(nint handle, CudaGpu gpu)
{
    private const int MostArguments = 8;

    public CudaGpu Gpu => gpu;

    /// <summary>
    /// A call of <c>extern "C" int function(cudaStream_t, arguments...)</c>, which returns zero for success. The
    /// arguments are device pointers and 64-bit integers.
    /// </summary>
    public Action Bind(string function, params nint[] arguments)
    {
        var target = (delegate* unmanaged<nint, nint, nint, nint, nint, nint, nint, nint, nint, int>)
            NativeLibrary.GetExport(handle, function);
        var a = new nint[MostArguments];
        arguments.CopyTo(a, 0);
        return () =>
        {
            if (target(gpu.Stream, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]) is var status and not 0)
                throw new InvalidOperationException($"{function} failed with status {status}.");
        };
    }
}
