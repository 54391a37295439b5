using System.Runtime.InteropServices;
using ILGPU;
using ILGPU.Backends.EntryPoints;
using ILGPU.Backends.PTX;
using ILGPU.Runtime;
using ILGPU.Runtime.CPU;
using ILGPU.Runtime.Cuda;
using ILGPU.Runtime.OpenCL;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>The C# kernels under ILGPU: highest optimisation level, automatic grouping, no bounds checks.</summary>
internal sealed class IlgpuContender : ManagedContender
{
    private readonly Accelerator accelerator;
    private readonly AcceleratorStream stream;

    static IlgpuContender()
    {
        IlgpuReplacements.Register();

        // ILGPU asks for libcuda.so and libOpenCL.so, which only development packages install.
        NativeLibrary.SetDllImportResolver(typeof(Context).Assembly, (name, _, _) => name switch
        {
            "cuda" => NativeLibrary.Load(CudaGpu.Library),
            "OpenCL" or "libOpenCL.so" => NativeLibrary.Load("libOpenCL.so.1"),
            _ => 0,
        });
    }

    private IlgpuContender(Accelerator accelerator) : base("ILGPU")
    {
        this.accelerator = accelerator;
        stream = accelerator.CreateStream();
    }

    /// <summary>ILGPU fuses multiplies and adds, which moves the edges of Mandelbrot and RayTracer.</summary>
    public override double Tolerance => 0.05;

    public static IlgpuContender OnGpu(int ordinal) => new(NewAccelerator(ordinal));

    public static Accelerator NewAccelerator(int ordinal) =>
        NewContext().Cuda().ToContext().CreateCudaAccelerator(ordinal);

    /// <summary>Null if ILGPU lists no OpenCL device of that name.</summary>
    public static IlgpuContender? OnOpenCl(string name)
    {
        Context context = NewContext().OpenCL().ToContext();
        return context.Devices.FirstOrDefault(device => device.Name.Trim() == name) is { } found
            ? new(found.CreateAccelerator(context))
            : null;
    }

    public static IlgpuContender OnCpu() =>
        new(NewContext().DefaultCPU().ToContext().CreateCPUAccelerator(0, CPUAcceleratorMode.Parallel));

    /// <summary>The launch's PTX for sm_90. Needs no GPU.</summary>
    public static string Compile(Launch launch)
    {
        using Context context = NewContext().ToContext();
        using var backend = new PTXBackend(context, CudaArchitecture.SM_90, CudaInstructionSet.ISA_80, nvvmAPI: null!);
        Type kernel = launch.Instantiate(launch.Resolve(array => EmptyView((dynamic)array))).GetType();
        var entry = typeof(Entries).GetMethod(launch.Height is null ? nameof(Entries.Run1D) : nameof(Entries.Run2D))!;
        var description = EntryPointDescription.FromImplicitlyGroupedKernel(entry.MakeGenericMethod(kernel));
        return ((PTXCompiledKernel)backend.Compile(description, KernelSpecialization.Empty)).PTXAssembly;
    }

    public override Placement Place<T>(T[] array)
    {
        var buffer = accelerator.Allocate1D(array);
        accelerator.Synchronize();
        return new(new View<T>(buffer.View), buffer.GetAsArray1D, buffer);
    }

    public override void Enter()
    {
        if (accelerator is CudaAccelerator)
            CudaGpu.MakeCurrent(accelerator.NativePtr);
    }

    public override void Finish() => stream.Synchronize();

    public override TimeSpan Time(Action work) =>
        stream is CudaStream queue ? CudaGpu.TimeWithEvents(queue.StreamPtr, work) : Timing.OnHost(work + Finish);

    protected override Action Bind<TKernel>(TKernel kernel, int count)
    {
        var launch = accelerator.LoadAutoGroupedKernel<Index1D, TKernel>(Entries.Run1D);
        return () => launch(stream, count, kernel);
    }

    protected override Action Bind<TKernel>(TKernel kernel, int width, int height)
    {
        var launch = accelerator.LoadAutoGroupedKernel<Index2D, TKernel>(Entries.Run2D);
        return () => launch(stream, new Index2D(width, height), kernel);
    }

    private static Context.Builder NewContext() =>
        Context.Create().EnableAlgorithms().Optimize(OptimizationLevel.O2).Inlining(InliningMode.Aggressive);

    private static View<T> EmptyView<T>(T[] _) where T : unmanaged => default;

    internal readonly struct View<T>(ArrayView<T> items) : IArray<T> where T : unmanaged
    {
        public int Length => items.IntLength;

        public ref T this[int index] => ref items[index];
    }

    internal static class Entries
    {
        public static void Run1D<TKernel>(Index1D i, TKernel kernel) where TKernel : struct, IPortable1D =>
            kernel.Run(i);

        public static void Run2D<TKernel>(Index2D at, TKernel kernel) where TKernel : struct, IPortable2D =>
            kernel.Run(at.X, at.Y);
    }
}
