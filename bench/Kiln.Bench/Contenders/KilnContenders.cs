using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>Kiln with default options: blocking launches over ordinary arrays.</summary>
internal sealed class KilnContender(Device device) : ManagedContender("Kiln")
{
    public override ISession? Open(Workload workload) => workload.Lambda is var (count, body)
        ? new InPlaceSession(workload, () => device.For(count, body))
        : base.Open(workload);

    public override Placement Place<T>(T[] array) => OrdinaryArray<T>.CopyOf(array);

    protected override Action Bind<TKernel>(TKernel kernel, int count)
    {
        Action<int> body = i => kernel.Run(i);
        return () => device.For(count, body);
    }

    protected override Action Bind<TKernel>(TKernel kernel, int width, int height)
    {
        Action<int, int> body = (x, y) => kernel.Run(x, y);
        return () => device.For(width, height, body);
    }
}

/// <summary>Kiln with default options on a GPU: queued launches over resident arrays.</summary>
internal sealed class ResidentKilnContender(Device device, DeviceStream stream, CudaGpu? gpu) : ManagedContender("Kiln")
{
    internal readonly struct ResidentArray<T>(DeviceArray<T> items) : IArray<T> where T : unmanaged
    {
        public int Length => items.Length;

        public ref T this[int index] => ref items[index];
    }

    public override Placement Place<T>(T[] array)
    {
        DeviceArray<T> resident = device.Upload(array);
        return new(new ResidentArray<T>(resident), resident.ToArray, resident);
    }

    public override void Enter() => gpu?.MakeCurrent();

    public override void Finish() => stream.Synchronize();

    public override TimeSpan Time(Action work) =>
        gpu is null ? Timing.OnHost(work + Finish) : CudaGpu.TimeWithEvents(stream.Handle, work);

    protected override Action Bind<TKernel>(TKernel kernel, int count)
    {
        Action<int> body = i => kernel.Run(i);
        return () => stream.For(count, body);
    }

    protected override Action Bind<TKernel>(TKernel kernel, int width, int height)
    {
        Action<int, int> body = (x, y) => kernel.Run(x, y);
        return () => stream.For(width, height, body);
    }
}
